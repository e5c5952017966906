//! `go test`. It states no counts, and without `-v` it names only the tests that fail.

use super::pattern::Pattern;
use crate::domain::Reading;

const SIGNS_OF_A_RUN: &[&str] = &["ok  ", "FAIL ", "[no test files]"];

/// What follows a package's name: a time, `(cached)`, or a remark such as `[build failed]`.
static PACKAGE_RESULT: Pattern =
    Pattern::new(r"^(?:ok|FAIL|\?) {2,}\S+ +((?:[\d.]+s|\(cached\)|\[).*)");

// Subtests are indented, and so are not counted beside the test that holds them.
static FAILED: Pattern = Pattern::new(r"^--- FAIL: (\S+) .*(?:\n {4}(\S+: .*))?");
static PASSED: Pattern = Pattern::new(r"^--- PASS: (\S+)");

pub fn read(output: &str) -> Option<Reading> {
    if !SIGNS_OF_A_RUN.iter().any(|sign| output.contains(sign)) {
        return None;
    }
    let results = PACKAGE_RESULT.names(output);
    if results.is_empty() {
        return None;
    }
    let failing = FAILED.failures(output);
    let passing = PASSED.names(output);
    let is_verbose = output.contains("=== RUN");
    let has_no_tests = results.iter().all(|result| result.contains("[no test"));
    let names_every_pass = is_verbose || has_no_tests;
    Some(Reading {
        failed: failing.len() as u32,
        passed: names_every_pass.then_some(passing.len() as u32),
        skipped: output.matches("--- SKIP: ").count() as u32,
        broken: results.iter().any(|result| result.ends_with(" failed]")),
        failing,
        passing,
        ..Reading::default()
    })
}

#[cfg(test)]
mod tests {
    use crate::gate::readers::samples::{PassCounts, check_test_runner};

    #[test]
    fn verbose_output_is_read() {
        check_test_runner("go-v", PassCounts::Stated);
    }

    #[test]
    fn quiet_output_is_read_without_its_passes() {
        check_test_runner("go", PassCounts::Missing);
    }
}
