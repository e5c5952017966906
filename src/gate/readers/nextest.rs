//! `cargo nextest`. A build that fails is reported by cargo itself.

use super::counts;
use super::pattern::Pattern;
use crate::domain::Reading;

/// `Summary [ 0.01s] 4 tests run: 2 passed, 2 failed, 1 skipped`
static SUMMARY: Pattern = Pattern::new(r"^ +Summary \[.*\] [\d/]+ tests? run: (.*)");

// Before the name stand the time in brackets, and perhaps the progress in parentheses.
static FAILED: Pattern = Pattern::new(r"^ +(?:FAIL|TIMEOUT|SIG\w+) \[.*?\] (?:\(.*?\) )?(.+)");
static PASSED: Pattern = Pattern::new(r"^ +PASS \[.*?\] (?:\(.*?\) )?(.+)");

pub fn read(output: &str) -> Option<Reading> {
    if !has_run(output) {
        return None;
    }
    let counts = counts::of_summaries(&SUMMARY, output)?;
    Some(Reading {
        failing: FAILED.failures(output),
        passing: PASSED.names(output),
        ..counts
    })
}

pub fn has_run(output: &str) -> bool {
    output.contains("Summary [")
}

#[cfg(test)]
mod tests {
    use crate::gate::readers::samples::{PassCounts, check_test_runner};

    #[test]
    fn real_output_is_read() {
        check_test_runner("nextest", PassCounts::Stated);
    }
}
