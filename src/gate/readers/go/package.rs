//! The output of one package's tests.

use std::collections::HashMap;

use crate::domain::{Cutoff, FailedTest, Reading, SuiteStatus};
use crate::gate::readers::failure;
use crate::gate::readers::lines::{self, Line};
use crate::gate::readers::outcomes::{self, TestOutcome};
use crate::gate::readers::run::Run;

const RESULTS: [(&str, TestOutcome); 3] = [
    ("--- PASS: ", TestOutcome::Passed),
    ("--- SKIP: ", TestOutcome::Skipped),
    ("--- FAIL: ", TestOutcome::Failed),
];

/// What Go's own line says of a package.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Passed,
    Failed,
    Unbuilt,
    NoTestFiles,
    NoTestsRan,
    /// The output ends before that line.
    Missing,
}

/// Lines are counted from the end of the package before.
#[derive(Default)]
pub struct Package<'a> {
    /// With `-v`, the tests that have begun and have no result yet, and where each last went on.
    running: HashMap<&'a str, usize>,
    results: Vec<Test<'a>>,
    first_line: Option<usize>,
    is_verbose: bool,
    /// The binary got to its last word, which is `PASS` or `FAIL`.
    has_concluded: bool,
    panic_line: Option<usize>,
}

struct Test<'a> {
    name: &'a str,
    outcome: TestOutcome,
    first_line: usize,
    result_line: usize,
}

impl<'a> Package<'a> {
    pub fn is_in_a_test(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn take(&mut self, text: &'a str, line: usize) {
        if let Some(name) = text.strip_prefix("=== RUN   ") {
            self.is_verbose = true;
            if !name.contains('/') {
                self.running.insert(name, line);
            }
        } else if let Some(name) = text.strip_prefix("=== CONT  ") {
            // Parallel tests all begin together, and run later.
            self.running.entry(name).and_modify(|start| *start = line);
        } else if let Some((name, outcome)) = test_result(text) {
            let first_line = match self.running.remove(name) {
                Some(start) => start,
                // A test has printed this.
                None if self.is_verbose => return,
                None => line,
            };
            self.has_concluded = false;
            self.results.push(Test {
                name,
                outcome,
                first_line,
                result_line: line,
            });
        } else if text.starts_with("panic: ") || text.starts_with("fatal error: ") {
            self.panic_line.get_or_insert(line);
        } else {
            self.has_concluded |= matches!(text, "PASS" | "FAIL") && self.first_line.is_some();
            self.has_concluded |= text == "PASS";
            return;
        }
        self.first_line.get_or_insert(line);
    }

    /// The last of the `lines` is Go's own about the package, unless that is missing.
    pub fn into_run(mut self, name: &str, ending: Ending, lines: &[Line]) -> Run {
        if ending == Ending::Passed {
            self.results
                .retain(|test| test.outcome != TestOutcome::Failed);
        }
        let mut reading = self.read_tests(name, lines);
        let status = match ending {
            Ending::NoTestFiles => None,
            Ending::NoTestsRan => Some(SuiteStatus::Skipped),
            Ending::Passed if reading.passed == Some(0) && reading.skipped > 0 => {
                Some(SuiteStatus::Skipped)
            }
            Ending::Passed => Some(SuiteStatus::Passed),
            Ending::Failed => Some(self.explain_failure(name, lines, &mut reading)),
            Ending::Unbuilt => {
                reading.broken = true;
                reading.cutoff = Some(Cutoff::Build);
                Some(SuiteStatus::Unloaded)
            }
            Ending::Missing => {
                reading.cutoff = Some(Cutoff::BrokeOff);
                None
            }
        };
        let ran_tests = matches!(status, Some(SuiteStatus::Passed | SuiteStatus::Failed));
        if ran_tests && !self.is_verbose {
            reading.passed = None;
        }
        if let Some(status) = status {
            reading.suites = vec![outcomes::suite(name, status, reading.passed)];
        }
        let start = self.first_line.unwrap_or(lines.len() - 1);
        Run::new("go", &lines[start..], reading)
    }

    fn read_tests(&self, package: &str, lines: &[Line]) -> Reading {
        let mut reading = Reading::default();
        let mut traced_until = 0;
        for test in &self.results {
            let name = format!("{package}::{}", test.name);
            match test.outcome {
                TestOutcome::Passed => reading.passing.push(name),
                TestOutcome::Skipped => reading.skipping.push(name),
                TestOutcome::Failed => {
                    // The output of parallel tests is mingled, and no line is quoted twice.
                    let start = test.first_line.max(traced_until).min(test.result_line);
                    traced_until = self.end_of_trace(test, lines);
                    reading
                        .failing
                        .push(failed(&name, &lines[start..traced_until]));
                }
            }
        }
        reading.failed = reading.failing.len() as u32;
        reading.passed = Some(reading.passing.len() as u32);
        reading.skipped = reading.skipping.len() as u32;
        reading
    }

    fn end_of_trace(&self, test: &Test, lines: &[Line]) -> usize {
        let below = lines[test.result_line + 1..].iter();
        let end = test.result_line + 1 + below.take_while(|it| it.text.starts_with(' ')).count();
        if self.panic_line == Some(end) {
            return lines.len() - 1;
        }
        end
    }

    /// Says in the reading how a package came to fail, and gives its status.
    fn explain_failure(&self, name: &str, lines: &[Line], reading: &mut Reading) -> SuiteStatus {
        let output = &lines[self.first_line.unwrap_or(0)..];
        if self.has_concluded && !self.is_in_a_test() {
            // `TestMain` can fail a package whose tests all pass.
            reading.failed = reading.failed.max(1);
            return SuiteStatus::Failed;
        }
        // A test that panics takes the binary with it.
        if reading.failed > 0 && self.panic_line.is_some() {
            reading.cutoff = Some(Cutoff::FailFast);
            return SuiteStatus::Failed;
        }
        let has_timed_out = output
            .iter()
            .any(|it| it.text.starts_with("panic: test timed out"));
        if self.is_verbose || reading.failed > 0 || has_timed_out {
            reading.cutoff = Some(Cutoff::BrokeOff);
            return SuiteStatus::Failed;
        }
        reading.failed = 1;
        reading.failing.push(failed(name, output));
        reading.broken = true;
        reading.cutoff = Some(Cutoff::Collection);
        SuiteStatus::Unloaded
    }
}

/// Subtests are indented. What a test printed without ending its line comes before its result.
fn test_result(text: &str) -> Option<(&str, TestOutcome)> {
    let result = &text[text.rfind("--- ")?..];
    let (rest, outcome) = RESULTS
        .iter()
        .find_map(|&(word, outcome)| Some((result.strip_prefix(word)?, outcome)))?;
    let (name, _time) = rest.split_once(" (")?;
    (!name.contains('/') && !text.starts_with(' ')).then_some((name, outcome))
}

fn failed(name: &str, trace: &[Line]) -> FailedTest {
    let texts = || trace.iter().map(|line| line.text.trim_start());
    let panic = texts().find(|text| text.starts_with("panic: "));
    // Testify leaves the first line empty, and labels the message further down.
    let labelled = texts().find_map(|text| text.strip_prefix("Error: "));
    let logged = texts().find_map(|text| {
        let (place, message) = text.split_once(": ")?;
        place.contains(".go:").then_some(message)
    });
    let message = panic.or(labelled).or(logged).unwrap_or_default();
    failure::new(name, message, lines::verbatim(trace))
}
