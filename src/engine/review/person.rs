//! The human gate: a person sees the work when the model says that it is ready for them.

use async_trait::async_trait;

use super::{Review, Reviewer, Standing};
use crate::domain::{Reply, Result, Spec, StageKind};
use crate::engine::next::Action;
use crate::engine::{Driver, words};
use crate::state::RunState;

pub struct PersonReview;

#[async_trait(?Send)]
impl Review for PersonReview {
    fn is_required(&self, spec: &Spec) -> bool {
        spec.human_gate
    }

    fn standing(&self, state: &RunState, reply: &Reply) -> Standing {
        let gate = &state.gate;
        // An answer counts only in the step that it was given in, and for the files that they saw.
        if state.turn.last_review == Some(StageKind::Human) {
            if gate.has_red(StageKind::Human) {
                return Standing::Withheld;
            }
            if gate.has(StageKind::Human) && !gate.stale {
                return Standing::Passed;
            }
        }
        if reply.text.contains(words::READY) {
            Standing::Awaits(Action::Review(Reviewer::Person))
        } else {
            Standing::Withheld
        }
    }

    async fn conduct(&self, driver: &mut Driver) -> Result<()> {
        driver.review().await
    }
}
