//! Writes the file that an editing tool proposes, if protection or the person allows it.

use std::io::ErrorKind;

use super::observation::StartedCall;
use super::{stale, unread};
use crate::domain::{Answer, Author, Call, Effect, Error, Question, Result};
use crate::engine::workbench::Workbench;
use crate::engine::{Attendance, steering, words};
use crate::tools::{Edit, Observation, Proposal};

pub async fn edit_file(bench: &mut Workbench, call: &Call, edit: &Edit) -> Result<()> {
    // An edit touches one file, so only that one needs a checkpoint. A path that cannot be used is
    // refused by the proposal, in words for the model.
    if let Ok(path) = bench.checkpoints.files().resolve(&edit.path)
        && !path.is_empty()
    {
        bench.checkpoints.take_path(&mut bench.recorder, &path)?;
    }

    let mut proposal = edit.propose(bench.checkpoints.files());
    if let Ok(proposed) = &proposal
        && let Some(refusal) = stale::refusal(bench, edit, proposed)?
    {
        return StartedCall::record(bench, call, Effect::Edits)?.refuse(bench, &refusal);
    }
    if let Ok(proposed) = &proposal
        && edit.replaces_the_file()
        && let Some(lines) = unread::lines_lost_to(proposed, bench)
    {
        proposal = Err(words::would_drop_unread(&proposed.path, lines));
    }
    if let Ok(proposed) = &proposal
        && !bench.checkpoints.allows(bench.state(), proposed)?
    {
        match ask_to_release(bench, &proposed.path).await? {
            Some(Answer::No(note) | Answer::Text(note)) => {
                let refusal = bench.checkpoints.refusal(bench.state(), proposed, &note)?;
                return StartedCall::record(bench, call, Effect::Edits)?.refuse(bench, &refusal);
            }
            // A yes is in the journal now, so the call is simply decided again.
            Some(Answer::Yes | Answer::Always) | None => return Ok(()),
        }
    }

    let started = StartedCall::record(bench, call, Effect::Edits)?;
    let observation = match proposal {
        Ok(proposal) => write(bench, edit, &proposal)?,
        Err(refusal) => Err(refusal),
    };
    started.finish(bench, observation)
}

/// With nobody to ask the answer is no. The model can go on without, so the run does not stop.
async fn ask_to_release(bench: &mut Workbench, path: &str) -> Result<Option<Answer>> {
    if bench.control.attendance != Attendance::Attended {
        return Ok(Some(Answer::No(String::new())));
    }
    steering::ask(bench, Question::Protected(path.to_owned())).await
}

fn write(bench: &mut Workbench, edit: &Edit, proposal: &Proposal) -> Result<Observation> {
    let Proposal { path, after, .. } = proposal;
    if edit.replaces_the_file() && proposal.before.as_deref() != Some(after.as_bytes()) {
        bench
            .checkpoints
            .record_displaced_by_rewrite(&mut bench.recorder, path)?;
    }
    let written = bench
        .checkpoints
        .write(&mut bench.recorder, Author::Model, path, after)?;
    let Err(cause) = written else {
        return Ok(Ok(edit.report(proposal)));
    };
    let failure = format!("cannot write {path}: {cause}");
    // Nothing that the model can do helps with a full disk.
    if cause.kind() == ErrorKind::StorageFull {
        return Err(Error::failed(failure));
    }
    Ok(Err(failure))
}
