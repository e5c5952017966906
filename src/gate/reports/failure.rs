//! Finds a failure's trace in an entry, and puts its error on one line.

use std::sync::LazyLock;

use regex::Regex;
use roxmltree::Node;

use super::case::Failure;
use super::entry::Entry;
use super::xml;
use crate::domain::text;

const MAX_MESSAGE_CHARS: usize = 300;

/// Of a longer trace the start is kept, which has the error and the innermost frames.
const MAX_TRACE_BYTES: usize = 16 * 1024;

/// A line that only says which test failed or where: Go's, Rust's, PHPUnit's and GoogleTest's.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    xml::compiled(concat!(
        r"^(?:Failed$|=== |--- FAIL|thread '.*panicked at \S+$",
        r"|[\w\\]+::\w+(?: with data set .*)?$|\S+:\d+$|unknown file$)",
    ))
});

/// The first line after the error: a frame of the stack, or an explanation that changes from one
/// run to the next, as pytest's do with the addresses in them.
static AFTERMATH: LazyLock<Regex> = LazyLock::new(|| {
    xml::compiled(r"^(?:at \S.*[\d)]$|stack backtrace:|note: |\+ +where |Require stack:)")
});

/// `fault` is the child of the entry that says that it failed.
pub fn read(entry: &Entry, fault: Node) -> Failure {
    let stated = xml::plain(fault.attribute("message").unwrap_or_default());
    let mut trace = xml::content(fault);
    // CTest has nothing but what the test printed.
    if trace.is_empty()
        && let Some(printed) = entry.child("system-out")
    {
        trace = xml::content(printed);
    }
    trace.truncate(trace.floor_char_boundary(MAX_TRACE_BYTES));

    let mut message = one_line(&stated);
    if message.is_empty() {
        message = one_line(&trace);
    } else if fault.has_tag_name("error")
        && let Some(kind) = fault.attribute("type")
        && !message.contains(kind)
    {
        // An exception's message is often no more than a key or a path.
        message = format!("{}: {message}", xml::plain(kind));
    }
    Failure {
        message: text::headline(&message, MAX_MESSAGE_CHARS),
        trace,
    }
}

fn one_line(error: &str) -> String {
    let lines = text::head(error, MAX_TRACE_BYTES).lines().map(str::trim);
    let words: Vec<&str> = lines
        .filter(|line| !HEADING.is_match(line))
        .take_while(|line| !AFTERMATH.is_match(line))
        .flat_map(str::split_whitespace)
        .collect();
    words.join(" ")
}
