//! Ruff. Its output has no mark of its own, so it is tried after the other linters.

use super::diagnostics;
use super::pattern::Pattern;
use crate::domain::Reading;

/// An error's place in one of its formats, a row of `--statistics`, or its account of fixes.
static SIGN_OF_RUFF: Pattern = Pattern::new(concat!(
    r"^ +--> .+:\d+:\d+$|^\S+:\d+:\d+: \S|^ +\d+:\d+ +\S|^ *\d+ +[A-Z]+\d+ ",
    r"|^Found .* remaining\)\.$|^\[\*\] \d+ fixable",
));

pub fn read(output: &str) -> Option<Reading> {
    let errors = diagnostics::stated_count(output)?;
    // Any program can say that it found errors.
    if !SIGN_OF_RUFF.is_in(output) {
        return None;
    }
    Some(diagnostics::reading("ruff", errors, output))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::readers::samples::{self, check_linter};

    #[test]
    fn real_output_is_read() {
        check_linter("ruff", "ruff");
        check_linter("ruff-concise", "ruff");
    }

    #[test]
    fn a_count_with_no_error_beside_it_is_not_ruffs() {
        assert_eq!(read("checking the form\nFound 2 errors.\nall good\n"), None);
    }

    #[test]
    fn an_error_has_its_place_its_message_and_its_excerpt() {
        let error = &samples::reading("ruff", "red").failing[1];

        assert_eq!(error.name, "calc.py:5:16");
        assert_eq!(error.message, "F821 Undefined name `c`");
        assert!(error.trace.contains("return a + c"));
    }

    #[test]
    fn a_syntax_error_is_named() {
        let reading = samples::reading("ruff-concise", "unparsed");

        assert_eq!(reading.failing.len(), reading.failed as usize);
    }

    #[test]
    fn errors_that_it_fixed_are_not_counted() {
        let reading = read("Found 3 errors (2 fixed, 1 remaining).").unwrap();

        assert_eq!(reading.failed, 1);
    }
}
