//! What Rust's test harness prints, from `running 3 tests` to `test result: ...`.
//!
//! A result ends a batch only if it accounts for just as many tests as the batch began with. That
//! tells it from one that a test printed.

use std::collections::HashMap;

use crate::domain::{Cutoff, Reading};
use crate::gate::readers::counts;
use crate::gate::readers::lines::{self, Line};
use crate::gate::readers::outcomes::TestOutcome;
use crate::gate::readers::pattern::Pattern;

static RESULT: Pattern = Pattern::new(concat!(
    r"^test result: (?:ok|FAILED)\. \d+ passed; \d+ failed; \d+ ignored; ",
    r"(\d+) measured; \d+ filtered out",
));

/// How many unfinished batches a result is tried against. It keeps the search linear.
const MAX_NESTING: usize = 16;

/// What the harness adds to a name, for a test that is run in some special way.
const MODES: [&str; 3] = [" - should panic", " - compile fail", " - compile"];

pub struct Batch<'a> {
    pub first_line: usize,
    pub last_line: usize,
    lines: &'a [Line<'a>],
    /// `None` if the process ended before it.
    result: Option<Reading>,
}

pub struct Test<'a> {
    /// As it was printed, with a doc test's line number.
    pub name: &'a str,
    pub outcome: TestOutcome,
    pub trace: &'a [Line<'a>],
}

/// Where a batch began, and with how many tests.
#[derive(Clone, Copy)]
struct Start {
    line: usize,
    tests: u32,
}

pub fn find_all<'a>(lines: &'a [Line<'a>]) -> Vec<Batch<'a>> {
    let mut open: Vec<Start> = Vec::new();
    let mut finished: Vec<(Start, Batch)> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if let Some(tests) = tests_begun(line.text) {
            open.push(Start { line: index, tests });
        }
        let Some((tests, result)) = result(line.text) else {
            continue;
        };
        let mut innermost = open.iter().enumerate().rev().take(MAX_NESTING);
        let start = match (innermost.find(|it| it.1.tests == tests), finished.last()) {
            (Some((depth, &start)), _) => {
                open.truncate(depth);
                start
            }
            // The result that seemed to end the last batch was a test's.
            (None, Some(&(start, _))) if start.tests == tests && open.is_empty() => start,
            // The beginning was cut off.
            (None, None) if open.is_empty() => Start { line: index, tests },
            _ => continue,
        };
        while finished.pop_if(|it| it.0.line >= start.line).is_some() {}
        finished.push((start, Batch::new(lines, start.line, index, Some(result))));
    }
    let mut batches: Vec<Batch> = finished.into_iter().map(|(_, batch)| batch).collect();
    batches.extend(
        open.iter()
            .filter_map(|start| unfinished(lines, start.line)),
    );
    batches.sort_by_key(|batch| batch.first_line);
    batches
}

