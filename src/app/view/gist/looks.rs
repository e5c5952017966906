//! How much a read, a search or a listing found.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::domain::{Call, units};
use crate::tools::READ_FILE;

/// A tool that numbers a file's lines puts no more than this before the first.
const MAX_HEADER_LINES: usize = 4;

/// `12:`, `12→`, `12|`, `12. ` or `12` and a tab.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*\d+(?:[:→|\t]|\. |\.$)"));

/// `path:12:`. In `path-12- `, which is only the context of a match, no path is captured.
static GREP_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\S+?-\d+- |([^:]+):\d+:)"));

static STATED_COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^Found (\d+) (match|file)"));

static NOTHING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:no (?:matches|files)\b.*|\(empty folder\)|)$"));

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant, which a test compiles")
}

pub fn lines_read(call: &Call, output: &str) -> String {
    let (shown, remark) = without_remark(output);
    let is_numbered = |line: &&str| NUMBERED.is_match(line);
    let mut first_lines = shown.lines().take(MAX_HEADER_LINES);
    // Our own tool numbers nothing, so there the numbers are the file's.
    let count = if call.name != READ_FILE && first_lines.any(|line| is_numbered(&line)) {
        shown.lines().filter(is_numbered).count()
    } else {
        shown.lines().count()
    };
    with_remark(units::plural(count, "line"), remark)
}

pub fn matches_found(output: &str) -> String {
    let (shown, remark) = without_remark(output);
    if NOTHING.is_match(shown.trim()) {
        return "no matches".to_owned();
    }
    let path_of_match = |line| Some(GREP_LINE.captures(line)?.get(1)?.as_str());
    let paths: Vec<&str> = shown.lines().filter_map(path_of_match).collect();
    if paths.is_empty() {
        return stated_count(shown).unwrap_or_else(|| units::plural(shown.lines().count(), "line"));
    }
    let files: HashSet<&str> = paths.iter().copied().collect();
    let files = units::plural(files.len(), "file");
    with_remark(format!("{} in {files}", matches(paths.len())), remark)
}

pub fn entries_listed(output: &str) -> String {
    let (shown, _) = without_remark(output);
    if NOTHING.is_match(shown.trim()) {
        return "no entries".to_owned();
    }
    // A line that ends in a colon is a heading.
    let is_entry = |line: &&str| !line.trim().is_empty() && !line.ends_with(':');
    stated_count(shown).unwrap_or_else(|| match shown.lines().filter(is_entry).count() {
        1 => "1 entry".to_owned(),
        count => format!("{count} entries"),
    })
}

fn stated_count(output: &str) -> Option<String> {
    let stated = STATED_COUNT.captures(output)?;
    let count = stated[1].parse().ok()?;
    Some(match &stated[2] {
        "match" => matches(count),
        _ => units::plural(count, "file"),
    })
}

fn matches(count: usize) -> String {
    match count {
        1 => "1 match".to_owned(),
        _ => format!("{count} matches"),
    }
}

/// Parts the output from a sentence in brackets that a tool has put after it.
fn without_remark(output: &str) -> (&str, Option<&str>) {
    let Some((shown, last)) = output.rsplit_once("\n[") else {
        return (output, None);
    };
    let is_a_sentence = last.starts_with(|first: char| first.is_alphabetic() || first == '`')
        && last.contains(' ')
        && !last.contains('\n');
    match last.strip_suffix(']') {
        Some(remark) if is_a_sentence => (&output[..=shown.len()], Some(remark)),
        _ => (output, None),
    }
}

fn with_remark(count: String, remark: Option<&str>) -> String {
    match remark {
        Some(remark) => format!("{count} · {remark}"),
        None => count,
    }
}
