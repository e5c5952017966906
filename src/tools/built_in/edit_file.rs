//! `edit_file`: one piece of a file, named by its text.
//!
//! The text must occur exactly once. Nothing is guessed: when it does not, the model is shown the
//! lines that it most likely meant.

use std::cmp::Reverse;

use super::BuiltIn;
use crate::domain::{Type, text};
use crate::tools::arguments::Arguments;
use crate::tools::edit::EditRule;
use crate::tools::text_file::{BYTE_ORDER_MARK, edit_text, not_utf8, uses_crlf, with_crlf};
use crate::tools::tool::Behaviour;

// These keep the search for the nearest lines quick, and its answer short, in a generated file.
const MAX_LINES_SEARCHED: usize = 50_000;
const MAX_LINES_SHOWN: usize = 12;
const MAX_LINE_BYTES: usize = 200;

pub fn tool() -> BuiltIn {
    let behaviour = Behaviour::EditsFile(EditRule {
        verb: "edited",
        creates_files: false,
        apply,
    });
    let description = "Replace the text old, which must occur exactly once in the file, with new.";
    BuiltIn::new("edit_file", description, behaviour)
        .required("path", Type::String)
        .required("old", Type::String)
        .required("new", Type::String)
}

fn apply(arguments: &Arguments, before: &[u8]) -> Result<String, String> {
    let path = arguments.text("path");
    edit(
        &path,
        before,
        &arguments.text("old"),
        &arguments.text("new"),
    )
}

fn edit(path: &str, before: &[u8], old: &str, new: &str) -> Result<String, String> {
    let Ok(whole) = str::from_utf8(before) else {
        return Err(not_utf8(path));
    };
    let old = old.trim_start_matches(BYTE_ORDER_MARK);
    edit_text(whole, new, |current, new| {
        if is_in_windows_lines(current, old) {
            replace_once(current, &with_crlf(old), &with_crlf(new))
        } else {
            replace_once(current, old, new)
        }
    })
}

/// A file may mix both kinds of line end, so `old` decides if it has any, and else the majority.
fn is_in_windows_lines(current: &str, old: &str) -> bool {
    current.contains(&with_crlf(old)) && (old.contains('\n') || uses_crlf(current))
}

fn replace_once(current: &str, old: &str, new: &str) -> Result<String, String> {
    if old.is_empty() {
        return Err("`old` is empty; give the text to replace, or use write_file".to_owned());
    }
    let Some(first) = current.find(old) else {
        return Err(format!(
            "`old` does not occur in the file, so nothing changed. The nearest lines:\n{}",
            nearest_lines(current, old)
        ));
    };
    // Searching from the other end also finds a second occurrence that overlaps the first.
    if let Some(last) = current.rfind(old)
        && last != first
    {
        return Err(format!(
            "`old` occurs more than once, so nothing changed. Add lines around it:\n{}\n...\n{}",
            lines_around(current, first),
            lines_around(current, last)
        ));
    }
    let mut edited = current.replacen(old, new, 1);
    keep_final_line_end(current, &mut edited);
    Ok(edited)
}

/// Models often leave the line end off when they replace the last line.
fn keep_final_line_end(before: &str, after: &mut String) {
    if after.is_empty() || after.ends_with('\n') {
        return;
    }
    if before.ends_with("\r\n") {
        after.push_str("\r\n");
    } else if before.ends_with('\n') {
        after.push('\n');
    }
}

/// As many lines as `old` has, from the one that is most like its first.
fn nearest_lines(current: &str, old: &str) -> String {
    let first_words = old.lines().map(str::trim).find(|line| !line.is_empty());
    let wanted = text::head(first_words.unwrap_or_default(), MAX_LINE_BYTES);
    let candidates = current.lines().take(MAX_LINES_SEARCHED).enumerate();
    // Of lines that are equally alike, `min_by_key` takes the first.
    let nearest = candidates.min_by_key(|(_, line)| Reverse(likeness(line, wanted)));
    let index = nearest.map_or(0, |(index, _)| index);
    excerpt(current, index, old.lines().count().min(MAX_LINES_SHOWN))
}

/// From 0 to 1000, as a whole number so that it can be ordered.
fn likeness(line: &str, wanted: &str) -> u32 {
    let line = text::head(line.trim(), MAX_LINE_BYTES);
    (strsim::sorensen_dice(line, wanted) * 1000.0) as u32
}

fn lines_around(text: &str, byte_offset: usize) -> String {
    let index = text[..byte_offset].matches('\n').count();
    excerpt(text, index, 1)
}

/// `count` numbered lines from the one at `index`, with one more on each side.
fn excerpt(text: &str, index: usize, count: usize) -> String {
    let numbered = (1..).zip(text.lines());
    let mut lines = Vec::new();
    for (number, line) in numbered.skip(index.saturating_sub(1)).take(count + 2) {
        lines.push(format!("{number}: {}", text::head(line, MAX_LINE_BYTES)));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace(before: impl AsRef<[u8]>, old: &str, new: &str) -> Result<String, String> {
        edit("f", before.as_ref(), old, new)
    }

    #[test]
    fn the_mark_the_line_ends_and_the_final_line_end_are_kept() {
        let after = replace("\u{feff}a\r\nb\r\n", "a\nb\n", "x\ny").unwrap();

        assert_eq!(after, "\u{feff}x\r\ny\r\n");
    }

    #[test]
    fn added_lines_end_as_the_others_do() {
        let after = replace("a\r\nb\r\n", "b", "b\nc").unwrap();

        assert_eq!(after, "a\r\nb\r\nc\r\n");
    }

    #[test]
    fn a_file_without_a_final_line_end_gains_none() {
        assert_eq!(replace("a\nb", "a", "x").unwrap(), "x\nb");
    }

    #[test]
    fn text_that_occurs_twice_is_refused_with_both_places() {
        let refusal = replace("x = 1\ny\nx = 1\n", "x = 1", "").unwrap_err();

        assert!(refusal.contains("1: x = 1") && refusal.contains("3: x = 1"));
    }

    #[test]
    fn occurrences_that_overlap_count_as_two() {
        let refusal = replace("aaa", "aa", "").unwrap_err();

        assert!(refusal.contains("more than once"));
    }

    #[test]
    fn text_that_does_not_occur_is_answered_with_the_nearest_lines() {
        let refusal = replace("a\nb\nc\nreturn a + b\n", "return a+b", "").unwrap_err();

        assert!(refusal.contains("4: return a + b"));
    }

    #[test]
    fn a_file_in_another_encoding_is_refused() {
        assert_eq!(replace(b"caf\xe9", "caf", "x"), Err(not_utf8("f")));
    }
}
