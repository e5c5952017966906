//! Builds the record of a failure from what a runner printed about it.

use super::lines::Line;
use crate::domain::{FailedTest, text};

/// A message is shown on a line or two, and can hold a whole document.
const MAX_MESSAGE_BYTES: usize = 400;

pub fn new(name: &str, message: &str, trace: &str) -> FailedTest {
    let words: Vec<&str> = text::head(message, MAX_MESSAGE_BYTES)
        .split_whitespace()
        .collect();
    FailedTest {
        name: name.to_owned(),
        message: words.join(" "),
        trace: trace.to_owned(),
    }
}

/// The exception that ends the last of Python's tracebacks in these lines.
pub fn python_exception<'a>(lines: &[Line<'a>]) -> Option<&'a str> {
    let last_frame = lines
        .iter()
        .rposition(|line| line.text.starts_with("  File \""))?;
    let mut after = lines[last_frame..].iter().map(|line| line.text);
    after.find(|line| !line.is_empty() && !line.starts_with(' '))
}

/// What an example in a Python docstring was expected to print, and what it printed.
pub fn doctest_mismatch(lines: &[Line]) -> Option<String> {
    let texts = lines.iter().map(|line| line.text);
    let from_expected = texts.skip_while(|it| !matches!(*it, "Expected:" | "Expected nothing"));
    let words: Vec<&str> = from_expected.take_while(|it| !it.is_empty()).collect();
    (!words.is_empty()).then(|| words.join(" "))
}

/// Why a Rust test failed: its last panic with the sides of an `assert_eq!`, or what it returned.
pub fn rust_message(lines: &[Line]) -> String {
    let texts: Vec<&str> = lines.iter().map(|line| line.text.trim_start()).collect();
    let is_panic = |line: &&str| line.starts_with("thread '") && line.contains(" panicked at ");
    if let Some(panic) = texts.iter().rposition(is_panic) {
        let mut after = texts[panic + 1..].iter().copied();
        let mut message = vec![after.next().unwrap_or_default()];
        message.extend(after.take_while(|it| it.starts_with("left") || it.starts_with("right")));
        return message.join(" ");
    }
    let is_error = |line: &&str| {
        let beginnings = ["Error: ", "note: test did not", "error", "(test "];
        beginnings.iter().any(|it| line.starts_with(it))
    };
    let error = texts.into_iter().find(is_error).unwrap_or_default();
    error.trim_start_matches("note: ").to_owned()
}
