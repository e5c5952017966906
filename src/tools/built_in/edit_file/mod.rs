//! `edit_file`: one piece of a file, named by its text.
//!
//! The text must occur exactly once, or miss one place only by what a model cannot see. Nothing is
//! guessed: otherwise the file stays as it is, and the model is shown what it most likely meant.

mod near_miss;
mod nearest;
#[cfg(test)]
mod tests;

use near_miss::NearMiss;
use nearest::nearest_block;

use super::{BuiltIn, OTHER_NAMES_OF_PATH};
use crate::domain::Type;
use crate::tools::arguments::Arguments;
use crate::tools::edit::{EditRule, Edited};
use crate::tools::excerpt::{changed_lines, excerpt};
use crate::tools::text_file::{BYTE_ORDER_MARK, edit_text, not_utf8, uses_crlf, with_crlf};
use crate::tools::tool::Behaviour;

const WAS_A_NEAR_MISS: &str =
    "`old` matched but for its spaces, indent or look-alike characters; the file keeps its own.";

pub fn tool() -> BuiltIn {
    let behaviour = Behaviour::EditsFile(EditRule {
        verb: "edited",
        creates_files: false,
        apply,
    });
    let description = "Replace the text old, which must occur exactly once in the file, with new.";
    BuiltIn::new("edit_file", description, behaviour)
        .known_elsewhere_as(&["edit", "str_replace", "replace", "replace_in_file"])
        .required("path", Type::String)
        .or_given_as(OTHER_NAMES_OF_PATH)
        .required("old", Type::String)
        .or_given_as(&["old_string", "old_str", "old_text", "search", "find"])
        .required("new", Type::String)
        .or_given_as(&[
            "new_string",
            "new_str",
            "new_text",
            "replace",
            "replacement",
        ])
}

fn apply(arguments: &Arguments, before: &[u8]) -> Result<Edited, String> {
    let path = arguments.text("path");
    edit(
        &path,
        before,
        &arguments.text("old"),
        &arguments.text("new"),
    )
}

fn edit(path: &str, before: &[u8], old: &str, new: &str) -> Result<Edited, String> {
    let Ok(whole) = str::from_utf8(before) else {
        return Err(not_utf8(path));
    };
    let old = old.trim_start_matches(BYTE_ORDER_MARK);
    if old.is_empty() {
        return Err("`old` is empty; give the text to replace, or use write_file".to_owned());
    }
    let mut shown = Vec::new();
    let text = edit_text(whole, new, |current, new| {
        let edited = if is_in_windows_lines(current, old) {
            replace_once(current, &with_crlf(old), &with_crlf(new))?
        } else if current.contains(old) {
            replace_once(current, old, new)?
        } else {
            shown.push(WAS_A_NEAR_MISS.to_owned());
            replace_near_miss(current, old, new)?
        };
        if edited != current {
            shown.push(changed_lines(current, &edited));
        }
        Ok(edited)
    })?;
    let shown = shown.join("\n");
    Ok(Edited { text, shown })
}

/// A file may mix both kinds of line end, so `old` decides if it has any, and else the majority.
fn is_in_windows_lines(current: &str, old: &str) -> bool {
    current.contains(&with_crlf(old)) && (old.contains('\n') || uses_crlf(current))
}

fn replace_once(current: &str, old: &str, new: &str) -> Result<String, String> {
    // Searching from the other end also finds a second occurrence that overlaps the first.
    if let (Some(first), Some(last)) = (current.find(old), current.rfind(old))
        && last != first
    {
        let lines = [first, last].map(|at| line_at(current, at));
        return Err(is_ambiguous(current, lines));
    }
    let mut edited = current.replacen(old, new, 1);
    keep_final_line_end(current, &mut edited);
    Ok(edited)
}

fn replace_near_miss(current: &str, old: &str, new: &str) -> Result<String, String> {
    match near_miss::replace(current, old, new) {
        NearMiss::Once(edited) => Ok(edited),
        NearMiss::Twice(first, second) => Err(is_ambiguous(current, [first, second])),
        NearMiss::None => Err(does_not_occur(current, old, new)),
    }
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

fn is_ambiguous(current: &str, [first, second]: [usize; 2]) -> String {
    format!(
        "`old` occurs more than once, so nothing changed. Add lines around it:\n{}\n...\n{}",
        excerpt(current, first, 1),
        excerpt(current, second, 1)
    )
}

fn does_not_occur(current: &str, old: &str, new: &str) -> String {
    let current = current.replace("\r\n", "\n");
    let new = new.trim();
    // What `old` holds too would be in the file without the edit.
    if !old.contains(new)
        && let Some(at) = current.find(new)
        && current.rfind(new) == Some(at)
    {
        let lines = excerpt(&current, line_at(&current, at), new.lines().count());
        return format!(
            "`old` is not in the file and `new` is, so this seems already applied:\n{lines}"
        );
    }
    let lines = excerpt(&current, nearest_block(&current, old), old.lines().count());
    format!(
        "`old` does not occur in the file, so nothing changed. Copy it from the nearest lines, \
         without their numbers:\n{lines}"
    )
}

/// Counted from 0.
fn line_at(text: &str, byte_offset: usize) -> usize {
    text[..byte_offset].matches('\n').count()
}
