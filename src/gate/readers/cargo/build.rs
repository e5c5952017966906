//! A build that fails, under `cargo test`, nextest or any other command of cargo's.

use crate::domain::{Cutoff, FailedTest, Reading, SuiteStatus};
use crate::gate::readers::lines::{self, Line};
use crate::gate::readers::pattern::{Pattern, group};
use crate::gate::readers::{failure, outcomes};

/// The group is the name of a target in `tests/`.
static FAILED_BUILD: Pattern = Pattern::new(concat!(
    r#"^error: (?:could not compile `[^`]+`(?: \(test "(.+?)"\))?"#,
    r"|failed to run custom build command for `)",
));

/// An error of `--message-format short`.
static SHORT_ERROR: Pattern = Pattern::new(r"^(\S+:\d+:\d+): error(?:\[\w+\])?: (.*)");

pub fn read_build_failure(output: &str) -> Option<Reading> {
    if !output.contains("error: ") || !FAILED_BUILD.is_in(output) {
        return None;
    }
    let targets = FAILED_BUILD.matches(output).filter_map(|it| it.get(1));
    let binaries = targets.map(|target| target.as_str().replace('-', "_"));
    Some(Reading {
        passed: Some(0),
        broken: true,
        cutoff: Some(Cutoff::Build),
        runner: Some("cargo".to_owned()),
        failing: errors(output),
        suites: binaries
            .map(|name| outcomes::suite(&name, SuiteStatus::Unloaded, None))
            .collect(),
        ..Reading::default()
    })
}

fn errors(output: &str) -> Vec<FailedTest> {
    let lines = lines::split(output);
    let blocks = lines::blocks(&lines, |text| text.starts_with("error"));
    let mut errors: Vec<FailedTest> = blocks.filter_map(error).collect();
    for found in SHORT_ERROR.matches(output) {
        errors.push(failure::new(&found[1], &found[2], group(&found, 0)));
    }
    errors
}

/// `error[E0425]: MESSAGE`, and below it an arrow to its place.
fn error(block: &[Line]) -> Option<FailedTest> {
    let end = block.iter().position(|line| line.text.is_empty());
    let block = &block[..end.unwrap_or(block.len())];
    let (_, message) = block[0].text.split_once(": ")?;
    let place = block.get(1)?.text.trim_start().strip_prefix("--> ")?;
    Some(failure::new(place, message, lines::verbatim(block)))
}
