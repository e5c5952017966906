//! Makes one reading of all that ran in a stage, and holds it to what a reading promises.

use std::collections::HashSet;
use std::mem;

use super::counts;
use super::outcomes::Suites;
use crate::domain::{Cutoff, Reading, SuiteStatus, text};

/// Every verdict is stored, and a broken import can fail many thousands of tests.
const MAX_NAMED_FAILURES: usize = 500;

/// A case can be named after a whole document. Of such a name only the two ends are kept.
const MAX_NAME_BYTES: usize = 400;

pub fn of(mut readings: Vec<Reading>) -> Option<Reading> {
    // After a failed build, `failing` holds the compiler's errors and nothing else.
    let is_failed_build = |reading: &Reading| reading.cutoff == Some(Cutoff::Build);
    if readings.iter().any(is_failed_build) {
        for reading in readings.iter_mut().filter(|it| !is_failed_build(it)) {
            reading.failing.clear();
        }
    }
    let lists_every_suite = readings.iter().all(lists_its_suites);
    let mut total = counts::sum(readings.into_iter())?;
    tidy_names(&mut total);
    merge_suites(&mut total);
    // One suite that passed would say that the list is complete.
    if !lists_every_suite {
        total.suites.retain(|it| it.status != SuiteStatus::Passed);
    }
    Some(total)
}

fn lists_its_suites(reading: &Reading) -> bool {
    let mut suites = reading.suites.iter();
    let has_passes = reading.passed > Some(0);
    !has_passes || suites.any(|suite| suite.status == SuiteStatus::Passed || suite.passed > Some(0))
}

fn tidy_names(reading: &mut Reading) {
    // Many runners name a failure twice: as it happens, and in their summary.
    let mut named = HashSet::new();
    reading
        .failing
        .retain(|test| named.insert(test.name.clone()));
    reading.failing.truncate(MAX_NAMED_FAILURES);

    // A list that lacks some passing tests would make those look lost.
    if !reading.names_its_passes() {
        reading.passing.clear();
    }

    let failing = reading.failing.iter_mut().map(|test| &mut test.name);
    let others = reading.passing.iter_mut().chain(&mut reading.skipping);
    for name in failing.chain(others) {
        if name.len() > MAX_NAME_BYTES {
            let start = text::head(name, MAX_NAME_BYTES / 2);
            let end = text::tail(name, MAX_NAME_BYTES / 2);
            *name = format!("{start}…{end}");
        }
    }
}

fn merge_suites(reading: &mut Reading) {
    let mut suites = Suites::default();
    for suite in mem::take(&mut reading.suites) {
        suites.note(&suite.name, suite.status, suite.passed);
    }
    reading.suites = suites.into_list();
}
