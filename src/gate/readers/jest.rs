//! Jest. It names the tests that pass with `--verbose`, or when there is one file.

use super::counts;
use super::pattern::Pattern;
use crate::domain::Reading;

/// `Tests:       2 failed, 1 skipped, 2 passed, 5 total`
static SUMMARY: Pattern = Pattern::new(r"^Tests: +(.*total)$");

/// The heading of a failure, and its message with what was expected and received.
static FAILED: Pattern = Pattern::new(r"^  ● (.+)\n\n +(.*(?:\n\n +Expected.*\n +Received.*)?)");

static PASSED: Pattern = Pattern::new(r"^ +✓ (.+?)(?: \(\d+ m?s\))?$");

pub fn read(output: &str) -> Option<Reading> {
    if !output.contains("Test Suites:") {
        return None;
    }
    let counts = counts::of_summaries(&SUMMARY, output)?;
    Some(Reading {
        broken: output.contains("● Test suite failed to run"),
        failing: FAILED.failures(output),
        passing: PASSED.names(output),
        ..counts
    })
}

#[cfg(test)]
mod tests {
    use crate::gate::readers::samples::{PassCounts, check_test_runner};

    #[test]
    fn real_output_is_read() {
        check_test_runner("jest", PassCounts::Stated);
        check_test_runner("jest-verbose", PassCounts::Stated);
    }
}
