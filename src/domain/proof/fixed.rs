//! Counts the person's failing tests that have come to pass.

use std::collections::HashSet;

use crate::domain::{Cutoff, Reading, StageResult, Status, Successors, SuiteStatus};

/// Compares the gate's stages at the `start` with the same stages `now`.
///
/// Where no runner's test was fixed, the check that was red counts in its place: by its own count
/// if it has one, and otherwise as one test.
pub fn fixed_tests(start: &[StageResult], now: &[StageResult]) -> u32 {
    let mut tests: u32 = 0;
    let mut checks: u32 = 0;
    for (start, now) in start.iter().zip(now) {
        match (start.tests(), now.tests()) {
            // It crashed before it could name a failure.
            (Some(first), Some(_))
                if first.cutoff == Some(Cutoff::BrokeOff) && first.failed == 0 =>
            {
                checks = checks.saturating_add(of_check(start, now));
            }
            (Some(start), Some(now)) => tests = tests.saturating_add(of_runner(start, now)),
            (Some(_), None) => {}
            (None, _) => checks = checks.saturating_add(of_check(start, now)),
        }
    }
    if tests > 0 { tests } else { checks }
}

fn of_runner(start: &Reading, now: &Reading) -> u32 {
    let has_unloaded_suites = start.suites_that(SuiteStatus::Unloaded).next().is_some();
    if start.broken && !has_unloaded_suites {
        // Whatever could not be built was failing.
        return match now.passed {
            Some(passed) => passed.saturating_sub(start.passed.unwrap_or(0)),
            None => u32::from(now.is_whole() && now.failed == 0),
        };
    }
    let mut fixed = mended_failures(start, now);
    for name in start.suites_that(SuiteStatus::Unloaded) {
        fixed = fixed.saturating_add(passes_in_suite(name, now));
    }
    fixed
}

fn mended_failures(start: &Reading, now: &Reading) -> u32 {
    if start.cutoff == Some(Cutoff::Build) {
        return 0;
    }
    let failed = start.failed.saturating_add(start.excused.len() as u32);
    let names = || start.failing.iter().chain(&start.excused);
    let are_all_named = names().count() == failed as usize;

    if are_all_named && now.names_its_passes() {
        let passed: HashSet<&str> = start.passing.iter().map(String::as_str).collect();
        let failing: HashSet<&str> = failures_of(now).collect();
        let mut successors = Successors::in_reading(now, |name| passed.contains(name));
        let mut passes = |name: &str| {
            successors.passes(name)
                || successors.claim_moved(name)
                || (now.is_whole() && successors.function_passes(name))
                || (start.names_its_passes() && successors.claim_renamed(name))
        };
        let mended = names().filter(|test| !failing.contains(&*test.name) && passes(&test.name));
        return mended.count() as u32;
    }
    if !now.is_whole() {
        return 0;
    }
    let still_failing = now.failed.saturating_add(now.excused.len() as u32);
    let fewer_failures = failed.saturating_sub(still_failing);
    match (start.passed, now.passed) {
        // A failure that went away with its test has added no pass.
        (Some(before), Some(after)) => fewer_failures.min(after.saturating_sub(before)),
        _ => fewer_failures,
    }
}

fn failures_of(reading: &Reading) -> impl Iterator<Item = &str> {
    let excused = reading.excused.iter().map(|test| test.name.as_str());
    reading.failing_tests().chain(excused)
}

/// A suite whose passes are not counted has at least one.
fn passes_in_suite(name: &str, now: &Reading) -> u32 {
    match now.suite(name) {
        Some(suite) => {
            let has_passed = suite.status == SuiteStatus::Passed;
            suite.passed.unwrap_or(u32::from(has_passed))
        }
        None => {
            let lists_its_suites = now.suites_that(SuiteStatus::Passed).next().is_some();
            u32::from(!lists_its_suites && now.is_whole() && now.failed == 0)
        }
    }
}

fn of_check(start: &StageResult, now: &StageResult) -> u32 {
    if start.status() != Status::Red {
        return 0;
    }
    let count = start.reading.as_ref().map_or(0, |reading| reading.failed);
    if now.passed {
        return count.max(1);
    }
    match &now.reading {
        Some(reading) if !reading.broken && !reading.is_of_tests() => {
            count.saturating_sub(reading.failed)
        }
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Suite;

    fn stage(reading: Reading) -> StageResult {
        StageResult {
            passed: reading.failed == 0 && !reading.broken,
            reading: Some(reading),
            ..StageResult::default()
        }
    }

    fn fixed(start: Reading, now: Reading) -> u32 {
        fixed_tests(&[stage(start)], &[stage(now)])
    }

    fn suite(status: SuiteStatus, passed: Option<u32>) -> Vec<Suite> {
        let name = "test_new.py".to_owned();
        vec![Suite {
            name,
            status,
            passed,
        }]
    }

    #[test]
    fn only_the_failures_that_pass_are_fixed() {
        let start = Reading::naming(&["a"], &["b", "c"]);

        assert_eq!(fixed(start, Reading::naming(&["a", "b"], &["c"])), 1);
    }

    #[test]
    fn a_quiet_runner_s_failure_is_fixed_only_if_a_pass_has_come_for_it() {
        let start = || Reading::counting(3, &["b"]);

        assert_eq!(fixed(start(), Reading::counting(4, &[])), 1);
        assert_eq!(fixed(start(), Reading::counting(3, &[])), 0);
    }

    #[test]
    fn every_test_of_a_file_that_did_not_load_is_fixed() {
        let start = Reading {
            broken: true,
            suites: suite(SuiteStatus::Unloaded, None),
            ..Reading::counting(0, &[])
        };
        let now = Reading {
            suites: suite(SuiteStatus::Passed, Some(3)),
            ..Reading::counting(9, &[])
        };

        assert_eq!(fixed(start, now), 3);
    }

    #[test]
    fn what_passed_beside_code_that_did_not_build_is_not_fixed() {
        let start = Reading {
            broken: true,
            ..Reading::counting(4, &[])
        };

        assert_eq!(fixed(start, Reading::counting(6, &[])), 2);
    }

    #[test]
    fn a_check_without_counts_is_one_test_if_it_was_red() {
        let red = [StageResult::default()];
        let green = [StageResult {
            passed: true,
            ..StageResult::default()
        }];

        assert_eq!(fixed_tests(&red, &green), 1);
        assert_eq!(fixed_tests(&green, &green), 0);
    }

    #[test]
    fn a_runner_that_crashed_without_a_failure_is_one_test() {
        let crashed = StageResult {
            reading: Some(Reading {
                cutoff: Some(Cutoff::BrokeOff),
                ..Reading::counting(0, &[])
            }),
            ..StageResult::default()
        };

        assert_eq!(
            fixed_tests(&[crashed], &[stage(Reading::counting(9, &[]))]),
            1
        );
    }

    #[test]
    fn a_linter_s_errors_are_not_added_to_the_tests() {
        let lint = |failed| Reading {
            failed,
            linter: Some("ruff".to_owned()),
            ..Reading::default()
        };
        let start = [lint(7), Reading::counting(0, &["a"])].map(stage);
        let now = [lint(0), Reading::counting(1, &[])].map(stage);

        assert_eq!(fixed_tests(&start, &now), 1);
    }
}
