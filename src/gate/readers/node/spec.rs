//! Node's `spec` reporter: a line for each result, the summary, and then the failures again.

use std::collections::{HashMap, VecDeque};

use super::{Outcome, Status};
use crate::gate::readers::js;
use crate::gate::readers::pattern::Pattern;

/// `✔ adds (0.9ms) # TODO`. Up to Node 20.12 a group ends with the `▶` that it began with.
static RESULT: Pattern = Pattern::new(r"^ *([✔✖﹣⚠▶]) (.*?)(?: \(([.0-9]+)ms\))?(?: # (.*))?$");

/// The same with its time, which shows where a title ends that has ` # ` in it.
static TIMED_RESULT: Pattern = Pattern::new(r"^ *([✔✖﹣⚠▶]) (.*) \(([.0-9]+)ms\)(?: # (.*))?$");

const LIST_HEADING: &str = "✖ failing tests:";
const PLACE_MARK: &str = "test at ";

/// The blocks of the failures, by the line that each has in the outline.
pub type Failures<'a> = HashMap<&'a str, VecDeque<&'a str>>;

/// Reads the text after a summary, and gives the length of the part that is this run's.
pub fn failures(text: &str) -> (Failures<'_>, usize) {
    let mut failures = Failures::new();
    // A table of coverage may come first.
    let is_aside = |line: &str| line.is_empty() || (line.starts_with('ℹ') && !is_summary(line));
    let Some((start, LIST_HEADING)) = js::lines(text).find(|(_, line)| !is_aside(line)) else {
        return (failures, 0);
    };
    let mut rest = text[start + LIST_HEADING.len()..].trim_start();
    while rest.starts_with(PLACE_MARK) {
        let (place, after_place) = rest.split_once('\n').unwrap_or((rest, ""));
        let result = js::block(after_place, 2);
        let length = (place.len() + 1 + result.len()).min(rest.len());
        let line = result.lines().next().unwrap_or_default();
        failures.entry(line).or_default().push_back(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    (failures, text.len() - rest.len())
}

fn is_summary(line: &str) -> bool {
    line.starts_with("ℹ tests ")
}

/// A suite looks just like a test with subtests. If there are any suites, every group is taken
/// for one, and where that is wrong the counts will show it.
pub fn outcomes<'a>(
    text: &'a str,
    mut failures: Failures<'a>,
    has_suites: bool,
) -> Vec<Outcome<'a>> {
    let mut outcomes: Vec<Outcome> = Vec::new();
    for line in text.lines() {
        let traces = failures.get_mut(line.trim_start());
        let trace = traces.and_then(VecDeque::pop_front).unwrap_or_default();
        // A test that was cancelled has no time. But nor has a linter's `✖ 2 problems`.
        let result = match TIMED_RESULT.matches(line).next() {
            None if !trace.is_empty() => RESULT.matches(line).next(),
            timed => timed,
        };
        let Some(result) = result else {
            continue;
        };
        let indent = js::indent(line);
        let is_group = outcomes.last().is_some_and(|last| last.indent > indent);
        let status = match (result.get(4), &result[1]) {
            (Some(reason), _) => Status::Skipped {
                reason: reason.as_str(),
            },
            (None, "✖") => Status::Failed,
            (None, _) => Status::Passed,
        };
        outcomes.push(Outcome {
            indent,
            title: result[2].to_owned(),
            status,
            is_suite: has_suites && (is_group || was_thrown_by_a_suite(trace)),
            error: trace.splitn(3, '\n').nth(2).unwrap_or_default().to_owned(),
            trace,
        });
    }
    outcomes
}

/// The frame that Node itself called says whose function threw.
fn was_thrown_by_a_suite(trace: &str) -> bool {
    let mut lines = trace.lines().map(str::trim_start);
    let called = lines.find(|line| line.starts_with("at ") && line.contains("Context.<"));
    called.is_some_and(|frame| frame.starts_with("at SuiteContext."))
}
