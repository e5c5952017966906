//! The held-out check. It sees only work that the visible checks have passed and confirmed, so a
//! model cannot feel its way to it step by step.

use async_trait::async_trait;

use super::{Review, ReviewStatus, Reviewer};
use crate::domain::{Reply, Result, Spec, StageKind};
use crate::engine::action;
use crate::engine::next::Action;
use crate::engine::workbench::Workbench;
use crate::state::RunState;

pub struct HeldOutReview;

#[async_trait(?Send)]
impl Review for HeldOutReview {
    fn is_required(&self, spec: &Spec) -> bool {
        spec.held_out.is_some()
    }

    fn status(&self, state: &RunState, _reply: &Reply) -> ReviewStatus {
        let gate = &state.gate;
        if gate.stale || !gate.has(StageKind::HeldOut) {
            let review = Action::Review(Reviewer::HeldOut).after_baseline(state);
            ReviewStatus::Awaits(review.if_time_allows(state))
        } else if gate.is_held_up_by(StageKind::HeldOut) {
            ReviewStatus::Withheld
        } else {
            ReviewStatus::Passed
        }
    }

    async fn conduct(&self, bench: &mut Workbench) -> Result<()> {
        action::run_held_out(bench).await
    }
}
