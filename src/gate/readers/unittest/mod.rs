//! Python's `unittest`. It names the tests that pass only with `-v`.
//!
//! A test is `MODULE.CLASS::METHOD`, and a suite is a module without its package, which an import
//! error can leave out. The runner counts failed subtests, and here each test counts once. Nothing
//! in its output tells that `-f` stopped it.

mod id;
mod progress;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use self::id::Id;
use self::progress::Progress;
use super::lines::{self, Line};
use super::outcomes::{Suites, TestOutcome};
use super::pattern::{Pattern, group};
use super::run::Run;
use super::{counts, failure};
use crate::domain::{Cutoff, Reading, SuiteStatus};

/// `Ran 5 tests in 0.001s`, and below it `FAILED (failures=1, errors=1, skipped=1)`.
static SUMMARY: Pattern =
    Pattern::new(r"\ARan (\d+) tests? in [\d.]+s\n\n((?:OK|FAILED|NO TESTS RAN).*)");

static STATED_COUNT: Pattern = Pattern::new(r"[(,] ?([a-z ]+)=(\d+)");

/// The width of the runner's rules, whatever the terminal's.
const RULE_WIDTH: usize = 70;

pub fn runs(output: &str) -> Vec<Run> {
    if !output.contains("Ran ") && !output.contains(") ... ") {
        return Vec::new();
    }
    let lines = lines::split(output);
    let mut runs = Vec::new();
    let mut start = 0;
    let mut bare = None;
    for index in 0..lines.len() {
        if index < start || !lines[index].text.starts_with("Ran ") {
            continue;
        }
        let end = lines.len().min(index + 3);
        let Some(summary) = SUMMARY.first_match(lines::verbatim(&lines[index..end])) else {
            continue;
        };
        let stated = Stated::read(counts::parse(&summary[1]), group(&summary, 2));
        // The runner's own summary has a rule above it.
        if index > start && is_rule(lines[index - 1].text, '-') {
            runs.push(read_run(&lines[start..end], index - 1 - start, &stated));
            start = end;
        } else {
            bare = Some(read_run(&lines[index..end], 0, &stated));
        }
    }
    runs.extend(broken_off(&lines[start..]));
    if let Some(mut bare) = bare.filter(|_| runs.is_empty()) {
        bare.is_bare = true;
        runs.push(bare);
    }
    runs
}

/// The runner's counts. Those of failures and skips take in subtests and fixtures.
struct Stated {
    ran: u32,
    failed: u32,
    skipped: u32,
}

impl Stated {
    fn read(ran: u32, conclusion: &str) -> Self {
        let sum_of = |labels: &[&str]| {
            let counts = STATED_COUNT.matches(conclusion);
            let counts = counts.filter(|found| labels.contains(&&found[1]));
            counts.fold(0, |sum, found| counts::parse(&found[2]).saturating_add(sum))
        };
        Self {
            ran,
            failed: sum_of(&["failures", "errors", "unexpected successes"]),
            skipped: sum_of(&["skipped", "expected failures"]),
        }
    }
}

/// Reads the `lines` since the last run, whose summary begins at the index `summary`.
fn read_run(lines: &[Line], summary: usize, stated: &Stated) -> Run {
    let body = &lines[..summary];
    let headings: Vec<usize> = (0..summary).filter(|&it| is_heading(body, it)).collect();
    let first_heading = headings.first().copied().unwrap_or(summary);
    let progress = Progress::read(&body[..first_heading]);

    let mut failures = Failures::default();
    let ends = headings.iter().copied().skip(1).chain([summary]);
    for (&heading, end) in headings.iter().zip(ends) {
        // The rule above the next heading is no part of this block.
        let has_rule = is_rule(body[end - 1].text, '=');
        failures.add(&body[heading..end - usize::from(has_rule)]);
    }
    let start = progress.first_line.unwrap_or(first_heading);
    Run::new(
        "unittest",
        &lines[start..],
        failures.into_reading(stated, &progress),
    )
}

