//! The Test Anything Protocol, as tape, tap, bats and Perl's tests print it.
//!
//! TAP has results, and does not say whether one is of a test or of an assertion. In tape's, a
//! test is a comment with the results under it. Elsewhere it is a subtest, or a result outside any.

mod nested;
pub(super) mod point;
mod tape;

use self::point::Point;
use super::pattern::Pattern;
use super::{counts, js};
use crate::domain::{Cutoff, FailedTest, Reading};

const RUNNER: &str = "tap";

const VERSION_MARK: &str = "TAP version ";

/// `1..5`
static PLAN: Pattern = Pattern::new(r"^1\.\.(\d+)(?: *#.*)?$");

/// Tape aligns its counts, which the other producers that have them do not.
static TAPE_SUMMARY: Pattern = Pattern::new(r"^1\.\.\d+\n# tests \d+\n# pass  \d+$");

/// What tape and tap report when the process exits in the middle of a test.
const UNFINISHED: [&str; 2] = ["test exited without ending", "test unfinished"];

pub fn read(output: &str) -> Option<Reading> {
    if !output.contains("1..") && !output.contains(VERSION_MARK) {
        return tape::read_crash(output);
    }
    // Not every stream begins with its version.
    let mut is_first = true;
    let streams = js::sections(output, |line| {
        std::mem::take(&mut is_first) || line.starts_with(VERSION_MARK)
    });
    counts::sum(streams.into_iter().filter_map(read_stream))
}

fn read_stream(stream: &str) -> Option<Reading> {
    // Node speaks TAP too, and its own reader has counted that.
    if stream.contains("\n# duration_ms ") {
        return None;
    }
    let has_version = stream.starts_with(VERSION_MARK);
    let plans = PLAN.matches(stream).map(|plan| counts::parse(&plan[1]));
    let planned = plans.reduce(u32::saturating_add);
    let points = point::all(stream);
    // A test of some other runner can print an `ok`, or a range, but hardly two of these three.
    let signs = [has_version, planned.is_some(), !points.is_empty()];
    if signs.into_iter().filter(|sign| *sign).count() < 2 {
        return tape::read_crash(stream);
    }

    let mut run = js::reading(RUNNER);
    // Tape plans last, so a crash leaves only its version and the name of its first test.
    let begins_as_tape = stream.lines().nth(1).is_some_and(tape::is_heading);
    let is_tape = TAPE_SUMMARY.is_in(stream) || (planned.is_none() && begins_as_tape);
    if is_tape {
        tape::read(&mut run, stream);
    } else {
        nested::read(&mut run, &points);
    }
    run.passed = Some(run.passing.len() as u32);
    run.skipped = run.skipping.len() as u32;
    run.cutoff = run.cutoff.or(cutoff(stream, planned, &points));
    Some(run)
}

fn cutoff(stream: &str, planned: Option<u32>, points: &[Point]) -> Option<Cutoff> {
    if stream.lines().any(|line| line.starts_with("Bail out!")) {
        return Some(Cutoff::FailFast);
    }
    let reported = points.iter().filter(|point| point.indent == 0).count();
    let falls_short = planned.is_none_or(|planned| reported < planned as usize);
    let is_unfinished = |point: &Point| {
        point.has_failed() && UNFINISHED.iter().any(|it| point.title.starts_with(it))
    };
    (falls_short || points.iter().any(is_unfinished)).then_some(Cutoff::BrokeOff)
}

/// A test fails with the first of its assertions that does.
fn failure(name: String, assertion: &Point, trace: &str) -> FailedTest {
    let error = format!("{}\n{}", assertion.title, assertion.error());
    js::failure(name, &error, trace)
}

#[cfg(test)]
mod tests;
