//! `cargo nextest`. A build that fails is reported by cargo itself.
//!
//! A test is `BINARY_ID::PATH`, and a suite has the name that `cargo test` gives its binary. The
//! runner counts tests that a filter left out as skipped, so here they are too.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use super::lines::{self, Line};
use super::outcomes::{Suites, TestOutcome};
use super::pattern::{Pattern, group};
use super::run::Run;
use super::{counts, failure};
use crate::domain::{Cutoff, Reading, SuiteStatus};

static START: Pattern = Pattern::new(r"^ {4}Starting \d+ tests? across \d+ binar");

/// `Summary [ 0.01s] 4 tests run: 2 passed, 2 failed, 1 skipped`, or `3/4 tests run` if it stopped.
static SUMMARY: Pattern = Pattern::new(r"^ {5}Summary \[.*\] \d+(/\d+)? tests? run: (.*)");

/// The runner sets each status flush right in this many columns. It indents what tests print.
const STATUS_WIDTH: usize = 12;

pub fn runs(output: &str) -> Vec<Run> {
    if !output.contains("     Summary [") && !output.contains("    Starting ") {
        return Vec::new();
    }
    let lines = lines::split(output);
    let is_start = |line: &Line| line.text.contains("Starting ") && START.is_in(line.text);
    let runs = lines.chunk_by(|_, next| !is_start(next));
    runs.filter_map(|lines| read_run(lines, is_start(&lines[0])))
        .collect()
}

fn read_run(lines: &[Line], has_start: bool) -> Option<Run> {
    let is_summary =
        |line: &Line| line.text.starts_with("     Summary [") && SUMMARY.is_in(line.text);
    let summary_line = lines.iter().position(is_summary);
    let (lines, summary) = match summary_line {
        Some(index) => {
            let end = index + recap_length(&lines[index + 1..]);
            (&lines[..=end], SUMMARY.first_match(lines[index].text))
        }
        None if has_start => (lines, None),
        None => return None,
    };
    let tests = tests(lines);
    let count = |outcome| tests.values().filter(|it| it.outcome == outcome).count() as u32;
    let mut reading = match &summary {
        Some(summary) => counts::of_summary(group(summary, 2)),
        None => Reading {
            failed: count(TestOutcome::Failed),
            passed: Some(count(TestOutcome::Passed)),
            ..Reading::default()
        },
    };
    reading.cutoff = match &summary {
        Some(summary) if summary.get(1).is_none() => None,
        Some(_) if reading.failed > 0 => Some(Cutoff::FailFast),
        _ => Some(Cutoff::BrokeOff),
    };
    let names_its_passes = reading.passed == Some(count(TestOutcome::Passed));
    name_tests(&mut reading, &tests, names_its_passes);
    let mut run = Run::new("nextest", lines, reading);
    run.is_bare = !has_start && tests.is_empty();
    Some(run)
}

/// After its summary the runner lists the failures again, perhaps with their output.
fn recap_length(lines: &[Line]) -> usize {
    let mut is_in_output = false;
    let recap = lines.iter().take_while(|line| {
        let text = line.text;
        is_in_output |= text.starts_with("  ") && text.ends_with(" ───");
        let is_output = is_in_output && (text.is_empty() || text.starts_with("  "));
        (is_output && !text.starts_with("    Finished `")) || status(text).is_some()
    });
    recap.count()
}

struct Test<'l, 'a> {
    outcome: TestOutcome,
    block: &'l [Line<'a>],
}

/// By binary and path. A test that is tried again has the outcome of its last try.
type Tests<'l, 'a> = BTreeMap<(&'a str, &'a str), Test<'l, 'a>>;

fn tests<'l, 'a>(lines: &'l [Line<'a>]) -> Tests<'l, 'a> {
    let mut tests = Tests::new();
    let is_heading = |text: &str| status(text).is_some() || text.starts_with('─');
    let mut started = None;
    for mut block in lines::blocks(lines, is_heading) {
        let Some((word, rest)) = status(block[0].text) else {
            continue;
        };
        // With `--no-capture`, a test's output comes between its start and its result.
        if word == "START" {
            started = Some(block);
        }
        let (Some(outcome), Some(id)) = (outcome(word), binary_and_path(rest)) else {
            continue;
        };
        block = started.take().unwrap_or(block);
        let test = tests.entry(id).or_insert(Test { outcome, block });
        test.outcome = outcome;
        // One of the lines about a failure has the output below it.
        if block.len() > test.block.len() {
            test.block = block;
        }
    }
    tests
}

fn name_tests(reading: &mut Reading, tests: &Tests, names_its_passes: bool) {
    let mut suites = Suites::default();
    for (&(binary, path), test) in tests {
        let name = format!("{binary}::{path}");
        let suite = binary
            .rsplit([':', '/'])
            .next()
            .unwrap_or(binary)
            .replace('-', "_");
        if names_its_passes {
            suites.note_test(&suite, test.outcome);
        }
        match test.outcome {
            TestOutcome::Passed => reading.passing.push(name),
            TestOutcome::Skipped => reading.skipping.push(name),
            TestOutcome::Failed => {
                suites.note(&suite, SuiteStatus::Failed, None);
                let message = failure::rust_message(test.block);
                let trace = lines::verbatim(test.block);
                reading.failing.push(failure::new(&name, &message, trace));
            }
        }
    }
    reading.suites = suites.into_list();
}

/// Splits `  TRY 2 FAIL [   0.066s] (3/7) shop tests::adds` into `FAIL` and what follows the time.
fn status(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = text.split_at_checked(STATUS_WIDTH)?;
    let (_time, rest) = rest.strip_prefix(" [")?.split_once("] ")?;
    let mut words = label.split_whitespace();
    let word = match words.next()? {
        "TRY" => words.nth(1)?,
        word => word,
    };
    Some((word, rest))
}

fn outcome(word: &str) -> Option<TestOutcome> {
    match word {
        "PASS" | "LEAK" | "FLAKY" | "TIMEOUT-PASS" => Some(TestOutcome::Passed),
        "SKIP" => Some(TestOutcome::Skipped),
        "TIMEOUT" | "TMT" | "ABORT" | "ABRT" | "SEGV" => Some(TestOutcome::Failed),
        _ if word.contains("FAIL") || word.starts_with("SIG") => Some(TestOutcome::Failed),
        _ => None,
    }
}

fn binary_and_path(text: &str) -> Option<(&str, &str)> {
    // Newer versions say how far the run has got.
    let progress = text.strip_prefix('(').and_then(|it| it.split_once(") "));
    let id = progress.map_or(text, |(_, id)| id);
    let (binary, path) = id.trim_start().split_once(' ')?;
    Some((binary, path.trim_start()))
}
