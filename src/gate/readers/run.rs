//! One run of a test runner, and the part of the output that is its own.
//!
//! Tests print anything, other runners' summaries too. So whatever lies within a run belongs to
//! that run, and no other reader is believed about it.

use std::borrow::Cow;
use std::ops::Range;

use super::lines::{self, Line};
use crate::domain::Reading;

pub struct Run {
    pub reading: Reading,
    /// There is only a summary, as after `| tail -1`. A test could have printed that as well.
    pub is_bare: bool,
    span: Range<usize>,
}

impl Run {
    pub fn new(runner: &str, lines: &[Line], mut reading: Reading) -> Self {
        reading.runner = Some(runner.to_owned());
        Self {
            reading,
            is_bare: false,
            span: lines::span(lines),
        }
    }
}

/// The runs that did not begin within another, in the order of the output.
pub fn outermost(mut runs: Vec<Run>) -> Vec<Run> {
    runs.sort_by_key(|run| run.span.start);
    let mut claimed_until = 0;
    runs.retain(|run| {
        let is_outside = run.span.start >= claimed_until;
        if is_outside {
            claimed_until = run.span.end;
        }
        is_outside
    });
    runs
}

/// The output that belongs to none of these [`outermost`] runs.
pub fn unclaimed<'a>(output: &'a str, runs: &[Run]) -> Cow<'a, str> {
    if runs.is_empty() {
        return Cow::Borrowed(output);
    }
    let mut rest = String::new();
    let mut start = 0;
    for run in runs.iter().filter(|run| !run.is_bare) {
        rest.push_str(&output[start..run.span.start]);
        start = run.span.end;
    }
    rest.push_str(&output[start..]);
    Cow::Owned(rest)
}
