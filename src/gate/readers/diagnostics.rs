//! What linters and type checkers print alike.
//!
//! One script may run several of them, so whichever is recognised, the errors of all are read.

use super::counts;
use super::pattern::Pattern;
use crate::domain::Reading;

/// `calc.py:3: error: ...`, `calc.py:3:1: F401 ...` or `calc.ts(3,1): error TS2322: ...`.
static ON_ONE_LINE: Pattern = Pattern::new(concat!(
    r"^(\S+?[:(]\d+(?:[:,]\d+)?\)?)(?::| -) ",
    r"(?:error:? )?((?:TS\d+:|[A-Z]+\d+ |[A-Z]\w).*)",
));

/// A message, and below it an arrow to its place.
static WITH_ARROW: Pattern = Pattern::new(r"^(\S.*)\n +--> (.*)");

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
    let mut failing = ON_ONE_LINE.failures(output);
    failing.extend(WITH_ARROW.failures_by_place(output));
    Reading {
        failed: errors,
        // After a syntax error mypy stops, so its count of one says nothing.
        broken: output.contains("errors prevented further"),
        linter: Some(linter.to_owned()),
        failing,
        ..Reading::default()
    }
}
