//! `cargo test`, and the compiler's errors when there is nothing to run.

use super::pattern::Pattern;
use super::{MAX_NAMED_FAILURES, counts, nextest};
use crate::domain::{FailedTest, Reading};

/// There is one for each test binary, and one for the doc tests.
static SUMMARY: Pattern = Pattern::new(r"^test result: (.*)");

// A doc test's line number moves with every edit, so it is no part of the name.
static FAILED: Pattern = Pattern::new(r"^test (.+?)(?: \(line \d+\))? \.\.\. FAILED$");
static PASSED: Pattern = Pattern::new(r"^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. ok$");

/// A test's thread has the test's name. The message takes in both sides of an `assert_eq!`.
static PANIC: Pattern =
    Pattern::new(r"^ *thread '(.+?)'.* panicked at .*\n(.*(?:\n +(?:left|right): .*)*)");

static COMPILER_ERROR: Pattern = Pattern::new(r"^error(?:\[\w+\])?: (.*)\n +--> (.*)");

pub fn read(output: &str) -> Option<Reading> {
    // Nextest quotes these same lines for each test that fails.
    if !output.contains("test result: ") || nextest::has_run(output) {
        return None;
    }
    let counts = counts::of_summaries(&SUMMARY, output)?;
    Some(Reading {
        failing: failures(output),
        passing: PASSED.names(output),
        ..counts
    })
}

pub fn read_build_failure(output: &str) -> Option<Reading> {
    if !output.contains("error: could not compile `") {
        return None;
    }
    Some(Reading {
        passed: Some(0),
        broken: true,
        failing: COMPILER_ERROR.failures_by_place(output),
        ..Reading::default()
    })
}

/// Whether cargo began a set of tests and did not finish it, as when the code under test exits.
pub fn broke_off(output: &str) -> bool {
    if !output.contains("Running ") {
        return false;
    }
    let begun = output.lines().filter(|line| begins_tests(line)).count();
    let finished = output.matches("test result: ").count();
    begun > finished
}

fn begins_tests(line: &str) -> bool {
    line.starts_with("running ") && (line.ends_with(" tests") || line.ends_with(" test"))
}

fn failures(output: &str) -> Vec<FailedTest> {
    let panics = PANIC.failures(output);
    let mut failures = FAILED.failures(output);
    // With `-q`, a failure is named only where it panics.
    if failures.is_empty() && output.contains("result: FAILED") {
        return panics;
    }
    for failure in failures.iter_mut().take(MAX_NAMED_FAILURES) {
        if let Some(panic) = panics.iter().find(|panic| panic.name == failure.name) {
            failure.message = panic.message.clone();
        }
    }
    failures
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::readers::samples::{self, PassCounts, check_test_runner};

    #[test]
    fn real_output_is_read() {
        check_test_runner("cargo", PassCounts::Stated);
    }

    #[test]
    fn a_run_that_stops_at_the_first_red_binary_counts_only_that_one() {
        let reading = samples::reading("cargo-failfast", "red");

        assert!(!reading.broken);
        assert_eq!(reading.failed, 1);
        assert_eq!(reading.passed, Some(1));
    }

    #[test]
    fn tests_that_begin_and_have_no_result_broke_off() {
        assert!(broke_off("Running unittests src/lib.rs\nrunning 3 tests\n"));
        assert!(!broke_off(&samples::output("cargo", "green")));
    }
}
