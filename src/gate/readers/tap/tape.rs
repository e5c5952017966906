//! Tape, which announces each test with a comment, and counts only assertions.
//!
//! It shows no nesting, so a test is named by its title alone. What a test says with `t.comment`
//! looks just like a title, and is counted as a test too.

use super::point::{self, Point};
use super::{RUNNER, VERSION_MARK};
use crate::domain::{Cutoff, Reading};
use crate::gate::readers::js;

pub fn is_heading(line: &str) -> bool {
    line.starts_with("# ") && !line.starts_with("# Subtest")
}

pub fn read(run: &mut Reading, stream: &str) {
    // The plan and the counts follow the last test.
    let planned = stream.rsplit_once("\n\n1..");
    let tests = js::sections(planned.map_or(stream, |it| it.0), is_heading);
    for (index, &test) in tests.iter().enumerate() {
        let title = &test.lines().next().unwrap_or_default()["# ".len()..];
        if let Some(title) = title.strip_prefix("SKIP ").or(title.strip_prefix("TODO ")) {
            run.skipping.push(js::name([title]));
            continue;
        }
        let name = js::name([title]);
        let assertions = point::all(test);
        let has_crashed = planned.is_none() && index + 1 == tests.len();
        if let Some(first) = assertions.iter().find(|it| it.has_failed()) {
            run.failed += 1;
            run.failing.push(super::failure(name, first, test));
        } else if are_all_skipped(&assertions) {
            run.skipping.push(name);
        } else if !has_crashed {
            // Even with no assertion, since a test may make one only when it fails.
            run.passing.push(name);
        }
    }
}

/// Tape catches no exception. After one that comes before its first result, there is only a stack.
pub fn read_crash(output: &str) -> Option<Reading> {
    if !output.contains("\nNode.js v") {
        return None;
    }
    if output.starts_with(VERSION_MARK) {
        return Some(js::cut_short(RUNNER, Cutoff::BrokeOff));
    }
    let was_loading = output.contains("/node_modules/tape/bin/");
    was_loading.then(|| js::cut_short(RUNNER, Cutoff::Collection))
}

fn are_all_skipped(assertions: &[Point]) -> bool {
    !assertions.is_empty() && assertions.iter().all(|it| it.excuse.is_some())
}
