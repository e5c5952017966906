//! Vitest. It names passing tests only in the files that fail, which says nothing about the
//! others, so those names are not read.

use super::counts;
use super::pattern::Pattern;
use crate::domain::Reading;

/// `Tests  2 failed | 2 passed | 1 skipped (5)`
static SUMMARY: Pattern = Pattern::new(r"^ +Tests  (.*)");

static FAILED: Pattern = Pattern::new(r"^ FAIL +(.+)\n(?:(\w.*))?");

pub fn read(output: &str) -> Option<Reading> {
    if !output.contains("Test Files") {
        return None;
    }
    let counts = counts::of_summaries(&SUMMARY, output)?;
    Some(Reading {
        broken: output.contains("⎯ Failed Suites "),
        failing: FAILED.failures(output),
        ..counts
    })
}

#[cfg(test)]
mod tests {
    use crate::gate::readers::samples::{PassCounts, check_test_runner};

    #[test]
    fn real_output_is_read() {
        check_test_runner("vitest", PassCounts::Stated);
    }
}
