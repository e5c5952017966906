//! The rules for starting afresh, from the best files and with a new conversation.
//!
//! A model that is stuck is held there by its own words, since the likeliest thing to say next is
//! what it has said before. A larger model gets here only by stalling. A small one hardly ever gets
//! past a wrong answer that it can see, so it starts afresh after each attempt that fails.

use std::collections::BTreeSet;

use super::Action;
use crate::domain::{Author, CallStatus, Event, Ratchet, Reason, Status};
use crate::engine::words;
use crate::gate::is_a_test;
use crate::state::RunState;

/// How often a run starts afresh without the work getting better. A small model's attempt is one
/// reply, and a larger one's is all the steps up to a stall.
const RESTARTS_AFTER_A_STALL: u32 = 2;
const RESTARTS_OF_A_SMALL_MODEL: u32 = 5;
/// After this many of those, the fix may well need more files than one reply reaches.
const RESTARTS_WITH_ONE_FILE: u32 = 2;

/// Whether a run that has stalled gets another start, for which it needs this many `steps`.
///
/// Without them it would end at its step limit, and so hide that it was stuck.
pub fn may_follow_a_stall(state: &RunState, steps: u32) -> bool {
    let last_step_needed = state.step().saturating_add(steps as usize);
    is_possible(state)
        && state.restarts.in_vain < RESTARTS_AFTER_A_STALL
        && !state.spec.limits.steps_are_spent(last_step_needed)
}

/// What becomes of a small model's attempt that has brought the work no further.
pub fn after_a_failed_attempt(state: &RunState) -> Option<Action> {
    let is_last_step = state.spec.limits.steps_are_spent(state.step());
    if !state.model.takes_single_attempts() || !is_possible(state) || is_last_step {
        return None;
    }
    if !attempt_has_failed(state) {
        return None;
    }
    if state.restarts.in_vain < RESTARTS_OF_A_SMALL_MODEL {
        return Some(Action::Restart);
    }
    let attempts = RESTARTS_OF_A_SMALL_MODEL + 1;
    let detail = format!("{attempts} fresh attempts in a row brought the work no further");
    Some(Action::stop(Reason::Stalled, detail))
}

/// Takes a step in which the run has started afresh to its end.
pub fn carry_out(state: &RunState) -> Action {
    let is_unwanted = state.gate.ratchet.setback.is_some() || state.model.takes_single_attempts();
    let goes_back = is_unwanted && has_left_the_best(state) && state.ratchet() != Ratchet::Off;
    if goes_back && !state.turn.reverted {
        // A flaky test must not cost good work.
        if state.gate.may_be_chance {
            return Action::Verify.if_time_allows(state);
        }
        return Action::Revert;
    }
    if state.spec.has_checks() && state.gate.outdated {
        return Action::Verify.if_time_allows(state);
    }
    if let Some(name) = &state.restarts.successor {
        return Action::TakeOver(name.clone());
    }
    if state.shown_at_first.is_none() && !state.model.is_agent() {
        return Action::Brief;
    }
    Action::Record(Event::StepEnded {
        message: words::opening(state),
        verdict: true,
    })
}

pub fn has_left_the_best(state: &RunState) -> bool {
    let best = state.revert_target();
    best.is_some_and(|best| !changed_since(state, best.mark).is_empty())
}

/// An agent starts afresh at each step anyway. A task is begun again by whoever assigned it, and
/// work that has been secured is better ended on.
fn is_possible(state: &RunState) -> bool {
    state.spec.stall_patience > 0
        && !state.spec.has_first_rules
        && !state.model.is_agent()
        && state.task.is_none()
        && state.gate.round().is_none()
        && !state.gate.secured.exists()
}

fn attempt_has_failed(state: &RunState) -> bool {
    let gate = &state.gate;
    let (Some(verdict), Some(best)) = (&gate.verdict, gate.ratchet.first_of_the_best()) else {
        return false;
    };
    let Some(reply) = state.reply() else {
        return false;
    };
    // Work that began on a green gate is not measured by it, and a review says what it wants.
    let is_red = verdict.checks().iter().any(|it| it.status() == Status::Red);
    if !is_red || gate.outdated || best.step == state.step() {
        return false;
    }
    // It hears what came of asking for a file, and is asked once about a block without a place.
    let has_only_looked = match state.turn.last_status {
        Some(CallStatus::Succeeded) => !state.turn.edited,
        Some(CallStatus::Failed) => !state.turn.edited && state.exchanges == 1,
        Some(CallStatus::Refused) | None => false,
    };
    let is_asked = !reply.unplaced.is_empty() && reply.calls.is_empty() && state.exchanges == 1;
    !has_only_looked && !is_asked && !may_be_half_done(state, best.mark)
}

/// Whether each reply has reached another file, and one that may need work is still left.
///
/// That is one which the goal names, or any that was shown once single replies have not done it.
fn may_be_half_done(state: &RunState, mark: usize) -> bool {
    let changed = changed_since(state, mark);
    let is_left = |path: &String| {
        let may_need_work = state.spec.goal.contains(path.as_str())
            || state.restarts.in_vain >= RESTARTS_WITH_ONE_FILE;
        may_need_work && !is_a_test(path) && !changed.contains(path.as_str())
    };
    state.exchanges <= changed.len() && state.shown_at_first.iter().flatten().any(is_left)
}

fn changed_since(state: &RunState, mark: usize) -> BTreeSet<&str> {
    let changes = state.files.since(mark).iter();
    let by_model = changes.filter(|logged| logged.by == Author::Model);
    by_model.map(|logged| logged.path.as_str()).collect()
}
