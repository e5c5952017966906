//! Counting, for numbers that the code under test may have printed. No sum can overflow.

use super::pattern::Pattern;
use crate::domain::{Cutoff, Reading};

/// Stands for a number that is too large to be true, and leaves room to add to it.
const ABSURDLY_MANY: u32 = u32::MAX / 4;

static COUNT_AND_WORD: Pattern = Pattern::new(r"(\d+) (\w+)");

pub fn parse(digits: &str) -> u32 {
    digits.parse().unwrap_or(ABSURDLY_MANY)
}

/// `None` when there is nothing to add up.
pub fn sum(readings: impl Iterator<Item = Reading>) -> Option<Reading> {
    readings.reduce(add)
}

/// The counts in a text like `2 failed, 3 passed`.
pub fn of_summary(summary: &str) -> Reading {
    let mut failed: u32 = 0;
    let mut passed: u32 = 0;
    let mut skipped: u32 = 0;
    let mut filtered: u32 = 0;
    for found in COUNT_AND_WORD.matches(summary) {
        let total = match &found[2] {
            // The last two begin nextest's "timed out" and "exec failed".
            "failed" | "error" | "errors" | "timed" | "exec" => &mut failed,
            "passed" | "xpassed" => &mut passed,
            // A test that is expected to fail proves as little as one that does not run.
            "skipped" | "ignored" | "xfailed" | "todo" => &mut skipped,
            "deselected" | "filtered" => &mut filtered,
            _ => continue,
        };
        *total = total.saturating_add(parse(&found[1]));
    }
    Reading {
        failed,
        passed: Some(passed),
        skipped,
        filtered,
        ..Reading::default()
    }
}

fn add(mut sum: Reading, other: Reading) -> Reading {
    sum.failed = sum.failed.saturating_add(other.failed);
    sum.skipped = sum.skipped.saturating_add(other.skipped);
    sum.filtered = sum.filtered.saturating_add(other.filtered);
    if let Some(passed) = other.passed {
        sum.passed = Some(sum.passed.unwrap_or(0).saturating_add(passed));
    }
    sum.broken |= other.broken;
    if gravity(other.cutoff) > gravity(sum.cutoff) {
        sum.cutoff = other.cutoff;
    }
    sum.runner = both_runners(sum.runner, other.runner);
    sum.failing.extend(other.failing);
    sum.passing.extend(other.passing);
    sum.skipping.extend(other.skipping);
    sum.suites.extend(other.suites);
    sum
}

/// A file that does not load weighs least, because the person can excuse it.
fn gravity(cutoff: Option<Cutoff>) -> u8 {
    match cutoff {
        None => 0,
        Some(Cutoff::Collection) => 1,
        Some(Cutoff::FailFast) => 2,
        Some(Cutoff::BrokeOff) => 3,
        Some(Cutoff::Build) => 4,
    }
}

fn both_runners(known: Option<String>, other: Option<String>) -> Option<String> {
    match (known, other) {
        (Some(known), Some(other)) if !known.split(" and ").any(|runner| runner == other) => {
            Some(format!("{known} and {other}"))
        }
        (known, other) => known.or(other),
    }
}
