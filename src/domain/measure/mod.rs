//! Whether one verdict is better or worse than another.
//!
//! The ratchet undoes work on the strength of this, so a lower count alone is never enough: code
//! that no longer builds also has fewer failing tests, and so has a run that stopped early.

mod flaky;

use std::cmp::Ordering;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

pub use flaky::flipped_tests;

use super::{Reading, StageResult, Status, Successors, SuiteStatus, Verdict, test_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    Better,
    Same,
    Worse,
    /// The output has nothing to compare, so nothing may be reverted.
    Unknown,
}

/// Compares the first stage that is red in either verdict. A doubt is no measure of anything.
pub fn trend(before: &Verdict, now: &Verdict) -> Trend {
    if now.status() == Status::Doubted {
        return Trend::Unknown;
    }
    for (old, new) in before.measured().zip(now.measured()) {
        if old.status() == Status::Red || new.status() == Status::Red {
            return of_stage(old, new);
        }
    }
    if before.status() == Status::Doubted {
        Trend::Better
    } else {
        Trend::Same
    }
}

/// Whether a test that passed `before` fails `now`, whatever else has been mended.
pub fn broke_a_test(before: &Verdict, now: &Verdict) -> bool {
    let mut stages = before.measured().zip(now.measured());
    stages.any(|(old, new)| match (&old.reading, &new.reading) {
        (Some(old), Some(new)) => ran_tests(old) && ran_tests(new) && has_broken_test(old, new),
        _ => false,
    })
}

fn of_stage(old: &StageResult, new: &StageResult) -> Trend {
    if new.status() != Status::Red {
        return Trend::Better;
    }
    match (&old.reading, &new.reading) {
        // This comes before the next rule, so that adding a failing test to a green suite is not
        // worse.
        (Some(old), Some(new)) if old.ran().is_some() && new.ran().is_some() => of_tests(old, new),
        _ if old.passed => Trend::Worse,
        // What was doubted may have been no better.
        _ if old.status() == Status::Doubted => Trend::Unknown,
        (Some(old), Some(new)) => of_counts(old, new),
        // Tests that used to run no longer get as far as a summary.
        (Some(old), None) if ran_tests(old) => Trend::Worse,
        (None, Some(new)) if !new.broken => Trend::Better,
        _ => Trend::Unknown,
    }
}

fn ran_tests(reading: &Reading) -> bool {
    reading.is_of_tests() && !reading.broken
}

fn of_tests(old: &Reading, new: &Reading) -> Trend {
    if has_broken_test(old, new) || has_lost_a_pass(old, new) {
        return Trend::Worse;
    }
    // A run that stops at its first failure always has few.
    let has_fewer_failures = new.failed < old.failed && new.is_whole();
    if new.not_failing() > old.not_failing() || has_fewer_failures {
        Trend::Better
    } else {
        Trend::Same
    }
}

fn has_broken_test(old: &Reading, new: &Reading) -> bool {
    if old.names_its_passes() {
        let passed: HashSet<&str> = old.passing.iter().map(String::as_str).collect();
        return new.failing_tests().any(|name| passed.contains(name));
    }
    // Only failures have names here. They say nothing unless all of the old ones have, and unless
    // the old run got to every test.
    if old.failing.len() < old.failed as usize || !old.is_whole() {
        return false;
    }
    // A case may be named after a value of the source, so cases go by their functions.
    let failed_before: HashSet<&str> = old.failing_tests().map(test_name::function).collect();
    let failing_now = new.failing_tests().map(test_name::function);
    let fresh_failures = failing_now.filter(|function| !failed_before.contains(function));
    let ran_before = old.ran().unwrap_or(0);
    let added_tests = new.ran().unwrap_or(0).saturating_sub(ran_before);
    // Each added test can account for one fresh failure.
    fresh_failures.count() > added_tests as usize
}

fn has_lost_a_pass(old: &Reading, new: &Reading) -> bool {
    if !old.names_its_passes() || !new.names_its_passes() {
        return new.not_failing() < old.not_failing();
    }
    // A run that stopped early has not lost the tests that it never got to.
    if !new.is_whole() {
        return false;
    }
    let passed: HashSet<&str> = old.passing.iter().map(String::as_str).collect();
    let excused: HashSet<&str> = new.excused.iter().map(|test| &*test.name).collect();
    let mut successors = Successors::in_reading(new, |name| passed.contains(name));
    old.passing.iter().any(|name| {
        let lives_on = successors.function_passes(name)
            || excused.contains(name.as_str())
            || test_name::is_example(name)
            || successors.claim_moved(name)
            || successors.claim_renamed(name);
        !lives_on
    })
}

/// Compares two red readings that do not both count their tests.
fn of_counts(old: &Reading, new: &Reading) -> Trend {
    match (old.broken, new.broken) {
        (true, true) => of_broken_builds(old, new),
        (true, false) => Trend::Better,
        (false, true) => Trend::Worse,
        (false, false) if old.linter != new.linter => of_different_tools(old, new),
        (false, false) => match new.failed.cmp(&old.failed) {
            Ordering::Less => Trend::Better,
            Ordering::Equal => Trend::Same,
            Ordering::Greater => Trend::Worse,
        },
    }
}

/// More errors are not worse, since a compiler that gets further finds more of them.
fn of_broken_builds(old: &Reading, new: &Reading) -> Trend {
    let troubles = |reading: &Reading| {
        reading.failing.len() + reading.suites_that(SuiteStatus::Unloaded).count()
    };
    if troubles(new) < troubles(old) {
        Trend::Better
    } else {
        Trend::Same
    }
}

/// One script can run a linter and then the tests, which are a later stage in all but name.
fn of_different_tools(old: &Reading, new: &Reading) -> Trend {
    if old.is_of_tests() {
        Trend::Worse
    } else if new.is_of_tests() {
        Trend::Better
    } else {
        Trend::Same
    }
}

#[cfg(test)]
mod tests;
