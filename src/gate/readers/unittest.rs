//! Python's `unittest`. It names the tests that pass only with `-v`.

use super::counts;
use super::pattern::Pattern;
use crate::domain::Reading;

/// `Ran 5 tests in 0.001s`, and below it `FAILED (failures=1, errors=1, skipped=1)`.
static SUMMARY: Pattern = Pattern::new(r"^Ran (\d+) tests? in .*\n+((?:OK|FAILED|NO TESTS RAN).*)");

static STATED_COUNT: Pattern = Pattern::new(r"[(,] ?([a-z ]+)=(\d+)");

/// The heading of a failure, and the exception that ends its traceback.
static FAILED: Pattern = Pattern::new(r"^(?:FAIL|ERROR): (\S+ \(.*)\n(?:(?:[- T].*)\n)*(\w.*)?");

static PASSED: Pattern = Pattern::new(r"^(\S+ \(\S+\)) \.\.\. ok$");

pub fn read(output: &str) -> Option<Reading> {
    if !output.contains("Ran ") {
        return None;
    }
    let summaries = SUMMARY.matches(output);
    let counts = counts::sum(summaries.map(|found| count(counts::parse(&found[1]), &found[2])))?;
    Some(Reading {
        // A module that cannot be imported runs as one failing test of this class.
        broken: output.contains("unittest.loader._FailedTest"),
        failing: FAILED.failures(output),
        passing: PASSED.names(output),
        ..counts
    })
}

/// The passes are not stated: they are the tests that ran, and of which nothing else is said.
fn count(ran: u32, conclusion: &str) -> Reading {
    let stated = |label: &str| {
        let mut counts = STATED_COUNT.matches(conclusion);
        let found = counts.find(|found| found[1] == *label);
        found.map_or(0, |found| counts::parse(&found[2]))
    };
    let failed = stated("failures")
        .saturating_add(stated("errors"))
        .saturating_add(stated("unexpected successes"));
    let skipped = stated("skipped").saturating_add(stated("expected failures"));
    Reading {
        failed,
        passed: Some(ran.saturating_sub(failed).saturating_sub(skipped)),
        skipped,
        ..Reading::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::readers::samples::{PassCounts, check_test_runner};

    #[test]
    fn real_output_is_read() {
        check_test_runner("unittest", PassCounts::Stated);
        check_test_runner("unittest-v", PassCounts::Stated);
    }

    #[test]
    fn an_expected_failure_counts_as_skipped() {
        let reading = read("Ran 3 tests in 0.1s\n\nOK (expected failures=1)").unwrap();

        assert_eq!(reading.failed, 0);
        assert_eq!(reading.skipped, 1);
    }
}
