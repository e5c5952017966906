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
    use crate::gate::readers::samples::check_linter;

    #[test]
    fn real_output_is_read() {
        check_linter("mypy", "mypy");
    }
}
