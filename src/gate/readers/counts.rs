//! Counting, for numbers that the code under test may have printed. No sum can overflow.

use super::pattern::Pattern;
use crate::domain::Reading;

/// Stands for a number that is too large to be true, and leaves room to add to it.
const ABSURDLY_MANY: u32 = u32::MAX / 4;

static COUNT_AND_WORD: Pattern = Pattern::new(r"(\d+) (\w+)");

pub fn parse(digits: &str) -> u32 {
    digits.parse().unwrap_or(ABSURDLY_MANY)
}

/// Adds up a runner's summaries, where the pattern's first group is like `2 failed, 3 passed`.
pub fn of_summaries(summary: &Pattern, output: &str) -> Option<Reading> {
    sum(summary.matches(output).map(|found| of_summary(&found[1])))
}

/// `None` when there is nothing to add up.
pub fn sum(readings: impl Iterator<Item = Reading>) -> Option<Reading> {
    readings.reduce(add)
}

fn of_summary(summary: &str) -> Reading {
    let mut failed: u32 = 0;
    let mut passed: u32 = 0;
    let mut skipped: u32 = 0;
    for found in COUNT_AND_WORD.matches(summary) {
        let total = match &found[2] {
            // The last is how nextest's "timed out" begins.
            "failed" | "error" | "errors" | "timed" => &mut failed,
            "passed" | "xpassed" => &mut passed,
            // A test that is expected to fail proves as little as one that does not run.
            "skipped" | "ignored" | "xfailed" | "todo" => &mut skipped,
            _ => continue,
        };
        *total = total.saturating_add(parse(&found[1]));
    }
    Reading {
        failed,
        passed: Some(passed),
        skipped,
        ..Reading::default()
    }
}

fn add(mut sum: Reading, other: Reading) -> Reading {
    sum.failed = sum.failed.saturating_add(other.failed);
    sum.skipped = sum.skipped.saturating_add(other.skipped);
    if let Some(passed) = other.passed {
        sum.passed = Some(sum.passed.unwrap_or(0).saturating_add(passed));
    }
    sum.broken |= other.broken;
    sum.failing.extend(other.failing);
    sum.passing.extend(other.passing);
    sum
}
