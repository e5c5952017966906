//! Reads counts and test names from the output of test runners, linters and type checkers.
//!
//! Each tool has a file here, and a row in one of the two tables. A reader answers only when it
//! finds its tool's own summary, so other output stays uncounted. Most first look for a word that
//! their tool always prints, which spares compiling their patterns.

mod ava;
mod cargo;
mod counts;
mod diagnostics;
mod go;
mod jest;
mod js;
mod mocha;
mod mypy;
mod nextest;
mod node;
mod pattern;
mod pytest;
mod ruff;
#[cfg(test)]
mod samples;
mod tap;
mod tsc;
mod unittest;
mod vitest;

use std::collections::HashSet;

pub use cargo::broke_off;

use self::pattern::Pattern;
use crate::domain::Reading;

/// One script may run several of these, and then their counts add up.
const TEST_RUNNERS: &[OutputReader] = &[
    nextest::read,
    cargo::read,
    pytest::read,
    unittest::read,
    jest::read,
    vitest::read,
    mocha::read,
    ava::read,
    node::read,
    tap::read,
    go::read,
];

/// These count only where no tests ran, and the first that answers is believed.
const LINTERS: &[OutputReader] = &[tsc::read, mypy::read, ruff::read];

type OutputReader = fn(output: &str) -> Option<Reading>;

/// Every verdict is stored, and a broken import can fail many thousands of tests.
const MAX_NAMED_FAILURES: usize = 500;

/// How any command can give its own count.
static STATED_FAILURES: Pattern = Pattern::new(r"\b(?:SPINLOOP|TYPED_LOOP)_FAILS=(\d+)");

/// Reads output from which colours have been removed.
pub fn read(output: &str) -> Option<Reading> {
    // Every summary holds a number.
    if !output.contains(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    if let Some(reading) = read_stated_count(output) {
        return Some(reading);
    }
    // Whatever ran before the build failed says nothing about the code as a whole.
    if let Some(reading) = cargo::read_build_failure(output) {
        return Some(reading);
    }
    let tests = counts::sum(TEST_RUNNERS.iter().filter_map(|read| read(output)));
    let mut reading = tests.or_else(|| LINTERS.iter().find_map(|read| read(output)))?;
    tidy_names(&mut reading);
    Some(reading)
}

pub fn read_stated_count(output: &str) -> Option<Reading> {
    if !output.contains("_FAILS=") {
        return None;
    }
    let last = STATED_FAILURES.matches(output).last()?;
    Some(Reading {
        failed: counts::parse(&last[1]),
        ..Reading::default()
    })
}

fn tidy_names(reading: &mut Reading) {
    // Many runners name a failure twice: as it happens, and in their summary.
    let mut named = HashSet::new();
    reading
        .failing
        .retain(|test| named.insert(test.name.clone()));
    reading.failing.truncate(MAX_NAMED_FAILURES);

    // A list that lacks some passing tests would make those look lost.
    if reading.passed != Some(reading.passing.len() as u32) {
        reading.passing.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_stated_count_wins_over_any_summary() {
        let reading = read("1 failed in 0.1s\nTYPED_LOOP_FAILS=9\nSPINLOOP_FAILS=4").unwrap();

        assert_eq!(reading.failed, 4);
    }

    #[test]
    fn output_that_only_resembles_a_summary_is_not_counted() {
        assert_eq!(read("3 files copied in 2s\nerror: 1 thing"), None);
    }

    #[test]
    fn the_counts_of_two_runners_add_up() {
        let output = samples::output("pytest", "red") + &samples::output("jest", "green");

        let reading = read(&output).unwrap();

        assert_eq!(reading.failed, 2);
        assert_eq!(reading.passed, Some(6));
    }
}