/// A verbose run whose last test has no result, and which has no summary.
fn broken_off(lines: &[Line]) -> Option<Run> {
    let progress = Progress::read(lines);
    let start = progress.first_line.filter(|_| progress.is_in_a_test)?;
    let failed = progress.outcomes.names(TestOutcome::Failed);
    let reading = Reading {
        failed: failed.len() as u32,
        passed: Some(progress.outcomes.count(TestOutcome::Passed)),
        skipped: progress.outcomes.count(TestOutcome::Skipped),
        cutoff: Some(Cutoff::BrokeOff),
        failing: failed.iter().map(|it| failure::new(it, "", "")).collect(),
        passing: progress.outcomes.names(TestOutcome::Passed),
        skipping: progress.outcomes.names(TestOutcome::Skipped),
        ..Reading::default()
    };
    Some(Run::new("unittest", &lines[start..], reading))
}

#[derive(Default)]
struct Failures {
    reading: Reading,
    suites: Suites,
    seen: HashSet<String>,
    /// Failures that the runner counts, of something that it has already counted.
    repeats: u32,
    /// Failures that are not among the tests that the runner says it ran.
    of_fixtures: u32,
}

impl Failures {
    fn add(&mut self, block: &[Line]) {
        let (kind, title) = block[0].text.split_once(": ").unwrap_or_default();
        let id = Id::parse(title).unwrap_or_else(|| Id::other(title));
        let trace = lines::verbatim(block);
        let is_unloaded = id.is_import() || id.is_set_up();
        let name = if is_unloaded {
            id.suite().to_owned()
        } else {
            id.name()
        };
        if !self.seen.insert(name.clone()) {
            self.repeats += 1;
            return;
        }
        self.of_fixtures += u32::from(id.is_fixture());
        self.reading.broken |= is_unloaded;
        // No later run lists a package or a teardown, so neither could be seen to pass.
        if id.is_import() && trace.contains(&format!("/{name}/__init__.py\"")) {
            return;
        }
        let status = if is_unloaded {
            SuiteStatus::Unloaded
        } else {
            SuiteStatus::Failed
        };
        self.suites.note(id.suite(), status, None);
        if id.is_fixture() && !is_unloaded {
            return;
        }
        let mismatch = failure::doctest_mismatch(block);
        let message = match kind {
            "FAIL" if trace.contains("\nFailed example:") => {
                mismatch.as_deref().unwrap_or_default()
            }
            "UNEXPECTED SUCCESS" => "it passed, and was expected to fail",
            _ => failure::python_exception(block).unwrap_or_default(),
        };
        let failure = failure::new(&name, message, trace);
        self.reading.failing.push(failure);
    }

    fn into_reading(mut self, stated: &Stated, progress: &Progress) -> Reading {
        let failed = stated.failed.saturating_sub(self.repeats);
        let not_failed = stated
            .ran
            .saturating_sub(failed.saturating_sub(self.of_fixtures));
        let outcomes = &progress.outcomes;
        // The passes are not stated: they are the tests of which nothing else is said.
        let mut passed = not_failed.saturating_sub(stated.skipped);
        let mut skipped = stated.skipped;
        if outcomes.count(TestOutcome::Passed) + outcomes.count(TestOutcome::Skipped) == not_failed
        {
            passed = outcomes.count(TestOutcome::Passed);
            skipped = outcomes.count(TestOutcome::Skipped) + progress.skipped_fixtures;
            for (name, outcome) in outcomes.iter().filter(|it| it.1 != TestOutcome::Failed) {
                self.suites.note_test(id::suite_of(name), outcome);
            }
        } else if let Some(dots) = progress.dots(stated.failed.saturating_add(stated.skipped)) {
            // The stated skips may be of subtests and classes, which took no pass away.
            passed = dots.clamp(passed, not_failed);
        }
        Reading {
            failed,
            passed: Some(passed),
            skipped,
            cutoff: self.reading.broken.then_some(Cutoff::Collection),
            passing: outcomes.names(TestOutcome::Passed),
            skipping: outcomes.names(TestOutcome::Skipped),
            suites: self.suites.into_list(),
            ..self.reading
        }
    }
}

fn is_heading(lines: &[Line], index: usize) -> bool {
    let starts_with = |word| lines[index].text.starts_with(word);
    let is_below_rule = index > 0 && is_rule(lines[index - 1].text, '=');
    // Unexpected successes share one rule.
    let is_failure = is_below_rule && (starts_with("FAIL: ") || starts_with("ERROR: "));
    is_failure || starts_with("UNEXPECTED SUCCESS: ")
}

fn is_rule(text: &str, rule: char) -> bool {
    text.len() - text.trim_end_matches(rule).len() == RULE_WIDTH
}
