//! Regular expressions for a tool's output, compiled when they are first used.

use std::sync::OnceLock;

use regex::{CaptureMatches, Regex};

use crate::domain::{FailedTest, text};

// A failure is shown on a line or two, and a test's name or message can hold a whole document.
const MAX_NAME_CHARS: usize = 200;
const MAX_MESSAGE_BYTES: usize = 400;

/// A pattern in which `^` and `$` are the ends of a line, and `\d`, `\w` and `\b` are ASCII.
pub struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self {
            source,
            compiled: OnceLock::new(),
        }
    }

    pub fn matches<'text>(&self, text: &'text str) -> CaptureMatches<'_, 'text> {
        self.regex().captures_iter(text)
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    /// The first group of each match.
    pub fn names(&self, text: &str) -> Vec<String> {
        self.matches(text)
            .map(|found| found[1].trim().to_owned())
            .collect()
    }

    /// A failure for each match. The first group is its name, and a second is its message.
    pub fn failures(&self, output: &str) -> Vec<FailedTest> {
        let mut failures = Vec::new();
        for found in self.matches(output) {
            let message = found.get(2).map_or("", |group| group.as_str());
            let words: Vec<&str> = text::head(message, MAX_MESSAGE_BYTES)
                .split_whitespace()
                .collect();
            failures.push(FailedTest {
                name: text::headline(&found[1], MAX_NAME_CHARS),
                message: words.join(" "),
                trace: String::new(),
            });
        }
        failures
    }

    /// The same, for a tool that prints the message first, and after it the place that names it.
    pub fn failures_by_place(&self, output: &str) -> Vec<FailedTest> {
        let mut failures = self.failures(output);
        for failure in &mut failures {
            std::mem::swap(&mut failure.name, &mut failure.message);
        }
        failures
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            // The Unicode classes take far longer to compile than most output takes to read.
            let ascii = self
                .source
                .replace(r"\d", "[0-9]")
                .replace(r"\w", "[0-9A-Za-z_]")
                .replace(r"\b", r"(?-u:\b)");
            Regex::new(&format!("(?m){ascii}")).expect("the pattern is valid")
        })
    }
}
