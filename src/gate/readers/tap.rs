//! The Test Anything Protocol, as bats and Perl's tests print it.

use super::pattern::Pattern;
use crate::domain::Reading;

/// `1..5`
static PLAN: Pattern = Pattern::new(r"^1\.\.\d+");

// A `#` in a result begins a directive, so such a line is neither a pass nor a failure.
static FAILED: Pattern = Pattern::new(r"^not ok (?:\d+ )?(?:- )?([^#\n]*)$(?:\n# (.*))?");
static PASSED: Pattern = Pattern::new(r"^ok (?:\d+ ?)?(?:- )?([^#\n]*)$");
static SKIPPED: Pattern = Pattern::new(r"^(?:not )?ok .*# (?:SKIP|skip|TODO)");

pub fn read(output: &str) -> Option<Reading> {
    // Node speaks TAP too, and its own reader has counted that.
    let is_node = output.contains("# duration_ms");
    if !output.contains("1..") || is_node || !PLAN.is_in(output) {
        return None;
    }
    let failing = FAILED.failures(output);
    let passing = PASSED.names(output);
    Some(Reading {
        failed: failing.len() as u32,
        passed: Some(passing.len() as u32),
        skipped: SKIPPED.matches(output).count() as u32,
        failing,
        passing,
        ..Reading::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const RESULTS: &str = "ok 1 - adds\nnot ok 2 - divides\n# by zero\nok 3 - rounds # SKIP\n";

    #[test]
    fn results_are_read_with_their_names() {
        let reading = read(&format!("1..3\n{RESULTS}")).unwrap();

        assert_eq!(reading.passing, ["adds"]);
        assert_eq!(reading.failing[0].name, "divides");
        assert_eq!(reading.failing[0].message, "by zero");
        assert_eq!(reading.skipped, 1);
    }

    #[test]
    fn results_without_a_plan_are_not_counted() {
        assert_eq!(read(RESULTS), None);
    }
}
