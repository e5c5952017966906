//! Whether a command is sure to print a test runner's summary.
//!
//! Python code under test can end the whole process with status 0, and then only the missing
//! summary shows it.

use std::fs;
use std::path::Path;

use super::scripts;
use super::words::{base_name, simple_commands};

/// Whether the command, or its script, plainly runs a Python test runner with its output in view.
pub fn must_report(command: &str, workdir: &Path) -> bool {
    if runs_tests_in_view(command) {
        return true;
    }
    if !is_in_view(command) {
        return false;
    }
    for script in scripts(command, workdir) {
        if script.ends_with(".sh")
            && let Ok(text) = fs::read_to_string(workdir.join(script))
            && runs_tests_in_view(&text)
        {
            return true;
        }
    }
    false
}

fn runs_tests_in_view(shell_text: &str) -> bool {
    shell_text
        .lines()
        .filter(|line| is_in_view(line))
        .flat_map(simple_commands)
        .any(|words| is_python_test_runner(&words))
}

/// Whether a line surely runs, and its output surely reaches us.
fn is_in_view(line: &str) -> bool {
    let may_be_redirected = line.contains(['>', '|', '$', '`']);
    // An indented line is inside a condition, a loop or a function.
    let may_not_run = line.starts_with([' ', '\t']);
    !may_be_redirected && !may_not_run && !line.contains("--no-summary")
}

fn is_python_test_runner(words: &[String]) -> bool {
    let names: Vec<&str> = words.iter().map(|word| base_name(word)).collect();
    matches!(
        names[..],
        ["pytest", ..] | [_, "-m", "pytest" | "unittest", ..] | [_, "run", "pytest", ..]
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runner_must_report_unless_its_output_goes_elsewhere() {
        let workdir = Path::new("/no/such");

        assert!(must_report("ruff check && .venv/bin/pytest -q", workdir));
        assert!(!must_report("pytest -q > log.txt", workdir));
    }
}
