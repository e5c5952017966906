//! Regular expressions for a tool's output, compiled when they are first used.

use std::sync::OnceLock;

use regex::{CaptureMatches, Captures, Regex};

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

    pub fn first_match<'text>(&self, text: &'text str) -> Option<Captures<'text>> {
        self.regex().captures(text)
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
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

/// What a group matched, which is nothing if it took no part in the match.
pub fn group<'text>(found: &Captures<'text>, index: usize) -> &'text str {
    found.get(index).map_or("", |group| group.as_str())
}
