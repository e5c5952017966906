//! What linters and type checkers print alike.
//!
//! One script may run several of them, so whichever is recognised, the errors of all are read.

use super::lines::{self, Line};
use super::pattern::{Pattern, group};
use super::{counts, failure};
use crate::domain::{Cutoff, FailedTest, Reading};

/// `calc.py:3: error: ...`, `calc.py:3:1: F401 ...` or `calc.ts(3,1): error TS2322: ...`.
static ON_ONE_LINE: Pattern = Pattern::new(concat!(
    r"^(\S+?[:(]\d+(?:[:,]\d+)*\)?)(?::| -) ",
    r"(?:error:? (.*)|((?:[A-Z]\w|[a-z]+-[a-z-]+:? ).*))",
));

static SUMMARY: Pattern =
    Pattern::new(r"^Found (\d+) errors?(?: \(\d+ fixed, (\d+) remaining\))?(?:\.| in )");

/// The sum of the lines like `Found 2 errors.`, without the errors that were fixed on the way.
pub fn stated_count(output: &str) -> Option<u32> {
    if !output.contains("Found ") {
        return None;
    }
    let counts = SUMMARY.matches(output).map(|found| match found.get(2) {
        Some(remaining) => counts::parse(remaining.as_str()),
        None => counts::parse(&found[1]),
    });
    counts.reduce(u32::saturating_add)
}

/// The reading of a `linter` that found this many `errors`.
pub fn reading(linter: &str, errors: u32, output: &str) -> Reading {
    // After a syntax error mypy stops, so its count of one says nothing.
    let broken = output.contains("errors prevented further");
    Reading {
        failed: errors,
        broken,
        cutoff: broken.then_some(Cutoff::Build),
        linter: Some(linter.to_owned()),
        failing: named_errors(output),
        ..Reading::default()
    }
}

fn named_errors(output: &str) -> Vec<FailedTest> {
    let lines = lines::split(output);
    // An excerpt of the code is indented, or begins with the number of its line.
    let is_heading = |text: &str| {
        let after_number = text.trim_start_matches(|it: char| it.is_ascii_digit());
        !after_number.is_empty() && !after_number.starts_with(' ')
    };
    let blocks = lines::blocks(&lines, is_heading);
    blocks.filter_map(named_error).collect()
}

fn named_error(block: &[Line]) -> Option<FailedTest> {
    let trace = lines::verbatim(block);
    if let Some(found) = ON_ONE_LINE.first_match(block[0].text) {
        let message = found.get(2).map_or(group(&found, 3), |it| it.as_str());
        return Some(failure::new(&found[1], message, trace));
    }
    // A message, and below it an arrow to its place.
    let place = block.get(1)?.text.trim_start().strip_prefix("--> ")?;
    Some(failure::new(place, block[0].text, trace))
}
