//! Reads counts and test names from the output of test runners, linters and type checkers.
//!
//! Each tool has a file here, and a row in one of the tables. A reader answers only when it
//! finds its tool's own summary, so other output stays uncounted. Most first look for a word that
//! their tool always prints, which spares compiling their patterns.

mod ava;
mod cargo;
mod counts;
mod diagnostics;
mod failure;
mod go;
mod jest;
mod js;
mod lines;
mod mocha;
mod mypy;
mod nextest;
mod node;
mod outcomes;
mod pattern;
mod pytest;
mod ruff;
mod run;
#[cfg(test)]
mod samples;
mod tap;
#[cfg(test)]
mod tests;
mod total;
mod tsc;
mod unittest;
mod vitest;

use self::pattern::Pattern;
use self::run::Run;
use crate::domain::Reading;

/// These tell where each of their [runs](run) begins and ends. One script may run several
/// runners, of this table and the next, and then their counts add up.
const FRAMED_RUNNERS: &[fn(output: &str) -> Vec<Run>] = &[
    nextest::runs,
    cargo::runs,
    pytest::runs,
    unittest::runs,
    go::runs,
    go::json_runs,
];

/// These read the output that lies outside of those runs.
const TEST_RUNNERS: &[OutputReader] = &[
    cargo::read_build_failure,
    jest::read,
    vitest::read,
    mocha::read,
    ava::read,
    node::read,
    tap::read,
];

/// These count only where no tests ran, and the first that answers is believed.
const LINTERS: &[OutputReader] = &[tsc::read, mypy::read, ruff::read];

type OutputReader = fn(output: &str) -> Option<Reading>;

/// How any command can give its own count.
static STATED_FAILURES: Pattern = Pattern::new(r"\b(?:SPINLOOP|TYPED_LOOP)_FAILS=(\d+)");

/// Reads output that has been made [plain](crate::domain::text::plain).
pub fn read(output: &str) -> Option<Reading> {
    read_stated_count(output).or_else(|| read_summaries(output))
}

/// What the runners and linters themselves say, whatever count the command states.
pub fn read_summaries(output: &str) -> Option<Reading> {
    let mut readings = read_tests(output);
    if readings.is_empty() {
        readings.extend(LINTERS.iter().find_map(|read| read(output)));
    }
    total::of(readings)
}

/// The count that the command itself states, with a `SPINLOOP_FAILS` line.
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

fn read_tests(output: &str) -> Vec<Reading> {
    let runs = FRAMED_RUNNERS.iter().flat_map(|find| find(output));
    let runs = run::outermost(runs.collect());
    let rest = run::unclaimed(output, &runs);
    let (bare, framed): (Vec<Run>, Vec<Run>) = runs.into_iter().partition(|run| run.is_bare);

    let mut readings: Vec<Reading> = framed.into_iter().map(|run| run.reading).collect();
    readings.extend(TEST_RUNNERS.iter().filter_map(|read| read(&rest)));
    // Beside a runner that surely ran, a bare summary is something that its tests printed.
    if readings.is_empty() {
        readings.extend(bare.into_iter().map(|run| run.reading));
    }
    readings
}
