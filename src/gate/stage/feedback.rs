//! What the model is shown of a red command's output.

use crate::domain::{Reading, text};

/// About 1,500 tokens. The model hears a verdict at every red step, and pays for each.
pub const MAX_FEEDBACK: usize = 6000;

/// Enough names to show where the trouble lies.
const MAX_NAMES: usize = 20;

/// How runners begin a line that reports a pass, or mere progress.
const ROUTINE_PREFIXES: &[&str] = &[
    "ok ",
    "✓ ",
    "✔ ",
    "PASS ",
    "--- PASS",
    "=== RUN",
    "Compiling ",
    "Downloaded ",
    "# Subtest",
];

/// The failures, without the page of passing lines around them.
pub fn failures_in(output: &str, reading: Option<&Reading>) -> String {
    let mut lines: Vec<&str> = output.lines().collect();
    // In the output of a program that we do not know, such a line could mean anything.
    if reading.is_some() {
        lines.retain(|line| !is_routine(line));
    }
    let joined = lines.join("\n");
    let failures = joined.trim();
    if failures.is_empty() {
        return "(no output)".to_owned();
    }

    let clipped = text::clip(failures, MAX_FEEDBACK);
    // The part that was cut out may be the only place that names some of them.
    if failures.len() > MAX_FEEDBACK
        && let Some(reading) = reading
        && !reading.failing.is_empty()
    {
        let names = text::some_of(reading.failing.iter().map(|test| &test.name), MAX_NAMES);
        return format!("Failing: {names}\n{clipped}");
    }
    clipped
}

fn is_routine(line: &str) -> bool {
    let mut prefixes = ROUTINE_PREFIXES.iter();
    line.ends_with("... ok")
        || line.contains(" PASSED")
        || prefixes.any(|prefix| line.trim_start().starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passing_lines_are_dropped_only_from_output_that_was_understood() {
        let output = "ok 1 - adds\nnot ok 2 - divides";

        let understood = failures_in(output, Some(&Reading::default()));

        assert_eq!(understood, "not ok 2 - divides");
        assert_eq!(failures_in(output, None), output);
    }
}
