//! The rules between a reason to stop and the end: leave the best work on the disk, with a verdict
//! that is true of it.
//!
//! Going on after green must never cost a run its "done". So a run that has secured some work
//! still ends as done, on those files if the later ones do not pass.

use super::accept::checks_pass;
use super::ending::{done_before_the_model_stopped, ending};
use super::{Action, assess, restart};
use crate::domain::{Event, Ratchet, Reason, Reply, VerifyWhen};
use crate::engine::review;
use crate::state::{RunState, Stopping, WindDown};

pub fn wind_down(state: &RunState, stopping: &Stopping) -> Action {
    let reason = stopping.reason;
    let end = || Action::End(ending(state, reason, &stopping.detail));

    // These leave the step open, so that a resumed run picks it up where it stood.
    match reason {
        Reason::Cancelled => return end(),
        Reason::NeedsHuman | Reason::Error if state.task.is_some() => return end(),
        Reason::NeedsHuman | Reason::Error => {
            return fall_back_on_green(state, stopping).unwrap_or_else(end);
        }
        _ => {}
    }
    if let Some(reply) = state.reply()
        && step_can_close(state, reason)
    {
        return assess::close_step(state, reply);
    }
    if is_cut_short(reason)
        && let Some(action) = fall_back_on_green(state, stopping).or_else(|| tidy(state, stopping))
    {
        return action;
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

/// Takes a run with secured work to done. Each state that then fails is withdrawn, so this ends.
fn fall_back_on_green(state: &RunState, stopping: &Stopping) -> Option<Action> {
    let secured = &state.gate.secured;
    let latest = secured.latest()?;
    // Newer work may hang the gate, and there is no time left to find out.
    if stopping.reason == Reason::Timeout && state.gate.outdated && !secured.is_present {
        return Some(Action::Revert);
    }
    if state.spec.has_checks() && (state.gate.stale || state.stopped_on_a_fresh_red()) {
        return Some(Action::Verify);
    }
    // There is no time left for a review, so only the very files that it has passed will do.
    let is_reviewed = !needs_review(state) || (secured.is_present && !latest.outdated);
    if checks_pass(state) && is_reviewed {
        let detail = done_before_the_model_stopped(state, stopping);
        return Some(Action::stop(Reason::GoalMet, detail).once_confirmed(state));
    }
    (!secured.is_present).then_some(Action::Revert)
}

/// For a run with nothing secured: has the last work measured, and undoes it if it is worse.
fn tidy(state: &RunState, stopping: &Stopping) -> Option<Action> {
    let may_verify = matches!(stopping.phase, WindDown::Begun | WindDown::Restored);
    let last_run_was_in_vain = state.gate.stale && !state.turn.unsettled.is_empty();
    if (may_verify && checks_were_put_off(state)) || last_run_was_in_vain {
        return Some(Action::Verify);
    }
    if checks_settle_it(state, stopping) {
        return Some(Action::stop(Reason::GoalMet, "").once_confirmed(state));
    }
    // The ratchet was waiting for the worse steps to pay off, and in this sitting they will not.
    let is_worse_than_best = state.gate.ratchet.setback.is_some();
    let is_a_failed_attempt = stopping.reason == Reason::Stalled
        && state.model.takes_single_attempts()
        && restart::has_left_the_best(state);
    let is_unwanted =
        (is_worse_than_best || is_a_failed_attempt) && state.ratchet() != Ratchet::Off;
    (is_unwanted && stopping.phase < WindDown::Restored).then_some(Action::Revert)
}

/// Whether the run stops in the middle of its work.
fn is_cut_short(reason: Reason) -> bool {
    reason.is_limit() || reason == Reason::Stalled
}

/// A step with work left in it stays open, so that a run with a higher limit can finish it.
fn step_can_close(state: &RunState, reason: Reason) -> bool {
    if !state.step_is_open() || state.pending_call().is_some() || state.turn.is_restarting() {
        return false;
    }
    // A limit can fall just before the checks or a review, which take time and money. The red
    // team and a person take neither, so no limit comes between them and the work.
    let may_await_a_verdict =
        state.gate.stale || state.spec.judge.is_some() || state.spec.held_out.is_some();
    !(reason.is_limit() && may_await_a_verdict)
}

/// Whether there is work that the checks would have seen when the model stopped.
fn checks_were_put_off(state: &RunState) -> bool {
    let only_commands_ran = !state.gate.outdated;
    (state.verify_when() == VerifyWhen::Finish || only_commands_ran)
        && state.spec.has_checks()
        && state.gate.stale
        && !state.read_only()
}

/// Whether the last run of the checks is enough for done. There is no time left for a review, or
/// for the model to say that it has finished.
fn checks_settle_it(state: &RunState, stopping: &Stopping) -> bool {
    let has_just_run = match stopping.phase {
        WindDown::Begun => state.gate_runs() > 0 && !state.turn.reverted && state.step() > 0,
        WindDown::Measured => true,
        WindDown::Restored | WindDown::Remeasured | WindDown::Summarised => false,
    };
    has_just_run && state.gate.is_green() && !needs_review(state) && !state.gate.wait_for_stop
}

fn needs_review(state: &RunState) -> bool {
    review::required(&state.spec).next().is_some()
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
