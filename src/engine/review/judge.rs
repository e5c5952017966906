//! The judge: a model, in a conversation of its own, holds the work against a rubric.

use async_trait::async_trait;

use super::{Review, ReviewStatus, Reviewer};
use crate::domain::{Activity, Author, Event, Purpose, Reply, Result, Spec, StageKind};
use crate::engine::actor::Request;
use crate::engine::next::Action;
use crate::engine::workbench::Workbench;
use crate::engine::{action, net_changes};
use crate::gate::judge;
use crate::host::Secrets;
use crate::state::{Conversation, RunState};

/// A token is three or four bytes, so at this rate the brief leaves the judge room to answer.
const BRIEF_BYTES_PER_TOKEN: usize = 2;
/// A judge that is shown more than this reads it no better, and costs more in every step.
const MAX_BRIEF_BYTES: usize = 200_000;

pub struct JudgeReview;

#[async_trait(?Send)]
impl Review for JudgeReview {
    fn is_required(&self, spec: &Spec) -> bool {
        spec.judge.is_some()
    }

    fn status(&self, state: &RunState, reply: &Reply) -> ReviewStatus {
        // The reply is recorded before it is read, so that a crash does not pay for it twice.
        if let Some(answer) = &state.gate.judge_reply {
            let stage = judge::stage(answer);
            return ReviewStatus::Awaits(Action::Record(Event::Reviewed { stage }));
        }
        if has_unjudged_work(state, reply) {
            let review = Action::Review(Reviewer::Judge).after_baseline(state);
            return ReviewStatus::Awaits(review.if_time_allows(state));
        }
        if state.gate.is_held_up_by(StageKind::Judge) {
            ReviewStatus::Withheld
        } else {
            ReviewStatus::Passed
        }
    }

    async fn conduct(&self, bench: &mut Workbench) -> Result<()> {
        let Some(settings) = bench.state().spec.judge.clone() else {
            return Ok(());
        };
        let name = settings
            .model
            .unwrap_or(bench.state().model.spec.to_string());
        let spec = &bench.recorder.state().spec;
        let model = bench
            .actors
            .info(&name, Purpose::Judge, spec, &bench.launcher)
            .await?;
        let request = Request {
            purpose: Purpose::Judge,
            system: judge::INSTRUCTIONS.into(),
            tools: Vec::new(),
            aside: Some(Conversation::of(&brief(
                bench,
                &settings.rubric,
                model.window,
            )?)),
            format: Some(judge::format()),
        };
        action::consult(bench, &name, &request).await?;
        // The answer is about the files that the judge was shown.
        bench.checkpoint(Author::Person)
    }

    fn activity(&self) -> Option<Activity> {
        Some(Activity::Judge)
    }
}

/// The same work is never judged twice, or a model could ask until the judge gave in.
fn has_unjudged_work(state: &RunState, reply: &Reply) -> bool {
    if state.gate.stale || !state.gate.has(StageKind::Judge) {
        return true;
    }
    // When no file has changed, the answer itself is the work, and every new answer is new work.
    let answer_is_the_work = state.files.drift().is_empty() && state.gate.round().is_none();
    answer_is_the_work && reply.is_final() && !state.was_reviewed()
}

/// The judge sees the goal, the rubric and the work, and nothing of how the work came about.
fn brief(bench: &Workbench, rubric: &str, window: Option<u64>) -> Result<String> {
    let state = bench.state();
    let objects = bench.checkpoints.objects();
    let mut files = Vec::new();
    for change in net_changes(objects, state.files.drift())? {
        let content = objects.text(change.after.as_ref())?.unwrap_or_default();
        files.push((change, content));
    }
    // Words beside a call are reasoning. Only a final answer is part of the work.
    let answer = match state.reply() {
        Some(reply) if reply.is_final() => reply.text.as_str(),
        _ => "",
    };
    let room = match window {
        Some(tokens) => (tokens as usize)
            .saturating_mul(BRIEF_BYTES_PER_TOKEN)
            .min(MAX_BRIEF_BYTES),
        None => MAX_BRIEF_BYTES,
    };
    let brief = judge::brief(&state.spec.goal, rubric, answer, &files, room);
    // The files come from the disk, so they have not been scrubbed on their way into the journal.
    Ok(Secrets::scrub_shapes(&bench.recorder.scrub(&brief)).into_owned())
}
