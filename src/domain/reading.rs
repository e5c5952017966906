//! What one run of a stage says about the tests: which there are, how each went, and whether that
//! is all of them.
//!
//! A test has one [name](super::test_name) whatever its status, so two readings can be compared
//! test by test. Where a runner keeps quiet about its passes, there are only its counts.

use serde::{Deserialize, Serialize};

/// The tests of one stage, or the errors of a linter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// Tests, and not assertions or subtests. Excused ones are not among them.
    pub failed: u32,
    /// `None` for a linter, a bare count, and a runner that does not count its passes.
    pub passed: Option<u32>,
    /// Tests that are expected to fail count here, since they prove as little.
    pub skipped: u32,
    /// Tests that the runner found, and that a filter kept it from running.
    #[serde(skip_serializing_if = "is_zero")]
    pub filtered: u32,
    /// Some code did not build or load, so the counts say nothing about it.
    pub broken: bool,
    /// Why there are tests that the runner never got to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cutoff: Option<Cutoff>,

    /// The test runner whose reading this is, such as `pytest`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner: Option<String>,
    /// The linter whose count this is. Two linters' counts cannot be compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub linter: Option<String>,

    /// There may be fewer of these than `failed`. For a linter, and after [`Cutoff::Build`], they
    /// are errors that go by their places.
    pub failing: Vec<FailedTest>,
    /// Every test that passed, or none if the runner does not name them all.
    pub passing: Vec<String>,
    /// There may be fewer of these than `skipped`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipping: Vec<String>,
    /// The tests that failed, and that the person has excused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excused: Vec<FailedTest>,
    /// If any of these has passed, the list is complete. A quiet runner lists only the others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suites: Vec<Suite>,
}

impl Reading {
    /// The runner of a reading that comes from report files.
    pub const REPORT: &str = "junit";

    /// How many tests ran, if this is a count of tests at all.
    pub fn ran(&self) -> Option<u32> {
        if self.broken {
            return None;
        }
        Some(self.not_failing()?.saturating_add(self.failed))
    }

    /// The tests that passed or are excused, which is what the work is measured by.
    pub fn not_failing(&self) -> Option<u32> {
        Some(self.passed?.saturating_add(self.excused.len() as u32))
    }

    /// Whether a test runner spoke, as opposed to a linter or a bare count.
    pub fn is_of_tests(&self) -> bool {
        self.runner.is_some() || self.passed.is_some()
    }

    /// Whether this is the count that a command gave with `SPINLOOP_FAILS`.
    pub fn is_a_stated_count(&self) -> bool {
        !self.is_of_tests() && self.linter.is_none()
    }

    /// A report spells a test's name differently from the output of the same runner.
    pub fn is_from_report(&self) -> bool {
        self.runner.as_deref() == Some(Self::REPORT)
    }

    /// Whether the runner got to every test that it was asked to run.
    pub fn is_whole(&self) -> bool {
        !self.broken && self.cutoff.is_none()
    }

    /// Whether a test that is not in `passing` is known not to have passed.
    pub fn names_its_passes(&self) -> bool {
        self.passed == Some(self.passing.len() as u32)
    }

    /// The names of the tests that fail. A build that fails has errors, and no tests.
    pub fn failing_tests(&self) -> impl Iterator<Item = &str> {
        let has_tests = self.is_of_tests() && self.cutoff != Some(Cutoff::Build);
        let tests: &[FailedTest] = if has_tests { &self.failing } else { &[] };
        tests.iter().map(|test| test.name.as_str())
    }

    /// The names of the suites that have this status.
    pub fn suites_that(&self, status: SuiteStatus) -> impl Iterator<Item = &str> {
        self.suites
            .iter()
            .filter(move |suite| suite.status == status)
            .map(|suite| suite.name.as_str())
    }

    pub fn suite(&self, name: &str) -> Option<&Suite> {
        self.suites.iter().find(|suite| suite.name == name)
    }
}

/// Why a runner stopped short of its last test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cutoff {
    /// The code did not compile.
    Build,
    /// A file of tests could not be loaded. The runner may have gone on with the others.
    Collection,
    /// It stops at a failure, as `pytest -x` does, and `cargo test` between two binaries.
    FailFast,
    /// It began some tests and never reported on them, as when the code under test exits.
    BrokeOff,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FailedTest {
    pub name: String,
    /// The error on one line, with its values.
    pub message: String,
    /// All that the runner printed about this failure in one piece, exactly as it printed it.
    /// A stored verdict keeps only those that are part of its feedback.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub trace: String,
}

/// Tests that load together: a file, a test binary or a package.
///
/// A suite that cannot be loaded hides the names of its tests, so only its own name can be
/// followed from one reading to the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    pub name: String,
    pub status: SuiteStatus,
    /// How many of its tests passed, where the runner says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SuiteStatus {
    Passed,
    Failed,
    /// It has tests, and none of them ran.
    Skipped,
    /// It did not build, could not be imported, or crashed before its first test.
    Unloaded,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

#[cfg(test)]
impl Reading {
    /// As a quiet runner gives it.
    pub fn counting(passed: u32, failing: &[&str]) -> Self {
        let failed_test = |name: &&str| FailedTest {
            name: (*name).to_owned(),
            ..FailedTest::default()
        };
        Self {
            runner: Some("runner".to_owned()),
            passed: Some(passed),
            failed: failing.len() as u32,
            failing: failing.iter().map(failed_test).collect(),
            ..Self::default()
        }
    }

    /// As a verbose runner gives it.
    pub fn naming(passing: &[&str], failing: &[&str]) -> Self {
        Self {
            passing: passing.iter().map(ToString::to_string).collect(),
            ..Self::counting(passing.len() as u32, failing)
        }
    }
}
