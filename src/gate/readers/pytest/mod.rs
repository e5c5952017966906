//! pytest. It names the tests that pass with `-v`, `-rp` or `-rA`.
//!
//! A test goes by its node id, and a suite is a file. pytest counts reports, of which a test has
//! several when its subtests or its teardown fail. Here each test counts once.

mod failures;
mod node_id;
mod progress;
mod session;
mod short_summary;
#[cfg(test)]
mod tests;

use self::failures::Failures;
use self::progress::Progress;
use self::session::Session;
use self::short_summary::Report;
use super::outcomes::{Outcomes, Suites, TestOutcome};
use super::run::Run;
use super::{counts, lines};
use crate::domain::{Cutoff, Reading, Suite, SuiteStatus};

const SIGNS_OF_A_RUN: &[&str] = &[" in ", "%]", "===", "loading conftest"];

pub fn runs(output: &str) -> Vec<Run> {
    if !SIGNS_OF_A_RUN.iter().any(|sign| output.contains(sign)) {
        return Vec::new();
    }
    let lines = lines::split(output);
    let mut runs = Vec::new();
    for session in session::find_all(&lines) {
        let mut run = Run::new("pytest", &lines[session.lines.clone()], read(&session));
        run.is_bare = session.is_bare;
        runs.push(run);
    }
    runs
}

fn read(session: &Session) -> Reading {
    let progress = Progress::read(&session.progress);
    let reports = short_summary::read(&session.short_summary);
    let summary = session.summary.map(counts::of_summary);
    let failures = match &summary {
        // Whatever looks like a failure then, a test has printed.
        Some(summary) if summary.failed == 0 => Failures::default(),
        _ => Failures::gather(&session.blocks, &reports, &progress.reports),
    };
    let stated = summary.unwrap_or_else(|| progress.counts(failures.collection_errors));
    let outcomes = outcomes(&progress.reports, &reports, &failures);

    let mut reading = Reading {
        failed: stated.failed.saturating_sub(failures.repeats),
        passed: stated
            .passed
            .map(|passed| passed.saturating_sub(failures.counted_as_passed.len() as u32)),
        broken: failures.collection_errors > 0 || session.lacks_conftest,
        passing: outcomes.names(TestOutcome::Passed),
        skipping: outcomes.names(TestOutcome::Skipped),
        ..stated.clone()
    };
    // Where every test has a name, a test that was run again is not counted again.
    if progress.selected == Some(outcomes.total()) {
        reading.passed = Some(outcomes.count(TestOutcome::Passed));
    }
    let unreported = progress.unreported(&reading, failures.collection_errors);
    reading.cutoff = cutoff(session, &reading, unreported);
    // A hook can take tests off the list without saying that it deselected them.
    if reading.cutoff.is_none() {
        reading.filtered = reading.filtered.max(progress.deselected);
        reading.filtered = reading.filtered.saturating_add(unreported.unwrap_or(0));
    }
    reading.suites = match progress.suites(&stated, &failures.counted_as_passed) {
        Some(suites) => with_unloaded(suites, &failures),
        None => with_unloaded(suites_by_name(&outcomes, &reading), &failures),
    };
    reading.failing = failures.failing;
    reading
}

fn outcomes(progress: &[Report], summary: &[Report], failures: &Failures) -> Outcomes {
    let mut outcomes = Outcomes::default();
    for report in progress.iter().chain(summary) {
        if report.is_of_a_test() && report.word.outcome() != TestOutcome::Failed {
            outcomes.note(report.name, report.word.outcome());
        }
    }
    for test in failures.failing.iter().filter(|it| it.name.contains("::")) {
        outcomes.note(&test.name, TestOutcome::Failed);
    }
    outcomes
}

fn cutoff(session: &Session, reading: &Reading, unreported: Option<u32>) -> Option<Cutoff> {
    let says = |words: &str| session.banners.iter().any(|it| it.contains(words));
    if says("during collection") || session.lacks_conftest {
        return Some(Cutoff::Collection);
    }
    let has_tests_left = unreported != Some(0);
    // The second is how `--stepwise` stops.
    let stopped_at_failure = says("stopping after") || says("Test failed");
    if stopped_at_failure && has_tests_left {
        return Some(Cutoff::FailFast);
    }
    let was_interrupted = !session.banners.is_empty() && !stopped_at_failure;
    if was_interrupted || !session.is_finished() {
        return Some(Cutoff::BrokeOff);
    }
    reading.broken.then_some(Cutoff::Collection)
}

fn suites_by_name(outcomes: &Outcomes, reading: &Reading) -> Suites {
    let mut suites = Suites::default();
    for (name, outcome) in outcomes.iter() {
        if reading.names_its_passes() {
            suites.note_test(node_id::file(name), outcome);
        } else if outcome == TestOutcome::Failed {
            suites.note(node_id::file(name), SuiteStatus::Failed, None);
        }
    }
    suites
}

fn with_unloaded(mut suites: Suites, failures: &Failures) -> Vec<Suite> {
    for file in &failures.unloaded {
        suites.note(file, SuiteStatus::Unloaded, None);
    }
    suites.into_list()
}
