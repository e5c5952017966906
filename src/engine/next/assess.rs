//! The rules for a step whose calls have all been answered.
//!
//! In order: the checks measure the work, the ratchet may undo it, it may be accepted, and
//! otherwise the step is closed and the model goes on.

use super::accept::{accept, work_is_handed_in};
use super::{Action, restart};
use crate::domain::{Event, Ratchet, Reason, Reply, Spec, VerifyWhen};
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
    if reply.calls.is_empty()
        && !state.unread_message
        && let Some(question) = state.question_without_an_attempt()
    {
        return Action::stop(Reason::NeedsHuman, question);
    }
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
    if doubt_needs_a_person(state) {
        return Action::AskAboutDoubt;
    }
    restart::after_a_failed_attempt(state)
        .or_else(|| break_stall(state, reply))
        .unwrap_or_else(|| close_step(state, reply))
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
    let gate = &state.gate;
    // `until` also reads the program's state, which can change while no file does.
    let until_is_unread = state.spec.has_until() && state.turn.gate_runs == 0;
    if !gate.stale && !until_is_unread {
        return state.stopped_on_a_fresh_red();
    }
    // After a revert, an excuse or a run in vain, the model has to be told how things stand.
    let is_owed = state.turn.reverted || gate.newly_excused || !state.turn.unsettled.is_empty();
    if work_is_handed_in(state, reply) || is_owed {
        return true;
    }
    match state.verify_when() {
        VerifyWhen::Change => gate.outdated || checks_follow_every_command(&state.spec),
        // Only commands and closures are worth putting off.
        VerifyWhen::Finish => state.spec.gate.is_empty(),
    }
}

/// A command that changed no file has rarely changed the verdict. But a closure, like `until`,
/// looks at more than files.
fn checks_follow_every_command(spec: &Spec) -> bool {
    spec.has_until() || spec.uses_closures() || spec.has_first_rules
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

/// Whether the model has stopped on a doubt that it had already been sent back to settle.
fn doubt_needs_a_person(state: &RunState) -> bool {
    let gate = &state.gate;
    let Some(doubt) = gate.doubt() else {
        return false;
    };
    let has_tried = gate.model_stopped && gate.heard.doubt.as_ref() == Some(doubt);
    state.turn.model_has_stopped
        && has_tried
        && !state.turn.reverted
        && gate.refused.as_ref() != Some(doubt)
}

/// Whether the model has stopped, and nothing is going to send it back to work.
fn has_finished_unverified(state: &RunState, reply: &Reply) -> bool {
    // A task that only looks has one answer, however poor.
    let has_stopped = state.turn.model_has_stopped || (state.read_only() && reply.calls.is_empty());
    // A task's report is wanted even when the gate is red.
    has_stopped && (!state.spec.has_gate() || state.task.is_some())
}

/// Nudges a model that repeats itself, then has it start afresh, and at last stops the run.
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
    let steps_to_a_stall = patience.saturating_add(STEPS_AFTER_NUDGE);
    if streak < steps_to_a_stall {
        return None;
    }
    if restart::may_follow_a_stall(state, steps_to_a_stall) {
        return Some(Action::Restart);
    }
    let detail = format!("{streak} steps in a row brought nothing new, even after a nudge");
    Some(Action::stop(Reason::Stalled, detail))
}

/// Ends the step, with the verdict if the model has to hear it.
pub fn close_step(state: &RunState, reply: &Reply) -> Action {
    let (message, verdict) = if let Some(objection) = words::objection(state) {
        (Some(objection), true)
    } else if let Some(reminder) = words::reminder(state, reply) {
        (Some(reminder), false)
    } else if let Some(news) = words::turned_green(state) {
        (Some(news), true)
    } else {
        (None, false)
    };
    Action::Record(Event::StepEnded { message, verdict })
}
