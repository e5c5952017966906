//! Mocha. A test is named `GROUP › TITLE`, since its file is never printed.
//!
//! Most reporters end alike: the counts, then each failure. The default one, `spec`, prints an
//! outline of all the tests before that. What tests log is mixed in with no mark on it.

mod failures;
mod outline;

use super::pattern::Pattern;
use super::{counts, js};
use crate::domain::{Cutoff, Reading, SuiteStatus};

const RUNNER: &str = "mocha";

static SUMMARY: Pattern = Pattern::new(
    r"^ *\n  (\d+) passing \(\d+[a-z]+\)\n(?:  (\d+) pending\n)?(?:  (\d+) failing\n)?$",
);

/// The frame of a stack in which Mocha loads a file of tests.
static LOADING: Pattern = Pattern::new(r"^ +at .*node_modules/mocha/lib/.*(?:esm-utils|mocha)\.");

/// A frame in the project's own code.
static FRAME: Pattern = Pattern::new(r"^ +at .*\((?:file://)?(/[^:\n]+):\d+:\d+\)$");

/// As npm shows a script before it runs it.
static BAILING: Pattern = Pattern::new(r"^[>$] .*mocha.* (?:--bail|-b)(?: |$)");

struct Summary {
    start: usize,
    end: usize,
    passed: u32,
    skipped: u32,
    failed: u32,
}

pub fn read(output: &str) -> Option<Reading> {
    let summaries = summaries(output);
    let mut runs = Vec::new();
    let mut rest = 0;
    for (index, summary) in summaries.iter().enumerate() {
        let next = summaries.get(index + 1).map_or(output.len(), |it| it.start);
        let before = &output[rest..summary.start];
        let mut run = js::reading(RUNNER);
        run.failed = summary.failed;
        run.passed = Some(summary.passed);
        run.skipped = summary.skipped;
        outline::read(&mut run, before);
        rest = summary.end + failures::read(&mut run, &output[summary.end..next]);
        // Mocha itself does not say that it bailed.
        if run.failed > 0 && BAILING.is_in(before) {
            run.cutoff = Some(Cutoff::FailFast);
        }
        runs.push(js::checked(run));
    }
    runs.extend(read_without_summary(&output[rest..]));
    counts::sum(runs.into_iter())
}

/// A test can log the very lines of a summary, so one is believed only where it fits: after a
/// mark for each of its passes, before its failures, or at the end.
fn summaries(output: &str) -> Vec<Summary> {
    let mut summaries = Vec::new();
    if !output.contains(" passing (") {
        return summaries;
    }
    let mut marks = 0;
    let mut counted_to = 0;
    for found in SUMMARY.matches(output) {
        let span = found.get(0).map_or(0..0, |whole| whole.range());
        let count = |group| found.get(group).map_or(0, |it| counts::parse(it.as_str()));
        let summary = Summary {
            start: span.start,
            end: span.end,
            passed: count(1),
            skipped: count(2),
            failed: count(3),
        };
        marks += outline::count_marks(&output[counted_to..span.start]);
        counted_to = span.end;
        let after = output[span.end..].trim_start();
        let fits = if summary.failed > 0 {
            after.starts_with("1) ")
        } else {
            marks >= summary.passed as usize || after.is_empty() || is_coverage(after)
        };
        if fits {
            summaries.push(summary);
            marks = 0;
        }
    }
    summaries
}

/// The table of nyc or c8, or their short summary.
fn is_coverage(text: &str) -> bool {
    text.starts_with("------") || text.starts_with("======")
}

fn read_without_summary(output: &str) -> Option<Reading> {
    if output.contains("node_modules/mocha/lib/") && LOADING.is_in(output)
        || output.lines().any(is_load_error)
    {
        let mut run = js::cut_short(RUNNER, Cutoff::Collection);
        if let Some(file) = file_being_loaded(output) {
            js::add_suite(&mut run, &file, SuiteStatus::Unloaded, None);
        }
        return Some(run);
    }
    outline::breaks_off(output).then(|| js::cut_short(RUNNER, Cutoff::BrokeOff))
}

fn is_load_error(line: &str) -> bool {
    line.starts_with(" Exception during run: ")
}

/// It is the outermost of the project's files in the stack. An `import` leaves none there.
fn file_being_loaded(output: &str) -> Option<String> {
    let files = FRAME.matches(output).map(|frame| frame[1].to_owned());
    files.filter(|file| !file.contains("/node_modules/")).last()
}

#[cfg(test)]
mod tests;
