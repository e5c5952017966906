//! How each test and each suite went, where a runner may speak of one several times.

use std::collections::BTreeMap;

use crate::domain::{Suite, SuiteStatus};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestOutcome {
    Passed,
    Skipped,
    Failed,
}

/// Tests by name. A test is as bad as the worst that was said of it, or of any of its parts.
#[derive(Default)]
pub struct Outcomes(BTreeMap<String, TestOutcome>);

impl Outcomes {
    pub fn note(&mut self, name: &str, outcome: TestOutcome) {
        let worst = self.0.entry(name.to_owned()).or_insert(outcome);
        *worst = outcome.max(*worst);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, TestOutcome)> {
        self.0.iter().map(|(name, &it)| (name.as_str(), it))
    }

    pub fn names(&self, outcome: TestOutcome) -> Vec<String> {
        let tests = self.iter().filter(|&(_, it)| it == outcome);
        tests.map(|(name, _)| name.to_owned()).collect()
    }

    pub fn count(&self, outcome: TestOutcome) -> u32 {
        self.0.values().filter(|&&it| it == outcome).count() as u32
    }

    pub fn total(&self) -> u32 {
        self.0.len() as u32
    }
}

/// Suites by name, each with the status that its parts add up to.
#[derive(Default)]
pub struct Suites(BTreeMap<String, Suite>);

impl Suites {
    pub fn note_test(&mut self, suite: &str, outcome: TestOutcome) {
        let status = match outcome {
            TestOutcome::Passed => SuiteStatus::Passed,
            TestOutcome::Skipped => SuiteStatus::Skipped,
            TestOutcome::Failed => SuiteStatus::Failed,
        };
        self.note(
            suite,
            status,
            Some(u32::from(outcome == TestOutcome::Passed)),
        );
    }

    pub fn note(&mut self, name: &str, status: SuiteStatus, passed: Option<u32>) {
        let Some(known) = self.0.get_mut(name) else {
            self.0.insert(name.to_owned(), suite(name, status, passed));
            return;
        };
        if weight(status) > weight(known.status) {
            known.status = status;
        }
        if let Some(passed) = passed {
            known.passed = Some(known.passed.unwrap_or(0).saturating_add(passed));
        }
    }

    pub fn into_list(self) -> Vec<Suite> {
        self.0.into_values().collect()
    }
}

pub fn suite(name: &str, status: SuiteStatus, passed: Option<u32>) -> Suite {
    Suite {
        name: name.to_owned(),
        status,
        passed,
    }
}

/// A suite is skipped only if nothing in it ran.
fn weight(status: SuiteStatus) -> u8 {
    match status {
        SuiteStatus::Skipped => 0,
        SuiteStatus::Passed => 1,
        SuiteStatus::Failed => 2,
        SuiteStatus::Unloaded => 3,
    }
}
