//! What the model is shown of a command that did not pass.

use super::digest::digest;
use super::traceback::tidied;
use crate::domain::{Doubt, FailedTest, Reading, StageResult, text};

/// About 1,500 tokens. The model hears a verdict at every red step, and pays for each.
pub const MAX_FEEDBACK: usize = 6000;

/// A doubted command has no failures to show. Its last lines say how far it got.
const DOUBTED_OUTPUT: usize = 1000;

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

/// The failures, without the page of passing lines around them. `root` is the workdir.
pub fn failures_in(output: &str, reading: Option<&mut Reading>, root: &str) -> String {
    // In the output of a program that we do not know, any line could matter.
    let Some(reading) = reading else {
        return clipped(output);
    };
    let mut failures = match digest(reading, root) {
        Some(digest) => digest,
        // The tests never ran, so the output is one long traceback.
        None if reading.broken => without_passes(&tidied(output, root), reading),
        None => without_passes(output, reading),
    };
    if !reading.excused.is_empty() {
        let excused = names(&reading.excused);
        failures = format!("{}\nExcused, so leave them: {excused}", failures.trim_end());
    }
    failures
}

/// For output in which not every failure could be told apart.
fn without_passes(output: &str, reading: &Reading) -> String {
    let mut output = output.to_owned();
    for test in &reading.excused {
        if !test.trace.is_empty() {
            output = output.replacen(&test.trace, "", 1);
        }
    }
    let lines: Vec<&str> = output.lines().filter(|line| !is_routine(line)).collect();
    let failures = lines.join("\n");

    let mut parts = Vec::new();
    if reading.is_from_report() {
        // A runner that writes reports may print little else.
        let named = reading.failing.iter().take(MAX_NAMES);
        parts.extend(named.map(|test| format!("{}: {}", test.name, test.message)));
    } else if failures.trim().len() > MAX_FEEDBACK && !reading.failing.is_empty() {
        // The part that is cut out may be the only place that names some of them.
        parts.push(format!("Failing: {}", names(&reading.failing)));
    }
    parts.push(clipped(&failures));
    parts.join("\n")
}

/// What looks odd, and what the model can do about it.
pub fn about_doubt(stage: &StageResult, doubt: &Doubt) -> String {
    let task = doubt.task_for_model();
    let words = format!("`{}` shows no failure, but {doubt}. {task}", stage.name);
    let output = text::plain(&stage.output);
    match text::tail(output.trim(), DOUBTED_OUTPUT) {
        "" => words,
        end => format!("{words}\nIts output ends:\n{end}"),
    }
}

/// A trace is stored only so that it can be found in the feedback, and left out the second time.
pub fn forget_untold_traces(stage: &mut StageResult) {
    let Some(reading) = &mut stage.reading else {
        return;
    };
    for test in reading.failing.iter_mut().chain(&mut reading.excused) {
        if !stage.feedback.contains(&test.trace) {
            test.trace.clear();
        }
    }
}

fn clipped(output: &str) -> String {
    match output.trim() {
        "" => "(no output)".to_owned(),
        output => text::clip(output, MAX_FEEDBACK),
    }
}

fn names(tests: &[FailedTest]) -> String {
    text::some_of(tests.iter().map(|test| &test.name), MAX_NAMES)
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

        let understood = failures_in(output, Some(&mut Reading::default()), "");

        assert_eq!(understood, "not ok 2 - divides");
        assert_eq!(failures_in(output, None, ""), output);
    }

    #[test]
    fn an_excused_test_is_named_and_its_trace_is_left_out() {
        let mut reading = Reading {
            excused: vec![FailedTest {
                name: "test_net".to_owned(),
                message: String::new(),
                trace: "no route to host\n".to_owned(),
            }],
            ..Reading::counting(0, &["test_add"])
        };

        let told = failures_in("no route to host\n3 != 4\n", Some(&mut reading), "");

        assert_eq!(told, "3 != 4\nExcused, so leave them: test_net");
    }
}
