//! Adds up the cases of all the reports as one reading.

use std::collections::BTreeMap;

use super::case::{Case, CaseOutcome, Failure};
use crate::domain::{Cutoff, FailedTest, Reading, Suite, SuiteStatus};

/// Further failures are named without their traces, since a reading is kept in the journal.
const MAX_TRACES: usize = 500;

pub fn reading(cases: Vec<Case>) -> Reading {
    let mut reading = Reading {
        runner: Some(Reading::REPORT.to_owned()),
        suites: suites(&cases),
        ..Reading::default()
    };
    for case in cases {
        match case.outcome {
            CaseOutcome::Passed => reading.passing.push(case.name),
            CaseOutcome::Skipped => reading.skipping.push(case.name),
            CaseOutcome::Failed(failure) => add_failure(&mut reading.failing, case.name, failure),
            CaseOutcome::Unloaded | CaseOutcome::UnloadedUntraceably => reading.broken = true,
            CaseOutcome::Unfinished => reading.cutoff = Some(Cutoff::BrokeOff),
        }
    }
    if reading.broken {
        reading.cutoff = Some(Cutoff::Collection);
    }
    reading.failed = reading.failing.len() as u32;
    reading.passed = Some(reading.passing.len() as u32);
    reading.skipped = reading.skipping.len() as u32;
    reading
}

fn add_failure(failing: &mut Vec<FailedTest>, name: String, failure: Failure) {
    let Failure { message, mut trace } = failure;
    if failing.len() >= MAX_TRACES {
        trace = String::new();
    }
    failing.push(FailedTest {
        name,
        message,
        trace,
    });
}

fn suites(cases: &[Case]) -> Vec<Suite> {
    let mut by_name: BTreeMap<&str, Vec<&CaseOutcome>> = BTreeMap::new();
    for case in cases {
        let is_traceable = !matches!(case.outcome, CaseOutcome::UnloadedUntraceably);
        if is_traceable && !case.suite.is_empty() {
            by_name.entry(&case.suite).or_default().push(&case.outcome);
        }
    }
    let suites = by_name.into_iter();
    suites.map(|(name, tests)| suite(name, &tests)).collect()
}

fn suite(name: &str, outcomes: &[&CaseOutcome]) -> Suite {
    let count = |is_counted: fn(&CaseOutcome) -> bool| {
        let counted = outcomes.iter().filter(|outcome| is_counted(outcome));
        counted.count() as u32
    };
    let passed = count(|outcome| matches!(outcome, CaseOutcome::Passed));
    let status = if count(|outcome| matches!(outcome, CaseOutcome::Unloaded)) > 0 {
        SuiteStatus::Unloaded
    } else if count(|outcome| matches!(outcome, CaseOutcome::Failed(_) | CaseOutcome::Unfinished))
        > 0
    {
        SuiteStatus::Failed
    } else if passed > 0 {
        SuiteStatus::Passed
    } else {
        SuiteStatus::Skipped
    };
    Suite {
        name: name.to_owned(),
        status,
        passed: Some(passed),
    }
}
