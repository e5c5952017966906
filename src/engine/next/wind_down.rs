//! The rules between a reason to stop and the end: leave the best work on the disk, with a verdict
//! that is true of it.

use super::{Action, assess};
use crate::domain::{Ending, Event, Evidence, Ratchet, Reason, Reply, VerifyWhen};
use crate::engine::review;
use crate::state::{RunState, Stopping, WindDown};

pub fn wind_down(state: &RunState, stopping: &Stopping) -> Action {
    let reason = stopping.reason;
    let end = || Action::End(ending(state, reason, &stopping.detail));

    // These end at once and leave the step open, so that a resumed run picks it up where it stood.
    if matches!(
        reason,
        Reason::NeedsHuman | Reason::Cancelled | Reason::Error
    ) {
        return end();
    }
    if let Some(reply) = state.reply()
        && step_can_close(state, reason)
    {
        return assess::close_step(state, reply);
    }

    let may_verify = matches!(stopping.phase, WindDown::Begun | WindDown::Restored);
    if is_cut_short(reason) && may_verify && checks_were_put_off(state) {
        return Action::Verify;
    }
    if stopping.phase == WindDown::Measured && checks_settle_it(state) {
        return Action::stop(Reason::GoalMet, "");
    }
    // The ratchet was waiting for the worse steps to pay off, and now they never will.
    if is_cut_short(reason) && stopping.phase < WindDown::Restored && is_worse_than_best(state) {
        return Action::Revert;
    }
    let goal_is_missed = is_cut_short(reason) || reason == Reason::Invariant;
    if goal_is_missed && stopping.phase < WindDown::Summarised && state.spec.fallback().is_some() {
        return Action::Fallback.for_actor(state);
    }
    // Money and time belong to the whole run. Any other reason ends only the task.
    if state.task.is_some() && !matches!(reason, Reason::Budget | Reason::Timeout) {
        return report(state, reason);
    }
    end()
}

/// Whether the run stops in the middle of its work.
fn is_cut_short(reason: Reason) -> bool {
    reason.is_limit() || reason == Reason::Stalled
}

/// A step with work left in it stays open, so that a run with a higher limit can finish it.
fn step_can_close(state: &RunState, reason: Reason) -> bool {
    if !state.step_is_open() || state.pending_call().is_some() {
        return false;
    }
    // A limit can fall just before the checks or the judge, which take time and money. The other
    // reviews take neither, so no limit comes between them and the work.
    let may_await_a_verdict = state.gate.stale || state.spec.judge.is_some();
    !(reason.is_limit() && may_await_a_verdict)
}

/// Whether there is work that the checks would have seen when the model stopped.
fn checks_were_put_off(state: &RunState) -> bool {
    state.verify_when() == VerifyWhen::Finish
        && state.spec.has_checks()
        && state.gate.stale
        && !state.read_only()
}

/// Whether that last run of the checks is enough for done. There is no time left for a review, or
/// for the model to say that it has finished.
fn checks_settle_it(state: &RunState) -> bool {
    let needs_review = review::required(&state.spec).next().is_some();
    state.gate.is_green() && !needs_review && !state.gate.wait_for_stop
}

fn is_worse_than_best(state: &RunState) -> bool {
    state.ratchet() != Ratchet::Off && state.gate.ratchet.setback.is_some()
}

fn report(state: &RunState, reason: Reason) -> Action {
    // For a task that only looks, the words are the work. Half of them must not pass for all.
    let is_cut_off = state.read_only() && !state.reply().is_some_and(Reply::is_final);
    let report = if is_cut_off {
        String::new()
    } else {
        state.summary.clone()
    };
    Action::Record(Event::Reported {
        report,
        verified: reason == Reason::GoalMet,
    })
}

/// The ending for a reason. Only one that is done has evidence.
pub fn ending(state: &RunState, reason: Reason, detail: &str) -> Ending {
    let evidence = match reason {
        Reason::GoalMet => Some(strongest_evidence(state)),
        _ => None,
    };
    Ending {
        reason,
        evidence,
        detail: detail.to_owned(),
    }
}

fn strongest_evidence(state: &RunState) -> Evidence {
    let spec = &state.spec;
    let until_tools = tools_that_decided_until(state);
    let until_ran_a_command = until_tools.iter().any(|tool| !spec.is_closure(tool));

    if spec.human_gate {
        Evidence::Human
    } else if spec.commands().next().is_some() || until_ran_a_command {
        Evidence::Command
    } else if !spec.gate.is_empty() || !until_tools.is_empty() {
        Evidence::Function
    } else if spec.judge.is_some() {
        Evidence::Judge
    } else {
        Evidence::SelfReported
    }
}

/// There are none if the state alone makes `until` true, since the model sets the state itself.
fn tools_that_decided_until(state: &RunState) -> Vec<&str> {
    match state.spec.until() {
        Some(until) if !until.holds_by_state(&state.vars) => until.tools().collect(),
        _ => Vec::new(),
    }
}
