//! TypeScript's compiler. It prints a summary only with `--pretty`.

use super::diagnostics;
use crate::domain::Reading;

pub fn read(output: &str) -> Option<Reading> {
    if !output.contains("error TS") {
        return None;
    }
    let errors = diagnostics::stated_count(output).or_else(|| count_errors(output))?;
    Some(diagnostics::reading("tsc", errors, output))
}

/// Only errors with a place count. One without is about the project's settings.
fn count_errors(output: &str) -> Option<u32> {
    match output.matches("): error TS").count() {
        0 => None,
        errors => Some(errors as u32),
    }
}

#[cfg(test)]
mod tests {
    use crate::gate::readers::samples::check_linter;

    #[test]
    fn real_output_is_read() {
        check_linter("tsc", "tsc");
        check_linter("tsc-pretty", "tsc");
    }
}
