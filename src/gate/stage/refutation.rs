//! What a run with the original tests says against the work.
//!
//! The model may add to the tests and their settings, and an addition can switch other tests off.
//! But taking its additions away can also fail a stage for reasons that are no fault of the work.

use crate::domain::{Reading, StageResult, SuiteStatus, text};
use crate::state::Expected;

/// An objection names this many files, and counts the rest.
const PATHS_NAMED: usize = 6;

/// The model's versions of tests and settings that were left out of that run.
pub struct Swap {
    pub paths: Vec<String>,
    /// They were all new files of tests, which can make up a count and do little else.
    pub only_new_tests: bool,
}

impl Swap {
    /// Whether this stage of that run shows that the person's tests do not pass.
    pub fn refutes(&self, stage: &StageResult, expected: &Expected) -> bool {
        if stage.passed {
            return false;
        }
        let Some(reading) = stage.tests() else {
            // A linter may miss the new tests' use of the new code, and a command may name them.
            return !self.only_new_tests || expected.has_tests();
        };
        let person_has_no_tests = reading.ran() == Some(0) && !expected.has_tests();
        // Settings may list the new files. But what did not load before must not depend on them.
        let is_as_broken_as_before = reading
            .suites_that(SuiteStatus::Unloaded)
            .any(|suite| expected.unseen_suites.contains(suite));
        let misses_new_tests = reading.broken && self.only_new_tests && !is_as_broken_as_before;
        if person_has_no_tests || misses_new_tests {
            return false;
        }
        let is_disputed = stage.objection.is_some() || stage.doubt.is_some();
        is_disputed || !misses_only_a_threshold(reading)
    }

    /// Rewords such a stage, since the model would not see it fail on its own files.
    pub fn explain(&self, stage: &mut StageResult) {
        if self.paths.is_empty() {
            return;
        }
        let paths = text::some_of(&self.paths, PATHS_NAMED);
        let objection = format!("green only with the changes to {paths}; --unprotect accepts them");
        stage.feedback = format!(
            "It is {objection}. With the original files, {}",
            stage.feedback
        );
        if stage.doubt.is_none() {
            stage.objection = Some(objection);
        }
    }
}

/// The original tests may all pass and still miss a bar, such as coverage, that the new ones meet.
fn misses_only_a_threshold(reading: &Reading) -> bool {
    reading.failed == 0 && reading.is_whole() && reading.ran() > Some(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEW_TESTS: Swap = Swap {
        paths: Vec::new(),
        only_new_tests: true,
    };
    const NEW_SETTINGS: Swap = Swap {
        paths: Vec::new(),
        only_new_tests: false,
    };

    fn red(reading: Option<Reading>) -> StageResult {
        StageResult {
            reading,
            ..StageResult::default()
        }
    }

    fn three_tests() -> Expected {
        Expected::from_first(&Reading::counting(2, &["a"]))
    }

    #[test]
    fn a_failing_test_refutes_and_a_missed_threshold_does_not() {
        let failing = red(Some(Reading::counting(2, &["a"])));
        let all_passing = red(Some(Reading::counting(3, &[])));

        assert!(NEW_TESTS.refutes(&failing, &three_tests()));
        assert!(!NEW_TESTS.refutes(&all_passing, &three_tests()));
    }

    #[test]
    fn a_stage_without_tests_refutes_new_settings_and_not_new_tests() {
        assert!(NEW_SETTINGS.refutes(&red(None), &Expected::default()));
        assert!(!NEW_TESTS.refutes(&red(None), &Expected::default()));
    }

    #[test]
    fn finding_no_tests_refutes_only_if_the_person_has_some() {
        let empty = red(Some(Reading::counting(0, &[])));

        assert!(NEW_SETTINGS.refutes(&empty, &three_tests()));
        assert!(!NEW_SETTINGS.refutes(&empty, &Expected::default()));
    }
}