fn unfinished<'a>(lines: &'a [Line<'a>], start: usize) -> Option<Batch<'a>> {
    // Any script can say that it is running 3 tests. The harness leaves a line empty first.
    if start == 0 || !lines[start - 1].text.is_empty() {
        return None;
    }
    let is_beyond = |line: &Line| {
        let text = line.text;
        super::is_announcement(text)
            || super::is_failure_of_target(text)
            || tests_begun(text).is_some()
    };
    let rest = &lines[start + 1..];
    let length = rest.iter().position(is_beyond).unwrap_or(rest.len());
    // It prints nothing before the first test, unless it is cargo that has announced it.
    let is_announced = start >= 2 && super::is_announcement(lines[start - 2].text);
    let is_harness_line = |text: &str| {
        let is_progress = text.chars().all(|it| ".iF 0123456789/".contains(it));
        is_progress || text.starts_with("test ") || text.ends_with(" --- FAILED")
    };
    let goes_on_like_it = rest[..length]
        .first()
        .is_none_or(|it| is_harness_line(it.text));
    (is_announced || goes_on_like_it).then(|| Batch::new(lines, start, start + length, None))
}

fn tests_begun(text: &str) -> Option<u32> {
    let (count, noun) = text.strip_prefix("running ")?.split_once(' ')?;
    count
        .parse()
        .ok()
        .filter(|_| matches!(noun, "test" | "tests"))
}

/// How many tests a result accounts for, and its counts.
fn result(text: &str) -> Option<(u32, Reading)> {
    if !text.starts_with("test result: ") {
        return None;
    }
    let measured = counts::parse(&RESULT.first_match(text)?[1]);
    let counts = counts::of_summary(text);
    let tests = counts.ran()?.saturating_add(counts.skipped);
    Some((tests.saturating_add(measured), counts))
}

impl<'a> Batch<'a> {
    fn new(lines: &'a [Line<'a>], first: usize, last: usize, result: Option<Reading>) -> Self {
        Self {
            first_line: first,
            last_line: last,
            lines: &lines[first..=last],
            result,
        }
    }

    /// Whether there is more of it than its result.
    pub fn is_framed(&self) -> bool {
        tests_begun(self.lines[0].text).is_some()
    }

    pub fn counts(&self) -> Reading {
        if let Some(result) = &self.result {
            return result.clone();
        }
        let tests = self.tests();
        let count = |outcome| tests.iter().filter(|it| it.outcome == outcome).count() as u32;
        Reading {
            failed: count(TestOutcome::Failed),
            passed: Some(count(TestOutcome::Passed)),
            skipped: count(TestOutcome::Skipped),
            cutoff: Some(Cutoff::BrokeOff),
            ..Reading::default()
        }
    }

    pub fn tests(&self) -> Vec<Test<'a>> {
        let is_report = |line: &Line| matches!(line.text, "failures:" | "successes:");
        let report = self.lines.iter().position(is_report);
        let (progress, report) = self.lines.split_at(report.unwrap_or(self.lines.len()));
        let mut tests = read_progress(progress);

        // The list at the end is the one place where no test can print.
        let list = report.iter().rposition(|line| line.text == "failures:");
        let Some(list) = list.filter(|_| self.result.as_ref().is_some_and(|it| it.failed > 0))
        else {
            tests.retain(|test| self.result.is_none() || test.outcome != TestOutcome::Failed);
            return tests;
        };
        let mut traces = panics(progress);
        traces.extend(captured_output(&report[..list]));
        tests.retain(|test| test.outcome != TestOutcome::Failed);
        let listed = report[list + 1..].iter();
        for name in listed.map_while(|line| line.text.strip_prefix("    ")) {
            tests.push(Test {
                name,
                outcome: TestOutcome::Failed,
                trace: traces.get(name).copied().unwrap_or_default(),
            });
        }
        tests
    }
}

/// `test NAME ... ok`. Without capture, what the test prints can come before its result.
fn read_progress<'a>(lines: &[Line<'a>]) -> Vec<Test<'a>> {
    let mut tests = Vec::new();
    let mut running = None;
    for line in lines {
        let mut result = line.text;
        if let Some(name) = line.text.strip_suffix(" --- FAILED") {
            running = Some(name);
            result = "FAILED";
        } else if let Some((name, rest)) = begun_test(line.text) {
            // While one test's line is unfinished, no other test is running.
            if running.is_some() {
                continue;
            }
            running = Some(name);
            result = rest;
        }
        if let Some(outcome) = outcome(result)
            && let Some(name) = running.take()
        {
            let name = MODES
                .iter()
                .find_map(|it| name.strip_suffix(it))
                .unwrap_or(name);
            let trace = &[];
            tests.push(Test {
                name,
                outcome,
                trace,
            });
        }
    }
    tests
}

fn begun_test(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.strip_prefix("test ")?.split_once(" ...")?;
    Some((name.trim_end(), rest.trim_start()))
}

fn outcome(result: &str) -> Option<TestOutcome> {
    // A reason or a time may follow.
    let (word, _) = result.split_once(" <").unwrap_or((result, ""));
    match word {
        "ok" => Some(TestOutcome::Passed),
        "FAILED" => Some(TestOutcome::Failed),
        _ if word == "ignored" || word.starts_with("ignored, ") => Some(TestOutcome::Skipped),
        _ => None,
    }
}

type Traces<'a> = HashMap<&'a str, &'a [Line<'a>]>;

/// The blocks below headings like `---- NAME stdout ----`.
fn captured_output<'a>(report: &'a [Line<'a>]) -> Traces<'a> {
    fn name(text: &str) -> Option<&str> {
        text.strip_prefix("---- ")?.strip_suffix(" stdout ----")
    }
    let blocks = lines::blocks(report, |text| name(text).is_some());
    let named = blocks.filter_map(|block| Some((name(block[0].text)?, block)));
    named.collect()
}

/// Without capture there is only the panic, on a thread that has the test's name.
fn panics<'a>(progress: &'a [Line<'a>]) -> Traces<'a> {
    let mut panics = HashMap::new();
    for block in lines::blocks(progress, |text| text.starts_with("thread '")) {
        let is_beyond = |line: &Line| {
            line.text.is_empty() || line.text.starts_with("test ") || outcome(line.text).is_some()
        };
        let end = block.iter().position(is_beyond).unwrap_or(block.len());
        if let Some(name) = block[0].text.split('\'').nth(1) {
            panics.insert(name, &block[..end]);
        }
    }
    panics
}
