//! What one stage of the gate is held to: the person's tests, as far as they have been seen.
//!
//! The first reading may have been cut short, so this goes on learning until it has seen a whole
//! one. It learns only from readings of the person's own tests, since the model may drop its own.

use std::collections::BTreeSet;

use crate::domain::{Cutoff, Reading, SuiteStatus, test_name};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expected {
    /// The latest reading that was learnt from. `None` until a test runner has spoken.
    pub reading: Option<Reading>,
    /// The tests that have been seen to fail, each of which has to pass.
    pub failed: BTreeSet<String>,
    /// The tests that have been seen to pass.
    pub passed: BTreeSet<String>,
    /// The suites whose tests could not be seen or counted, each of which has to be seen to pass.
    pub unseen_suites: BTreeSet<String>,
    /// The first reading was cut short, so the counts are of files that the model had changed.
    pub began_cut_short: bool,
    /// The tests that were first seen on such files. One of them may be the model's own.
    pub learnt_late: BTreeSet<String>,
}

impl Expected {
    /// The reading that has all of the person's tests, once there has been one.
    pub fn whole(&self) -> Option<&Reading> {
        self.reading.as_ref().filter(|reading| reading.is_whole())
    }

    /// What a stage is held to once it has given this reading.
    pub fn from_first(reading: &Reading) -> Self {
        let mut expected = Self::default();
        expected.learn(reading);
        expected
    }

    /// Whether the stage is known to run any test. One that did not build may only be a build.
    pub fn has_tests(&self) -> bool {
        self.reading
            .as_ref()
            .is_some_and(|it| it.ran() != Some(0) && it.cutoff != Some(Cutoff::Build))
    }

    pub fn learn(&mut self, reading: &Reading) {
        if self.is_outranked_by(reading) {
            *self = Self::default();
        }
        if self.has_nothing_to_learn_from(reading) {
            for name in reading.failing_tests() {
                if self.passed.contains(name) {
                    self.saw_fail(name);
                }
            }
            return;
        }
        if self.reading.is_none() {
            self.began_cut_short = !reading.is_whole();
            self.unseen_suites = unseen_suites(reading);
        } else {
            let passing = reading.passing.iter().map(String::as_str);
            for name in reading.failing_tests().chain(passing) {
                if !self.knows(name) {
                    self.learnt_late.insert(name.to_owned());
                }
            }
        }
        // The first release recorded no runner, and spelt one test's name in several ways.
        if reading.runner.is_some() {
            // A suite that did not load is listed as a failure, and never as a test that passes.
            for name in reading.failing_tests() {
                if reading.suite(name).is_none() {
                    self.saw_fail(name);
                }
            }
            self.passed.extend(reading.passing.iter().cloned());
        }
        self.reading = Some(reading.clone());
    }

    /// An example that has passed may still go with the code that it describes.
    fn saw_fail(&mut self, name: &str) {
        if !(test_name::is_example(name) && self.passed.contains(name)) {
            self.failed.insert(name.to_owned());
        }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.passed.contains(name) || self.failed.contains(name)
    }

    /// A report takes the place of output that was read only because there was no report yet.
    pub fn is_outranked_by(&self, reading: &Reading) -> bool {
        let is_from_output = |known: &Reading| !known.is_from_report();
        reading.is_from_report() && self.reading.as_ref().is_some_and(is_from_output)
    }

    /// Output does not take the place of a report.
    pub fn outranks(&self, reading: &Reading) -> bool {
        !reading.is_from_report() && self.reading.as_ref().is_some_and(Reading::is_from_report)
    }

    fn has_nothing_to_learn_from(&self, reading: &Reading) -> bool {
        let Some(known) = &self.reading else {
            return false;
        };
        if self.outranks(reading) {
            return true;
        }
        // A script can run a second runner once the first has passed.
        let has_more_runners = reading.runner != known.runner && reading.ran() > known.ran();
        known.is_whole() && !has_more_runners
    }
}

fn unseen_suites(first: &Reading) -> BTreeSet<String> {
    let mut suites = BTreeSet::new();
    suites.extend(first.suites_that(SuiteStatus::Unloaded).map(String::from));
    // Without counts, a suite is the smallest thing that can be seen to pass.
    if first.passed.is_none() {
        suites.extend(first.suites_that(SuiteStatus::Failed).map(String::from));
    }
    suites
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(readings: &[Reading]) -> Expected {
        let mut expected = Expected::default();
        for reading in readings {
            expected.learn(reading);
        }
        expected
    }

    #[test]
    fn it_goes_on_learning_until_a_reading_is_whole() {
        let cut_short = Reading {
            cutoff: Some(Cutoff::FailFast),
            ..Reading::counting(1, &["a"])
        };
        let whole = Reading::counting(5, &["b"]);

        let expected = after(&[cut_short, whole.clone(), Reading::counting(2, &[])]);

        assert_eq!(expected.whole(), Some(&whole));
        assert_eq!(Vec::from_iter(expected.failed), ["a", "b"]);
        assert_eq!(Vec::from_iter(expected.learnt_late), ["b"]);
    }

    #[test]
    fn a_later_failure_binds_only_if_the_test_is_known_to_be_the_person_s() {
        let start = Reading::naming(&["a"], &[]);

        let expected = after(&[start, Reading::naming(&[], &["a", "new"])]);

        assert_eq!(Vec::from_iter(expected.failed), ["a"]);
    }

    #[test]
    fn a_reading_of_the_first_release_gives_counts_and_no_names() {
        let stored = Reading {
            runner: None,
            ..Reading::naming(&["adds"], &["calc › divides"])
        };

        let expected = after(&[stored]);

        assert!(expected.whole().is_some());
        assert!(expected.failed.is_empty() && expected.passed.is_empty());
    }
}
