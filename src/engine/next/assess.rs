//! The rules for a step whose calls have all been answered.
//!
//! In order: the checks measure the work, the ratchet may undo it, the reviews may accept it, and
//! otherwise the step is closed and the model goes on.

use super::Action;
use crate::domain::{Event, Ratchet, Reason, Reply, StageKind, VerifyWhen};
use crate::engine::review::{self, ReviewStatus};
use crate::engine::words;
use crate::state::{Phase, RunState};

/// How often a patient ratchet lets the model rework its changes to no effect.
const FUTILE_STEPS: usize = 3;
/// The gate's runs in one step that it takes to believe a regression.
const RUNS_TO_CONFIRM: u32 = 2;
/// The steps that a nudged model gets to change course in.
const STEPS_AFTER_NUDGE: u32 = 2;
/// The stall patience for empty replies, when the stall check is turned off.
const EMPTY_REPLIES: u32 = 3;

pub fn assess(state: &RunState, reply: &Reply) -> Action {
    if let Some(action) = measure(state, reply) {
        return action;
    }
    // The run does not end, for better or worse, before the model has read what the person wrote.
    if state.unread_message || matches!(state.turn.phase, Phase::Closing(_)) {
        return close_step(state, reply);
    }
    if let Some(action) = accept(state, reply) {
        return action;
    }
    if has_finished_unverified(state, reply) {
        return Action::stop(Reason::ModelFinished, "");
    }
    break_stall(state, reply).unwrap_or_else(|| close_step(state, reply))
}

/// Runs the checks when they are due, and the ratchet after them.
fn measure(state: &RunState, reply: &Reply) -> Option<Action> {
    if !state.spec.has_checks() || state.read_only() {
        return None;
    }
    if checks_are_due(state, reply) {
        return Some(Action::Verify.if_time_allows(state));
    }
    if !ratchet_is_out_of_patience(state) {
        return None;
    }
    // A flaky test must not cost good work, so the gate runs once more before a revert.
    if state.turn.gate_runs < RUNS_TO_CONFIRM {
        return Some(Action::Verify.if_time_allows(state));
    }
    Some(Action::Revert)
}

fn checks_are_due(state: &RunState, reply: &Reply) -> bool {
    // `until` also reads the program's state, which can change while no file does.
    let until_is_unread = state.spec.has_until() && state.turn.gate_runs == 0;
    if !state.gate.stale && !until_is_unread {
        return false;
    }
    match state.verify_when() {
        VerifyWhen::Change => true,
        // Only commands and closures are worth putting off, and only until the model stops. After
        // a revert the model has to be told how things stand.
        VerifyWhen::Finish => reply.is_final() || state.spec.gate.is_empty() || state.turn.reverted,
    }
}

fn ratchet_is_out_of_patience(state: &RunState) -> bool {
    let Some(setback) = &state.gate.ratchet.setback else {
        return false;
    };
    let has_had_enough = match state.ratchet() {
        Ratchet::Strict => true,
        Ratchet::Patient => setback.futile_steps >= FUTILE_STEPS,
        Ratchet::Off => false,
    };
    has_had_enough && setback.step == state.step()
}

/// Takes work that has passed the checks through the reviews, and so to done.
///
/// `None` means that the work is not accepted, and the model has to go on.
fn accept(state: &RunState, reply: &Reply) -> Option<Action> {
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
            ReviewStatus::Awaits(action) => return Some(action),
        }
    }
    Some(Action::stop(Reason::GoalMet, ""))
}

/// Whether every check passed on the work as it is now. It holds if there are none.
fn checks_pass(state: &RunState) -> bool {
    if !state.spec.has_checks() {
        return true;
    }
    let checks = [StageKind::Command, StageKind::Function, StageKind::Until];
    !state.gate.stale
        && !checks
            .into_iter()
            .any(|kind| state.gate.is_held_up_by(kind))
}

/// Whether this step puts the work up for acceptance.
fn work_is_offered(state: &RunState, reply: &Reply) -> bool {
    if reply.is_final() {
        return true;
    }
    // A round of the red team is over only when the model says so.
    if state.gate.round().is_some() {
        return false;
    }
    if state.spec.human_gate && reply.text.contains(words::READY) {
        return true;
    }
    // Otherwise new work offers itself, which saves the turn in which the model would say "done".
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

/// Whether the model has stopped, and nothing is going to send it back to work.
fn has_finished_unverified(state: &RunState, reply: &Reply) -> bool {
    // A task that only looks has one answer, however poor.
    let has_stopped = reply.is_final() || (state.read_only() && reply.calls.is_empty());
    // A task's report is wanted even when the gate is red.
    has_stopped && (!state.spec.has_gate() || state.task.is_some())
}

/// Nudges a model that repeats itself, and stops the run if that does not help.
fn break_stall(state: &RunState, reply: &Reply) -> Option<Action> {
    let said_nothing = reply.calls.is_empty() && !reply.is_final();
    let patience = match state.spec.stall_patience {
        // Even with the check off, a model that says nothing at all must not spin for ever.
        0 if said_nothing => EMPTY_REPLIES,
        0 => return None,
        patience => patience,
    };
    let streak = state.stall.streak_with(reply, state.files.fingerprint());
    if streak < patience {
        return None;
    }
    if !state.stall.nudged {
        let message = words::NUDGE.to_owned();
        return Some(Action::Record(Event::Nudged { message }));
    }
    if streak < patience.saturating_add(STEPS_AFTER_NUDGE) {
        return None;
    }
    let detail = format!("{streak} steps in a row brought nothing new, even after a nudge");
    Some(Action::stop(Reason::Stalled, detail))
}

/// Ends the step, with a red verdict if the model has to hear one.
pub fn close_step(state: &RunState, reply: &Reply) -> Action {
    Action::Record(match words::red_gate(state, reply) {
        Some(verdict) => Event::StepEnded {
            message: Some(verdict),
            verdict: true,
        },
        None => Event::StepEnded {
            message: words::reminder(state, reply),
            verdict: false,
        },
    })
}
