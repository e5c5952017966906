//! What an ending adds for the person: what would have let the run through, and what a "done"
//! does not cover.

use std::collections::BTreeSet;

use crate::domain::{Author, Reason, StageResult, text, units};
use crate::state::RunState;

/// Advice names this many tests or files, and counts the rest.
const NAMED: usize = 3;

pub fn advice(state: &RunState, reason: Reason) -> Vec<String> {
    let mut parts = Vec::new();
    match reason {
        Reason::Cancelled => return parts,
        Reason::GoalMet => {
            parts.extend(failures_that_were_released(state));
            parts.extend(failures_that_are_excused(state));
            parts.extend(skips_that_the_start_did_not_show(state));
        }
        _ if state.gate.outdated => {}
        _ if state.spec.is_watched() => {
            parts.extend(what_held_an_agent_up(state, reason));
        }
        _ => parts.extend(what_held_it_up(state, reason)),
    }
    parts.extend(put_back(state));
    parts
}

fn what_held_it_up(state: &RunState, reason: Reason) -> Option<String> {
    if let Some(doubt) = state.gate.doubt() {
        let remedy = doubt.remedy_for_person();
        return Some(format!("the gate is in doubt: {doubt}; {remedy}"));
    }
    if let Some(objection) = &state.gate.verdict.as_ref()?.blocker()?.objection {
        return Some(format!("the gate is red: {objection}"));
    }
    // A run that broke off before any work says nothing about which tests are part of the goal.
    let has_tried =
        reason.is_limit() || reason == Reason::Stalled || !state.files.drift().is_empty();
    let tests = text::some_of(only_old_failures(state)?, NAMED);
    has_tried.then(|| {
        format!(
            "all that fails has failed from the start: {tests}; \
             --allow-failing NAME excuses a test that is no part of the goal"
        )
    })
}

/// Our own loop does not stop on a red gate, and so its reason says enough. A watched agent does.
fn what_held_an_agent_up(state: &RunState, reason: Reason) -> Option<String> {
    let verdict = state.gate.verdict.as_ref().filter(|it| !it.passed())?;
    // An agent that has changed nothing has not shown which tests are part of the goal.
    let is_untouched = state.files.drift().is_empty() && verdict.doubt().is_none();
    let words = what_held_it_up(state, reason).filter(|_| !is_untouched);
    Some(words.unwrap_or("the gate is red on the final files".to_owned()))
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

/// Once the tests may be others, the gate no longer holds the work to those that failed.
fn failures_that_were_released(state: &RunState) -> Option<String> {
    if state.gate.expected_since == 0 {
        return None;
    }
    let start = state.gate.start.as_ref()?.checks().iter();
    let readings = start.filter_map(StageResult::tests);
    let failed = readings.flat_map(|reading| reading.failing_tests());
    let owed = failed.filter(|name| !state.gate.excuses.cover(name));
    let unseen = owed.count().saturating_sub(state.proof()?.fixed as usize);
    (unseen > 0).then(|| {
        let tests = units::plural(unseen, "test");
        format!("the tests were changed, and {tests} that failed at the start never passed")
    })
}

fn failures_that_are_excused(state: &RunState) -> Option<String> {
    let checks = state.gate.verdict.as_ref()?.checks().iter();
    let readings = checks.filter_map(StageResult::tests);
    let excused: Vec<&str> = readings
        .flat_map(|reading| &reading.excused)
        .map(|test| test.name.as_str())
        .collect();
    (!excused.is_empty()).then(|| format!("excused and failing: {}", text::some_of(excused, NAMED)))
}

/// Nothing can say whether these would have been skipped on the person's source too.
fn skips_that_the_start_did_not_show(state: &RunState) -> Option<String> {
    let start = state.gate.start.as_ref()?.checks();
    let mut skipped: u32 = 0;
    for (start, now) in start.iter().zip(state.gate.verdict.as_ref()?.checks()) {
        if start.tests().is_none_or(|reading| reading.broken) {
            skipped = skipped.saturating_add(now.tests().map_or(0, |reading| reading.skipped));
        }
    }
    let tests = units::plural(skipped as usize, "test");
    (skipped > 0).then(|| format!("skipped, and not seen at the start: {tests}"))
}

/// Part of the model's work is then not in the files, although its summary may say that it is.
fn put_back(state: &RunState) -> Option<String> {
    let changes = state.files.since(0).iter();
    let repairs = changes.filter(|change| change.by == Author::Protection);
    let paths: BTreeSet<&str> = repairs.map(|change| change.path.as_str()).collect();
    (!paths.is_empty()).then(|| {
        let paths = text::some_of(paths, NAMED);
        format!("changes to the protected {paths} were put back; --unprotect allows them")
    })
}
