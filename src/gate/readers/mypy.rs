//! mypy.

use super::diagnostics;
use crate::domain::Reading;

pub fn read(output: &str) -> Option<Reading> {
    if !output.contains(": error: ") {
        return None;
    }
    let errors = diagnostics::stated_count(output)?;
    Some(diagnostics::reading("mypy", errors, output))
}

#[cfg(test)]
mod tests {
    use crate::domain::Cutoff;
    use crate::gate::readers::samples::{self, check_linter};

    #[test]
    fn real_output_is_read() {
        check_linter("mypy", "mypy");
    }

    #[test]
    fn every_error_is_named_and_no_note_is() {
        let reading = samples::reading("mypy", "notes");

        assert_eq!(samples::failing(&reading), ["calc.py:2", "calc.py:3"]);
        assert!(
            reading.failing[0]
                .message
                .starts_with("\"int\" has no attribute")
        );
    }

    #[test]
    fn a_syntax_error_leaves_the_code_unchecked() {
        let reading = samples::reading("mypy", "unparsed");

        assert!(reading.broken);
        assert_eq!(reading.cutoff, Some(Cutoff::Build));
    }
}
