//! The section `short test summary info`, which has a line for each report that `-r` asks for.

use super::node_id;
use crate::gate::readers::outcomes::TestOutcome;
use crate::gate::readers::pattern::{Pattern, group};

/// `SUBFAILED[note] (n=1) ID`. The plugin for pytest 8 writes `[note] (n=1) SUBFAIL ID`.
static SUBTEST_FAILURE: Pattern =
    Pattern::new(r"^(?:SUBFAIL(?:ED)?(?:.*?[\])])??|[\[(].*? SUBFAIL) ([^\s:]+::.*)");

/// One thing that pytest says of a test, or of a file that it could not collect.
pub struct Report<'a> {
    pub word: Word,
    pub name: &'a str,
    /// It is cut to the width of the terminal.
    pub message: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Passed,
    Skipped,
    Failed,
    SubtestFailed,
    /// In collection, in setup or in teardown.
    Error,
}

impl<'a> Report<'a> {
    pub fn new(word: Word, name: &'a str) -> Self {
        Self {
            word,
            name,
            message: "",
        }
    }

    pub fn is_of_a_test(&self) -> bool {
        self.name.contains("::")
    }
}

impl Word {
    pub fn parse(word: &str) -> Option<Self> {
        match word {
            "PASSED" | "XPASS" => Some(Self::Passed),
            "SKIPPED" | "XFAIL" => Some(Self::Skipped),
            "FAILED" => Some(Self::Failed),
            "ERROR" => Some(Self::Error),
            _ => None,
        }
    }

    pub fn outcome(self) -> TestOutcome {
        match self {
            Self::Passed => TestOutcome::Passed,
            Self::Skipped => TestOutcome::Skipped,
            Self::Failed | Self::SubtestFailed | Self::Error => TestOutcome::Failed,
        }
    }
}

pub fn read<'a>(lines: &[&'a str]) -> Vec<Report<'a>> {
    lines.iter().filter_map(|line| report(line)).collect()
}

fn report(line: &str) -> Option<Report<'_>> {
    let (word, rest) = word_and_rest(line)?;
    // A pass has no message, so there is no guessing where its id ends.
    let (name, message) = if line.starts_with("PASSED ") {
        (rest, "")
    } else {
        node_id::split(rest, " - ")
    };
    // Skips are usually grouped by their place, as in `SKIPPED [2] a.py:3: reason`. And a message
    // can go on over further lines, which may begin with any word.
    let is_test = name.contains("::") && !name.starts_with('[');
    let is_path = word == Word::Error && (name.ends_with(".py") || !name.contains(' '));
    (is_test || is_path).then_some(Report {
        word,
        name,
        message,
    })
}

fn word_and_rest(line: &str) -> Option<(Word, &str)> {
    let (first, rest) = line.split_once(' ')?;
    if let Some(word) = Word::parse(first) {
        return Some((word, rest));
    }
    let found = SUBTEST_FAILURE.first_match(line)?;
    Some((Word::SubtestFailed, group(&found, 1)))
}
