//! The judge: a model, in a conversation of its own, holds the work against a rubric.

use async_trait::async_trait;

use super::{Review, Reviewer, Standing};
use crate::domain::{Activity, Event, Reply, Result, Spec, StageKind};
use crate::engine::Driver;
use crate::engine::next::Action;
use crate::gate::judge;
use crate::state::RunState;

pub struct JudgeReview;

#[async_trait(?Send)]
impl Review for JudgeReview {
    fn is_required(&self, spec: &Spec) -> bool {
        spec.judge.is_some()
    }

    fn standing(&self, state: &RunState, reply: &Reply) -> Standing {
        // The reply is recorded before it is read, so that a crash does not pay for it twice.
        if let Some(answer) = &state.gate.judge_reply {
            let stage = judge::stage(answer);
            return Standing::Awaits(Action::Record(Event::Reviewed { stage }));
        }
        if has_unjudged_work(state, reply) {
            return Standing::Awaits(Action::Review(Reviewer::Judge).if_time_allows(state));
        }
        if state.gate.has_red(StageKind::Judge) {
            Standing::Withheld
        } else {
            Standing::Passed
        }
    }

    async fn conduct(&self, driver: &mut Driver) -> Result<()> {
        driver.judge().await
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
