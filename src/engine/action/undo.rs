//! Takes the model's work back: to the best state, or to before a call that broke an invariant.
//!
//! Each begins with a checkpoint, so that the person's latest edits are known and are spared. Each
//! is a forward event, so the work that it undoes can still be restored.

use serde_json::Value;

use crate::domain::{Answer, Author, Event, Question, Ratchet, Result, Speaker};
use crate::engine::workbench::Workbench;
use crate::engine::{steering, words};
use crate::state::{Phase, RunState, Undo};

pub async fn revert(bench: &mut Workbench) -> Result<()> {
    bench.checkpoint(Author::Person)?;
    let approved = approved_edits_at_stake(bench);
    if !approved.is_empty() {
        if !bench.control.attendance.is_attended() {
            return bench.record(Event::RevertDeclined {});
        }
        match steering::ask(bench, Question::Revert(approved)).await? {
            // They may have taken their time, and edited meanwhile.
            Some(Answer::Yes | Answer::Always) => bench.checkpoint(Author::Person)?,
            Some(Answer::No(_) | Answer::Text(_)) => return bench.record(Event::RevertDeclined {}),
            None => return Ok(()),
        }
    }

    let state = bench.state();
    let to_step = state.revert_target().map_or(0, |target| target.step);
    let Undo { target, kept } = plan(bench, mark_of_target(state));
    let undone: Vec<String> = target.keys().cloned().collect();
    let shelved = !undone.is_empty() && work_is_only_cut_short(state);
    let message = if work_is_only_cut_short(state) {
        words::shelved(to_step, &undone)
    } else if state.turn.is_restarting() {
        // The new conversation has never seen the work that goes.
        String::new()
    } else {
        words::reverted(state, &undone, &kept)
    };

    bench
        .checkpoints
        .put(&mut bench.recorder, Author::Revert, &target)?;
    bench.record(Event::Reverted {
        to_step,
        message,
        kept,
        shelved,
    })
}

/// Brings back the work that was set aside when the run ended.
pub fn unshelve(bench: &mut Workbench) -> Result<()> {
    bench.checkpoint(Author::Person)?;
    let state = bench.state();
    let shelf = state.gate.shelf.as_ref();
    let Undo { target, kept } = plan(bench, shelf.map_or(state.files.len(), |it| it.mark));

    let restored = bench
        .checkpoints
        .put(&mut bench.recorder, Author::Revert, &target)?;
    let message = words::unshelved(&restored, &kept);
    bench.record(Event::Unshelved { message, kept })
}

pub fn roll_back(bench: &mut Workbench) -> Result<()> {
    bench.checkpoint(Author::Person)?;
    let turn = &bench.state().turn;
    let Phase::Violated(broken) = &turn.phase else {
        return Ok(());
    };
    let news = words::rolled_back(broken);
    let state = Value::clone(&turn.before_call.vars);
    let undo = bench.state().files.undo_since(turn.before_call.mark);

    bench
        .checkpoints
        .put(&mut bench.recorder, Author::Revert, &undo.target)?;
    bench.recorder.tell(Speaker::Engine, news)?;
    bench.record(Event::RolledBack { state })
}

fn mark_of_target(state: &RunState) -> usize {
    let target = state.revert_target();
    target.map_or(state.files.len(), |target| target.mark)
}

fn plan(bench: &Workbench, mark: usize) -> Undo {
    let Undo {
        mut target,
        mut kept,
    } = bench.state().files.undo_since(mark);
    // What a checkpoint cannot hold could not be brought back, so it is not overwritten.
    let unrecordable = target.extract_if(.., |path, _| bench.checkpoints.is_unrecordable(path));
    kept.extend(unrecordable.map(|(path, _)| path));
    Undo { target, kept }
}

/// The files that a revert would take back, although the person said yes to their change.
fn approved_edits_at_stake(bench: &Workbench) -> Vec<String> {
    let mark = mark_of_target(bench.state());
    let approved = bench.state().files.approved_since(mark);
    let mut paths: Vec<String> = plan(bench, mark).target.into_keys().collect();
    paths.retain(|path| approved.contains(path.as_str()));
    paths
}

/// Whether the work goes only because the run ends, and not because it was found wanting.
fn work_is_only_cut_short(state: &RunState) -> bool {
    let Some(stopping) = &state.stopping else {
        return false;
    };
    let was_in_progress = stopping.reason.is_limit() && state.ratchet() == Ratchet::Patient;
    // The next task starts from the files that this one leaves.
    state.task.is_none() && (was_in_progress || state.gate.secured.exists())
}
