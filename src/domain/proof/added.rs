//! Counts the new tests that pass on the model's source and not on the person's.
//!
//! A new test that passes on both shows nothing about the change.

use std::collections::HashSet;

use crate::domain::{Cutoff, Reading, StageResult, SuiteStatus};

/// One stage of the gate, as it went with each pairing of tests and source.
pub struct NewTests<'a> {
    /// The person's tests on the person's source.
    pub start: Option<&'a StageResult>,
    /// The person's tests on the model's source. `None` when the model was allowed to change them,
    /// so that they cannot be told from its own.
    pub original_tests: Option<&'a StageResult>,
    /// The model's tests on the person's source.
    pub original_source: &'a StageResult,
    /// The model's tests on the model's source, which is green.
    pub now: &'a StageResult,
}

impl NewTests<'_> {
    pub fn that_need_the_change(&self) -> u32 {
        let Some(before) = self.original_source.tests() else {
            return self.without_a_reading();
        };
        let failing = self.failing_in(before);
        let shown = failing.saturating_add(self.absent_from(before));
        let new = match (self.count(), self.original_tests) {
            (Some(count), Some(_)) => shown.min(count),
            // A changed test is as new as an added one, and there is at least one of them.
            (count, _) => shown.min(count.unwrap_or(1).max(failing)),
        };
        new.max(u32::from(self.an_extended_test_fails_in(before)))
    }

    /// A test that passed on the person's source fails there only by the lines that it has gained.
    fn an_extended_test_fails_in(&self, before: &Reading) -> bool {
        let original_tests = self.original_tests.and_then(StageResult::tests);
        let (Some(start), Some(persons)) = (self.start_reading(), original_tests) else {
            return false;
        };
        let mut newly_failing: HashSet<&str> = tests_failing_in(before).collect();
        for test in start.failing.iter().chain(&start.excused) {
            newly_failing.remove(test.name.as_str());
        }
        let mut passing = persons.passing.iter();
        start.is_whole() && passing.any(|name| newly_failing.contains(name.as_str()))
    }

    /// How many tests are new, if that can be told.
    fn count(&self) -> Option<u32> {
        let now = self.now.tests()?.passed?;
        if let Some(original) = self.original_tests {
            let persons = original.tests().and_then(|reading| reading.passed);
            return Some(now.saturating_sub(persons.unwrap_or(0)));
        }
        let start = self.start_reading().filter(|reading| reading.is_whole())?;
        now.checked_sub(start.ran()?).filter(|more| *more > 0)
    }

    fn start_reading(&self) -> Option<&Reading> {
        self.start?.tests()
    }

    fn failing_in(&self, before: &Reading) -> u32 {
        let start = self.start_reading();
        if before.failing.is_empty() {
            let failed_anyway = start.map_or(0, |start| start.failed);
            return before.failed.saturating_sub(failed_anyway);
        }
        let mut persons: HashSet<&str> = HashSet::new();
        persons.extend(start.into_iter().flat_map(Reading::failing_tests));
        if let Some(original) = self.original_tests.and_then(StageResult::tests) {
            persons.extend(original.passing.iter().map(String::as_str));
        }
        let new = tests_failing_in(before).filter(|name| !persons.contains(name));
        new.count() as u32
    }

    /// The tests that could not be built or imported there.
    fn absent_from(&self, before: &Reading) -> u32 {
        // Those that a runner never got to might have passed.
        if before.cutoff == Some(Cutoff::FailFast) {
            return 0;
        }
        let Some(now) = self.now.tests() else {
            return 0;
        };
        let Some(passed_now) = now.passed else {
            let unloaded = |reading: &Reading| reading.suites_that(SuiteStatus::Unloaded).count();
            let at_start = self.start_reading().map_or(0, unloaded);
            return unloaded(before).saturating_sub(at_start) as u32;
        };
        let unloaded = before.failing_tests().count() - tests_failing_in(before).count();
        let failed = before.failed.saturating_sub(unloaded as u32);
        let present = before.passed.unwrap_or(0).saturating_add(failed);
        passed_now.saturating_sub(present)
    }

    /// The stage failed there before any test could report, or it never counts its tests.
    fn without_a_reading(&self) -> u32 {
        let failed_in_lint = self
            .original_source
            .reading
            .as_ref()
            .is_some_and(|it| it.linter.is_some());
        let failed_anyway = self
            .start
            .is_none_or(|start| !start.passed && start.tests().is_none());
        if self.original_source.passed || failed_in_lint || failed_anyway {
            return 0;
        }
        self.count().unwrap_or(1)
    }
}

/// A suite that did not load is listed among the failures, and may not have a single test.
fn tests_failing_in(reading: &Reading) -> impl Iterator<Item = &str> {
    let failures = reading.failing_tests();
    failures.filter(|name| reading.suite(name).is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stage(reading: Reading) -> StageResult {
        StageResult {
            passed: reading.failed == 0 && !reading.broken,
            reading: Some(reading),
            ..StageResult::default()
        }
    }

    /// The person has five tests, of which `old` failed. The model has added two.
    fn added_when(original_source: Reading) -> u32 {
        let new_tests = NewTests {
            start: Some(&stage(Reading::counting(4, &["old"]))),
            original_tests: Some(&stage(Reading::counting(5, &[]))),
            original_source: &stage(original_source),
            now: &stage(Reading::counting(7, &[])),
        };
        new_tests.that_need_the_change()
    }

    #[test]
    fn a_new_test_counts_only_if_it_fails_on_the_original_source() {
        assert_eq!(added_when(Reading::counting(5, &["old", "new"])), 1);
        assert_eq!(added_when(Reading::counting(6, &["old"])), 0);
    }

    #[test]
    fn when_nothing_builds_only_the_new_tests_count() {
        let unbuilt = Reading {
            broken: true,
            cutoff: Some(Cutoff::Build),
            ..Reading::counting(0, &[])
        };

        assert_eq!(added_when(unbuilt), 2);
    }

    #[test]
    fn new_tests_that_a_runner_never_got_to_do_not_count() {
        let stopped = Reading {
            cutoff: Some(Cutoff::FailFast),
            ..Reading::counting(1, &["old"])
        };

        assert_eq!(added_when(stopped), 0);
    }

    #[test]
    fn a_gate_without_counts_shows_one_test_if_it_was_green_and_the_new_tests_turn_it_red() {
        let red = StageResult::default();
        let green = StageResult {
            passed: true,
            ..StageResult::default()
        };
        let added_from = |start| {
            let new_tests = NewTests {
                start: Some(start),
                original_tests: Some(&green),
                original_source: &red,
                now: &green,
            };
            new_tests.that_need_the_change()
        };

        assert_eq!(added_from(&green), 1);
        assert_eq!(added_from(&red), 0);
    }
}
