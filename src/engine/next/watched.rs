//! The rules for a run that only watches an agent: its start, and its end.
//!
//! In between, the agent decides. Nothing here tells it anything, or changes its files for good.

use super::accept::checks_pass;
use super::{Action, ending};
use crate::domain::{Event, Reason};
use crate::state::{RunState, Stopping};

pub fn advance(state: &RunState) -> Action {
    match &state.stopping {
        Some(stopping) => wind_down(state, stopping),
        None if state.step() == 0 && state.step_is_open() => open_run(state),
        None => Action::Rest,
    }
}

/// Only a verdict from before the work can show that tests have gone since.
fn open_run(state: &RunState) -> Action {
    if state.spec.has_checks() && state.gate.verdict.is_none() {
        return Action::Verify.after_baseline(state);
    }
    close_step().after_baseline(state)
}

fn wind_down(state: &RunState, stopping: &Stopping) -> Action {
    let Stopping { reason, detail, .. } = stopping;
    let may_be_done = state.spec.has_checks()
        && !matches!(reason, Reason::GoalMet | Reason::Cancelled | Reason::Error);
    if may_be_done && state.gate.stale {
        Action::Verify
    } else if may_be_done && checks_pass(state) {
        Action::stop(Reason::GoalMet, detail).once_confirmed(state)
    } else if state.step_is_open() {
        close_step()
    } else {
        Action::End(ending(state, *reason, detail))
    }
}

fn close_step() -> Action {
    Action::Record(Event::StepEnded {
        message: None,
        verdict: false,
    })
}
