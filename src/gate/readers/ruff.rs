//! Ruff. Its output has no mark of its own, so it is tried after the other linters.

use super::diagnostics;
use crate::domain::Reading;

pub fn read(output: &str) -> Option<Reading> {
    let errors = diagnostics::stated_count(output)?;
    Some(diagnostics::reading("ruff", errors, output))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::readers::samples::check_linter;

    #[test]
    fn real_output_is_read() {
        check_linter("ruff", "ruff");
        check_linter("ruff-concise", "ruff");
    }

    #[test]
    fn errors_that_it_fixed_are_not_counted() {
        let reading = read("Found 3 errors (2 fixed, 1 remaining).").unwrap();

        assert_eq!(reading.failed, 1);
    }
}
