//! When the next of a run's models takes over. It does so by a fresh start, as `restart.rs` has it.

use crate::domain::{ModelKind, Reason};
use crate::state::{RunState, Stopping, WindDown};

/// The model that would take over now. Work that has been secured is better ended on.
pub fn successor(state: &RunState) -> Option<&str> {
    let is_ours_to_replace = state.model.spec.kind() != ModelKind::Outside;
    let next = state.spec.next_models.get(state.restarts.handovers)?;
    (is_ours_to_replace && !state.gate.secured.exists()).then_some(next)
}

pub fn prevents(stopping: &Stopping, state: &RunState) -> bool {
    let has_a_step_left = !state.spec.limits.steps_are_spent(state.step());
    stopping.reason == Reason::Stalled
        && stopping.phase == WindDown::Begun
        && has_a_step_left
        && successor(state).is_some()
}
