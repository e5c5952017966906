//! What a run's ending says: on whose word it is done, or what stood in its way.

use crate::domain::{Ending, Evidence, Reason, text};
use crate::state::{RunState, Stopping};

/// The hint about old failures names this many, and counts the rest.
const TESTS_NAMED: usize = 3;

/// The ending for a reason. Only one that is done has evidence.
pub fn ending(state: &RunState, reason: Reason, detail: &str) -> Ending {
    let evidence = match reason {
        Reason::GoalMet => Some(strongest_evidence(state)),
        _ => None,
    };
    let detail = match advice(state, reason) {
        Some(advice) if detail.is_empty() => advice,
        Some(advice) => format!("{detail}; {advice}"),
        None => detail.to_owned(),
    };
    Ending {
        reason,
        evidence,
        detail,
    }
}

/// Why a run is done although the model had not said that it was finished.
pub fn done_before_the_model_stopped(state: &RunState, stopping: &Stopping) -> String {
    let Some(green) = state.gate.secured.latest() else {
        return String::new();
    };
    let cause = match stopping.reason {
        Reason::NeedsHuman => format!("nobody was there to answer \"{}\"", stopping.detail),
        _ if stopping.detail.is_empty() => stopping.reason.name().replace('_', " "),
        _ => stopping.detail.clone(),
    };
    // Later files may have passed too, and are then the best.
    let best = state.gate.ratchet.best.as_ref();
    let step = best.map_or(green.step, |best| best.step);
    let mut words = format!(
        "the model had not finished: {cause}; these are the last green files, of step {step}"
    );
    if state.gate.shelf.is_some() {
        words += ", and `resume` goes on from its later work";
    }
    words
}

/// What would have let the run through, where that is up to the person.
fn advice(state: &RunState, reason: Reason) -> Option<String> {
    if matches!(reason, Reason::GoalMet | Reason::Cancelled) || state.gate.outdated {
        return None;
    }
    if let Some(doubt) = state.gate.doubt() {
        let remedy = doubt.remedy_for_person();
        return Some(format!("the gate is in doubt: {doubt}; {remedy}"));
    }
    let tests = text::some_of(only_old_failures(state)?, TESTS_NAMED);
    let was_cut_short = reason.is_limit() || reason == Reason::Stalled;
    was_cut_short.then(|| {
        format!(
            "all that fails has failed from the start: {tests}; \
             --allow-failing NAME excuses a test that is no part of the goal"
        )
    })
}

/// The tests that fail now, if each of them failed when its stage was first read.
fn only_old_failures(state: &RunState) -> Option<Vec<&str>> {
    let checks = state.gate.verdict.as_ref()?.checks();
    let reading = checks.last()?.tests().filter(|reading| !reading.broken)?;
    let index = checks.len() - 1;
    let at_start = state.gate.start.as_ref()?.checks().get(index);
    let first = match at_start {
        Some(stage) => stage.tests()?,
        None => state.gate.expected.get(index)?.whole()?,
    };
    // The first release recorded no runner, and its names cannot be relied on.
    first.runner.as_ref()?;

    let failing: Vec<&str> = reading.failing_tests().collect();
    let is_old = |name: &&str| first.failing_tests().any(|old| old == *name);
    let are_all_named = !failing.is_empty() && failing.len() == reading.failed as usize;
    (are_all_named && failing.iter().all(is_old)).then_some(failing)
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
