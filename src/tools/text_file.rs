//! Keeps what a model cannot see from being lost when it edits a file.
//!
//! `read_file` shows neither a byte-order mark, nor the kind of line end, nor secrets. An edit
//! must leave all three as they were.

use crate::host::{REDACTED, Secrets};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Edits a file's text. `edit` is given the text and the model's `new` text, both without a mark.
pub fn edit_text(
    whole: &str,
    new: &str,
    edit: impl FnOnce(&str, &str) -> Result<String, String>,
) -> Result<String, String> {
    if new.contains(REDACTED) && !whole.is_empty() && !has_only_its_own_marks(whole) {
        return Err(format!(
            "{REDACTED} stands for text that you were not shown; use edit_file on other lines"
        ));
    }
    let current = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(whole);
    let mut edited = edit(current, new.trim_start_matches(BYTE_ORDER_MARK))?;
    if whole.starts_with(BYTE_ORDER_MARK) || new.starts_with(BYTE_ORDER_MARK) {
        edited.insert_str(0, BYTE_ORDER_MARK);
    }
    Ok(edited)
}

/// Whether the file itself holds the mark, and no secret that would be shown as one.
fn has_only_its_own_marks(whole: &str) -> bool {
    let as_shown = Secrets::from_env().scrub(&Secrets::scrub_shapes(whole));
    whole.contains(REDACTED) && as_shown == whole
}

/// The refusal to edit a file in another encoding.
pub fn not_utf8(path: &str) -> String {
    format!("{path} is not UTF-8, and rewriting it would damage it")
}

/// Whether most lines end as they do on Windows.
pub fn uses_crlf(text: &str) -> bool {
    let windows_line_ends = text.matches("\r\n").count();
    let all_line_ends = text.matches('\n').count();
    windows_line_ends * 2 > all_line_ends
}

pub fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}
