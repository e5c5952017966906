//! mypy.

use super::diagnostics;
use crate::domain::Tally;

pub fn read(output: &str) -> Option<Tally> {
    if !output.contains(": error: ") {
        return None;
    }
    let errors = diagnostics::stated_count(output)?;
    Some(diagnostics::tally("mypy", errors, output))
}

#[cfg(test)]
mod tests {
    use crate::gate::readers::samples::check_linter;

    #[test]
    fn real_output_is_read() {
        check_linter("mypy", "mypy");
    }
}
