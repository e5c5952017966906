//! `node --test`, through either of its reporters: `spec` and `tap`.

use super::counts;
use super::pattern::Pattern;
use crate::domain::Reading;

/// `ℹ fail 2`, or `# fail 2`.
static STATED_COUNT: Pattern = Pattern::new(r"^[ℹ#] (\w+) (\d+)$");

static SPEC_FAILED: Pattern = Pattern::new(r"^ *✖ (.+) \([\d.]+ms\)\n(?: +(.*))?");
static SPEC_PASSED: Pattern = Pattern::new(r"^ *✔ (.+) \([\d.]+ms\)$");
static TAP_FAILED: Pattern = Pattern::new(r"^ *not ok \d+ - (.+)");
static TAP_PASSED: Pattern = Pattern::new(r"^ *ok \d+ - ([^#\n]+)$");

pub fn read(output: &str) -> Option<Reading> {
    if !output.contains("duration_ms") {
        return None;
    }
    let stated_or_0 = |label| stated(label, output).unwrap_or(0);
    let failed = stated("fail", output)?.saturating_add(stated_or_0("cancelled"));
    let passed = stated("pass", output)?;
    let failing = [SPEC_FAILED.failures(output), TAP_FAILED.failures(output)].concat();
    Some(Reading {
        failed,
        passed: Some(passed),
        skipped: stated_or_0("skipped").saturating_add(stated_or_0("todo")),
        broken: failing.iter().any(|test| is_source_file(&test.name)),
        failing,
        passing: [SPEC_PASSED.names(output), TAP_PASSED.names(output)].concat(),
        ..Reading::default()
    })
}

fn stated(label: &str, output: &str) -> Option<u32> {
    STATED_COUNT
        .matches(output)
        .filter(|found| found[1] == *label)
        .map(|found| counts::parse(&found[2]))
        .reduce(u32::saturating_add)
}

/// A file that cannot be loaded fails as one test, whose name is its path.
fn is_source_file(name: &str) -> bool {
    name.starts_with('/') && (name.ends_with("js") || name.ends_with("ts"))
}

#[cfg(test)]
mod tests {
    use crate::gate::readers::samples::{PassCounts, check_test_runner};

    #[test]
    fn real_output_of_both_reporters_is_read() {
        check_test_runner("node", PassCounts::Stated);
        check_test_runner("node-tap", PassCounts::Stated);
    }
}
