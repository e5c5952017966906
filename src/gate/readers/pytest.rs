//! pytest. It names the tests that pass only with `-v`.

use super::counts;
use super::pattern::Pattern;
use crate::domain::Reading;

/// `=== 2 failed, 2 passed in 0.03s ===`, where `-q` leaves the rules out.
static SUMMARY: Pattern = Pattern::new(concat!(
    r"^=* ?(",
    r"(?:\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed",
    r"|warnings?|errors?|rerun|subtests \w+)(?:, )?)+",
    r"|no tests ran",
    r"|\d+(?:/\d+)? tests? collected.*",
    r") in [\d.]+s",
));

/// `.F.Fs     [100%]`
static PROGRESS: Pattern = Pattern::new(r"^([.FEsxX]+) +\[ *\d+%\]$");

/// `FAILED test_calc.py::test_divides[a - b] - ZeroDivisionError`
static FAILED: Pattern = Pattern::new(r"^(?:FAILED|ERROR) (\S+\.py\S*?(?:\[.*?\])?)(?: - (.*))?$");

static PASSED: Pattern = Pattern::new(r"^(\S+::.+?) PASSED\b");

pub fn read(output: &str) -> Option<Reading> {
    let counts = counts::of_summaries(&SUMMARY, output).or_else(|| count_progress(output))?;
    Some(Reading {
        broken: output.contains(" during collection !"),
        failing: FAILED.failures(output),
        passing: PASSED.names(output),
        ..counts
    })
}

/// With `-qq` there is no summary, and only the mark for each test tells.
fn count_progress(output: &str) -> Option<Reading> {
    if !output.contains("[100%]") {
        return None;
    }
    let marks = PROGRESS.names(output).concat();
    if marks.is_empty() {
        return None;
    }
    Some(Reading {
        failed: marks.matches(['F', 'E']).count() as u32,
        passed: Some(marks.matches(['.', 'X']).count() as u32),
        skipped: marks.matches(['s', 'x']).count() as u32,
        ..Reading::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gate::readers::samples::{PassCounts, check_test_runner};

    #[test]
    fn real_output_is_read() {
        for variant in ["pytest", "pytest-q", "pytest-v"] {
            check_test_runner(variant, PassCounts::Stated);
        }
    }

    #[test]
    fn marks_are_counted_only_when_the_run_reached_its_end() {
        assert_eq!(read(".F.Fs   [100%]").unwrap().failed, 2);
        assert_eq!(read(".F.Fs   [ 50%]"), None);
    }
}
