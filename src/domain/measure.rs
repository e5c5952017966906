//! Whether one verdict is better or worse than another.
//!
//! The ratchet undoes work on the strength of this, so a lower count alone is never enough: code
//! that no longer builds also has fewer failing tests.

use std::cmp::Ordering;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Reading, StageResult, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    Better,
    Same,
    Worse,
    /// The output has nothing to compare, so nothing may be reverted.
    Unknown,
}

/// Compares the first stage that is red in either verdict.
pub fn trend(before: &Verdict, now: &Verdict) -> Trend {
    for (old, new) in before.measured().zip(now.measured()) {
        if !old.passed || !new.passed {
            return of_stage(old, new);
        }
    }
    Trend::Same
}

fn of_stage(old: &StageResult, new: &StageResult) -> Trend {
    if new.passed {
        return Trend::Better;
    }
    match (&old.reading, &new.reading) {
        // This comes before the next rule, so that adding a failing test to a green suite is not
        // worse.
        (Some(old), Some(new)) if old.ran().is_some() && new.ran().is_some() => of_tests(old, new),
        _ if old.passed => Trend::Worse,
        (Some(old), Some(new)) => of_counts(old, new),
        // Tests that used to run no longer get as far as a summary.
        (Some(old), None) if old.ran().is_some() => Trend::Worse,
        (None, Some(new)) if !new.broken => Trend::Better,
        _ => Trend::Unknown,
    }
}

fn of_tests(old: &Reading, new: &Reading) -> Trend {
    if new.passed < old.passed || broke_a_test(old, new) {
        Trend::Worse
    } else if new.passed > old.passed || new.failed < old.failed {
        Trend::Better
    } else {
        Trend::Same
    }
}

/// Compares two red readings that are not both of tests.
fn of_counts(old: &Reading, new: &Reading) -> Trend {
    match (old.broken, new.broken) {
        (true, true) => Trend::Same,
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

/// One script can run a linter and then the tests, which are a later stage in all but name.
fn of_different_tools(old: &Reading, new: &Reading) -> Trend {
    if old.ran().is_some() {
        Trend::Worse
    } else if new.ran().is_some() {
        Trend::Better
    } else {
        Trend::Same
    }
}

/// Whether a test that passed no longer does, whatever else has been mended.
fn broke_a_test(old: &Reading, new: &Reading) -> bool {
    if !old.passing.is_empty() && !new.passing.is_empty() {
        let passing: HashSet<_> = new.passing.iter().collect();
        return old.passing.iter().any(|name| !passing.contains(name));
    }
    // Only failures have names here, and they say nothing unless all of the old ones have.
    if old.failing.len() < old.failed as usize {
        return false;
    }
    let failed_before: HashSet<_> = old.failing.iter().map(|test| &test.name).collect();
    let failing_now = new.failing.iter();
    let fresh_failures = failing_now.filter(|test| !failed_before.contains(&test.name));
    let ran_before = old.ran().unwrap_or(0);
    let added_tests = new.ran().unwrap_or(0).saturating_sub(ran_before);
    // Each added test can account for one fresh failure.
    fresh_failures.count() > added_tests as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::FailedTest;

    fn tests(passed: u32, failing: &[&str]) -> Reading {
        let failed_test = |name: &&str| FailedTest {
            name: name.to_string(),
            ..FailedTest::default()
        };
        Reading {
            passed: Some(passed),
            failing: failing.iter().map(failed_test).collect(),
            ..count(failing.len() as u32)
        }
    }

    fn count(failed: u32) -> Reading {
        Reading {
            failed,
            ..Reading::default()
        }
    }

    /// A verdict with a stage for each reading.
    fn gate<const STAGES: usize>(readings: [Reading; STAGES]) -> Verdict {
        let stage = |reading: Reading| StageResult {
            passed: reading.failed == 0 && !reading.broken,
            reading: Some(reading),
            ..StageResult::default()
        };
        Verdict::of(readings.map(stage).into())
    }

    fn after_three_failures(now: Reading) -> Trend {
        trend(&gate([tests(4, &["a", "b", "c"])]), &gate([now]))
    }

    #[test]
    fn mending_a_test_is_better() {
        assert_eq!(after_three_failures(tests(5, &["a", "b"])), Trend::Better);
    }

    #[test]
    fn mending_two_tests_and_breaking_another_is_worse() {
        let now = tests(5, &["a", "once_passed"]);

        assert_eq!(after_three_failures(now), Trend::Worse);
    }

    #[test]
    fn a_broken_build_is_worse_despite_its_lower_count() {
        let broken = Reading {
            broken: true,
            ..count(1)
        };

        assert_eq!(after_three_failures(broken), Trend::Worse);
    }

    #[test]
    fn fewer_failures_among_fewer_passes_are_worse() {
        assert_eq!(after_three_failures(tests(1, &["unit"])), Trend::Worse);
    }

    #[test]
    fn a_later_stage_is_better_whatever_its_count() {
        let linted = gate([count(1)]);
        let tested = gate([count(0), tests(0, &["a", "b", "c", "d", "e"])]);

        assert_eq!(trend(&linted, &tested), Trend::Better);
        assert_eq!(trend(&tested, &linted), Trend::Worse);
    }

    #[test]
    fn one_script_s_lint_count_is_not_compared_with_its_test_count() {
        let linted = gate([Reading {
            linter: Some("ruff".into()),
            ..count(1)
        }]);
        let tested = gate([tests(1, &["a", "b"])]);

        assert_eq!(trend(&linted, &tested), Trend::Better);
        assert_eq!(trend(&tested, &linted), Trend::Worse);
    }

    #[test]
    fn a_new_failing_test_is_not_worse() {
        let red = gate([tests(4, &["a"])]);
        let green = gate([tests(4, &[])]);

        assert_eq!(trend(&red, &gate([tests(4, &["a", "new"])])), Trend::Same);
        assert_eq!(trend(&green, &gate([tests(4, &["new"])])), Trend::Same);
    }

    #[test]
    fn without_a_count_there_is_no_trend() {
        let red = Verdict::of(vec![StageResult::default()]);

        assert_eq!(trend(&red, &red), Trend::Unknown);
    }
}
