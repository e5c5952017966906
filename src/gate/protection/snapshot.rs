//! Snapshots: the files of jest and vitest, of syrupy, and of insta.
//!
//! A snapshot that exists is an assertion, so it stays as it is. One for a new test may be added.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::project::{Breach, Substitute};
use super::rules::stem;
use super::saved::Saved;

/// An entry of jest's, whose name and value are template literals, or a comment or space.
static JEST_PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let literal = r"(?s:[^`\\]|\\.)*";
    let piece = format!(r"exports\[`({literal})`\]\s*=\s*`({literal})`;?|//.*|\s+");
    Regex::new(&piece).expect("the pattern is valid")
});

/// An entry of syrupy's, whose value is indented, or a comment or space.
static SYRUPY_PIECE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"# name: (.*)\n((?:(?:[^#\n].*)?\n)*)# ---|#.*|\s+").expect("the pattern is valid")
});

struct Entry<'a> {
    name: &'a str,
    value: &'a str,
    range: Range<usize>,
}

pub fn breach(original: &[u8], current: Option<&[u8]>) -> Option<Breach> {
    let Some(current) = current else {
        return Some(Breach::of_whole_file());
    };
    if expectation(original) == expectation(current) {
        return None;
    }
    if let Some(original) = Saved::read(original)
        && let Some(current) = Saved::read(current)
        && let Some(before) = entries(&original.text)
        && let Some(after) = entries(&current.text)
    {
        return changed_entries(&original, &before, &current, &after);
    }
    Some(Breach::of_whole_file())
}

/// What a file expects as a whole. insta's header only says where the snapshot was taken, and
/// changes when its test moves.
pub fn expectation(bytes: &[u8]) -> Vec<u8> {
    let Some(Saved { text, .. }) = Saved::read(bytes) else {
        return bytes.to_vec();
    };
    if let Some(rest) = text.strip_prefix("---\n")
        && let Some((header, body)) = rest.split_once("\n---\n")
        && header.lines().any(|line| line.starts_with("source:"))
    {
        return body.trim_end().into();
    }
    text.into_bytes()
}

/// insta's `calc__tests__adds.snap` belongs to `adds`.
pub fn test_of(path: &str) -> &str {
    stem(path).rsplit("__").next().unwrap_or_default()
}

/// `None` unless all of the text is in one format, since jest runs whatever else is there.
fn entries(text: &str) -> Option<Vec<Entry<'_>>> {
    entries_by(&JEST_PIECE, text).or_else(|| entries_by(&SYRUPY_PIECE, text))
}

fn entries_by<'a>(piece: &Regex, text: &'a str) -> Option<Vec<Entry<'a>>> {
    let mut entries = Vec::new();
    let mut read = 0;
    for found in piece.captures_iter(text) {
        let range = found.get(0)?.range();
        if range.start != read {
            return None;
        }
        read = range.end;
        if let Some(name) = found.get(1) {
            entries.push(Entry {
                name: name.as_str(),
                value: found.get(2)?.as_str(),
                range,
            });
        }
    }
    (read == text.len() && !entries.is_empty()).then_some(entries)
}

fn changed_entries(
    original: &Saved,
    before: &[Entry],
    current: &Saved,
    after: &[Entry],
) -> Option<Breach> {
    let mut parts = Vec::new();
    let mut replacements = Vec::new();
    // Of two entries with one name, the later counts.
    let expected: HashMap<_, _> = before.iter().map(|it| (it.name, &it.range)).collect();
    let present: HashMap<_, _> = after.iter().map(|it| (it.name, it)).collect();
    for entry in before.iter().filter(|it| *expected[it.name] == it.range) {
        let text = &original.text[entry.range.clone()];
        let end = current.text.len();
        match present.get(entry.name) {
            Some(now) if now.value == entry.value => continue,
            Some(now) => replacements.push((now.range.clone(), text.to_owned())),
            None => replacements.push((end..end, format!("\n{text}\n"))),
        }
        parts.push(format!("the snapshot `{}`", entry.name));
    }
    if parts.is_empty() {
        return None;
    }
    let repair = if after.iter().all(|it| expected.contains_key(it.name)) {
        Substitute::Original
    } else {
        Substitute::Spliced(current.with(replacements))
    };
    Some(Breach { parts, repair })
}
