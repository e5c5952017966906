//! `node --test`, through either of its reporters: `spec` and `tap`.
//!
//! A test is named `GROUP › TITLE`, since the file of one that passes is never printed. Node's
//! counts leave suites out, but take in a test that has subtests, and so do these.
//!
//! Node reports on a file only if it crashes, or has reported no test of its own. It then counts
//! the file as one test.

mod spec;
mod tap;

use super::pattern::Pattern;
use super::{counts, js};
use crate::domain::{Cutoff, Reading, SuiteStatus};

const RUNNER: &str = "node";

static SUMMARY: Pattern = Pattern::new(concat!(
    r"^(?<mark>[ℹ#]) tests \d+\n(?:. suites (?<suites>\d+)\n)?. pass (?<pass>\d+)\n",
    r". fail (?<fail>\d+)\n. cancelled (?<cancelled>\d+)\n. skipped (?<skipped>\d+)\n",
    r". todo (?<todo>\d+)\n. duration_ms .*",
));

/// The reasons that Node 20 gives for the tests that a filter leaves out. Later ones hide them.
const FILTERS: [&str; 2] = ["test name does not match pattern", "'only' option not set"];

const CANCELLED: &str = "test did not finish before its parent and was cancelled";

/// What a reporter says about one test, suite or file.
struct Outcome<'a> {
    indent: usize,
    title: String,
    status: Status<'a>,
    is_suite: bool,
    /// Empty, unless it has failed for a reason of its own.
    error: String,
    trace: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Status<'a> {
    Passed,
    Failed,
    Skipped { reason: &'a str },
}

pub fn read(output: &str) -> Option<Reading> {
    if !output.contains("duration_ms") {
        return None;
    }
    let mut runs = Vec::new();
    let mut rest = 0;
    for summary in SUMMARY.matches(output) {
        let span = summary.get(0)?.range();
        // A failure's message can quote a summary.
        let Some(before) = output.get(rest..span.start) else {
            continue;
        };
        let stated = |label| {
            summary
                .name(label)
                .map_or(0, |it| counts::parse(it.as_str()))
        };
        rest = span.end;
        let outcomes = if &summary["mark"] == "#" {
            tap::outcomes(before)
        } else {
            let (failures, length) = spec::failures(&output[rest..]);
            rest += length;
            spec::outcomes(before, failures, stated("suites") > 0)
        };
        let mut run = js::reading(RUNNER);
        run.failed = stated("fail").saturating_add(stated("cancelled"));
        run.passed = Some(stated("pass"));
        run.skipped = stated("skipped").saturating_add(stated("todo"));
        add_names(&mut run, &outcomes);
        runs.push(js::checked(run));
    }
    counts::sum(runs.into_iter())
}

fn add_names(run: &mut Reading, outcomes: &[Outcome]) {
    let titles = outcomes.iter().map(|it| (it.indent, it.title.as_str()));
    let places = js::place(&titles.collect::<Vec<_>>());
    for (outcome, place) in outcomes.iter().zip(places) {
        let is_alone = place.group.is_none() && !place.is_group;
        match outcome.status {
            // The suite's own function threw, so its tests were never declared.
            Status::Failed if outcome.is_suite && !place.is_group => {
                run.broken = true;
                run.cutoff = Some(Cutoff::Collection);
            }
            _ if outcome.is_suite => {}
            // This may be a plain script of assertions, or a file that exited before its first
            // test. With a place of its own, it cannot be taken for one of its tests, renamed.
            Status::Passed if is_alone && outcome.is_named_as_a_file() => {
                run.passing.push(format!("{} > the whole file", place.name));
            }
            Status::Failed if is_alone && outcome.is_a_failed_file() => {
                run.failed = run.failed.saturating_sub(1);
                js::add_suite(run, &place.name, SuiteStatus::Unloaded, None);
            }
            Status::Passed => run.passing.push(place.name),
            Status::Skipped { reason } if FILTERS.contains(&reason) => {
                run.skipped = run.skipped.saturating_sub(1);
                run.filtered += 1;
            }
            Status::Skipped { .. } => run.skipping.push(place.name),
            Status::Failed => {
                let cause = outcome.cause(place.group.map(|group| &outcomes[group]));
                if !(place.is_group && cause.error.is_empty()) {
                    let failure = js::failure(place.name, &cause.error, cause.trace);
                    run.failing.push(failure);
                }
            }
        }
    }
}

impl Outcome<'_> {
    /// Node 20 gives the whole path, which may have spaces as a title does.
    fn is_named_as_a_file(&self) -> bool {
        js::is_script(&self.title) && (self.title.starts_with('/') || !self.title.contains(' '))
    }

    /// A test's failure has a stack, and the file's has only its first line for a place.
    fn is_a_failed_file(&self) -> bool {
        let has_stack = self.trace.contains("    at ") || self.trace.contains("stack:");
        js::is_script(&self.title) && self.trace.contains(":1:1") && !has_stack
    }

    /// A test that was cancelled has nothing to say, but the hook of its suite has.
    fn cause<'a>(&'a self, group: Option<&'a Self>) -> &'a Self {
        /// Each cancelled test gets its own copy of the cause.
        const MAX_SHARED_BYTES: usize = 4000;

        let explains = |it: &Self| !it.error.is_empty() && it.trace.len() <= MAX_SHARED_BYTES;
        match group {
            Some(group) if self.error.contains(CANCELLED) && explains(group) => group,
            _ => self,
        }
    }
}

#[cfg(test)]
mod tests;
