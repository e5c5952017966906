//! The rules that take a run from one phase of a step to the next.

use super::{Action, assess, restart};
use crate::domain::{Condition, Event, Reason};
use crate::engine::words;
use crate::state::{LastWord, Phase, RunState};

pub fn advance(state: &RunState) -> Action {
    // A run that goes on picks up the work that it had to leave half made.
    if state.gate.shelf.is_some() {
        return Action::Unshelve;
    }
    match (&state.turn.phase, state.reply()) {
        (Phase::Closed, _) => begin_step(state),
        (Phase::Opening, _) => open_run(state),

        (Phase::CheckingInvariants, _) => Action::CheckInvariants
            .after_baseline(state)
            .if_time_allows(state),
        // An invariant that is false from the start has no call to blame.
        (Phase::Violated(broken), None) | (Phase::RolledBack(broken), _) => stop_for(broken),
        (Phase::Violated(_), Some(_)) => Action::RollBack,

        (Phase::Closing(LastWord::Restart), _) => restart::carry_out(state),
        // A step whose request failed or was interrupted asks again.
        (Phase::Thinking, _) | (_, None) => think(state),
        (Phase::Acting | Phase::Calling(_), Some(_)) => {
            Action::Call.after_baseline(state).if_time_allows(state)
        }
        (Phase::Assessing | Phase::Closing(_), Some(reply)) => assess::assess(state, reply),
    }
}

/// Step 0 finds out how things stand before the model has done anything.
fn open_run(state: &RunState) -> Action {
    // The first verdict is what the model starts from, and what the ratchet compares with.
    let is_unmeasured = state.gate.verdict.is_none() || state.gate.newly_excused;
    if state.spec.has_checks() && is_unmeasured {
        return Action::Verify.after_baseline(state).if_time_allows(state);
    }
    // An outside agent, or whoever assigns the tasks, may write as soon as this step is closed.
    let others_will_write = state.model.is_agent() || state.spec.works_by_tasks();
    if others_will_write && state.manifest.is_none() {
        return Action::Baseline;
    }
    // An agent reads the project and its instructions for itself, and a task has its own prompt.
    if !others_will_write && state.shown_at_first.is_none() {
        return Action::Brief;
    }
    Action::Record(Event::StepEnded {
        message: words::opening(state),
        verdict: true,
    })
}

fn begin_step(state: &RunState) -> Action {
    // An excuse may be all that the work lacked.
    if state.gate.newly_excused && state.spec.has_checks() {
        return Action::Verify.if_time_allows(state);
    }
    let limits = &state.spec.limits;
    match &state.task {
        Some(current) if current.report.is_none() => {
            let taken = state.step() + 1 - current.first_step;
            // Only the task is out of steps. It reports what it has, and nobody need be asked.
            if limits.steps_are_spent(taken) {
                return Action::stop(Reason::MaxSteps, "");
            }
        }
        _ if state.spec.works_by_tasks() => return Action::Rest,
        _ if limits.steps_are_spent(state.step()) => return Action::Limit(Reason::MaxSteps),
        _ => {}
    }
    think(state)
}

fn think(state: &RunState) -> Action {
    Action::Think.for_actor(state).if_time_allows(state)
}

fn stop_for(broken: &Condition) -> Action {
    Action::stop(Reason::Invariant, words::violation(broken))
}
