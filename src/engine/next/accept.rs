//! The rules that take work which has passed the checks to done.
//!
//! The first green is rarely the whole goal, so it does not end the run. Work that would do is
//! *secured* instead, the model goes on, and the run ends when it stops.

use super::Action;
use crate::domain::{Event, Reason, Reply, StageKind, StopAt, VerifyWhen};
use crate::engine::review::{self, ReviewStatus};
use crate::engine::words;
use crate::state::RunState;

/// `None` means that the model has to go on.
pub fn accept(state: &RunState, reply: &Reply) -> Option<Action> {
    if !state.spec.has_gate() || state.read_only() {
        return None;
    }
    // After a revert the files are no longer the ones that the reply speaks of.
    if state.turn.reverted || !checks_pass(state) || !work_is_offered(state, reply) {
        return None;
    }
    if stopped_without_trying(state) {
        return Some(Action::Record(Event::StepEnded {
            message: Some(words::ASK_ONCE_MORE.to_owned()),
            verdict: false,
        }));
    }
    for review in review::required(&state.spec) {
        match review.status(state, reply) {
            ReviewStatus::Passed => {}
            ReviewStatus::Withheld => return None,
            // A review costs money or a person's time, so it sees only confirmed work.
            ReviewStatus::Awaits(action) => return Some(action.once_confirmed(state)),
        }
    }
    if ends_the_run(state) {
        return Some(Action::stop(Reason::GoalMet, "").once_confirmed(state));
    }
    if state.gate.secured.is_present {
        return None;
    }
    Some(Action::Record(Event::Secured {}))
}

/// Whether every check passed on the work as it is now. It holds if there are none.
pub fn checks_pass(state: &RunState) -> bool {
    if !state.spec.has_checks() {
        return true;
    }
    let checks = [
        StageKind::Command,
        StageKind::Function,
        StageKind::Until,
        StageKind::Proof,
    ];
    let is_held_up = checks.iter().any(|kind| state.gate.is_held_up_by(*kind));
    state.gate.verdict.is_some() && !state.gate.stale && !is_held_up
}

/// Whether the model says, in this step, that it has no more to do.
pub fn work_is_handed_in(state: &RunState, reply: &Reply) -> bool {
    let is_ready_for_a_person = state.spec.human_gate && reply.text.contains(words::READY);
    // A round of the red team is over only when the model stops.
    state.turn.model_has_stopped || (is_ready_for_a_person && state.gate.round().is_none())
}

/// Whether this step puts the work up for acceptance.
fn work_is_offered(state: &RunState, reply: &Reply) -> bool {
    if work_is_handed_in(state, reply) {
        return true;
    }
    // Once there is work to fall back on, a review is not paid to look at every further edit.
    let has_reviews = review::required(&state.spec).next().is_some();
    if state.gate.round().is_some() || (has_reviews && state.gate.secured.exists()) {
        return false;
    }
    // Otherwise new work offers itself.
    if state.spec.has_checks() {
        state.turn.gate_runs > 0 && !state.gate.wait_for_stop
    } else {
        // A judge is then the only stage, so `--verify-when` says how often it is paid to look.
        state.turn.edited && state.spec.judge.is_some() && state.verify_when() == VerifyWhen::Change
    }
}

/// A gate that was green all along would pass a model that did nothing, so that model is asked
/// once more. A task has other eyes on its result.
fn stopped_without_trying(state: &RunState) -> bool {
    state.proves_little() && !state.gate.acted && !state.gate.model_stopped && state.task.is_none()
}

/// An `until` says when the whole goal is met, and so does a person's approval.
fn ends_the_run(state: &RunState) -> bool {
    let spec = &state.spec;
    state.turn.model_has_stopped
        || spec.stop_at == StopAt::Green
        || spec.has_until()
        || spec.human_gate
}
