//! Says how a file changes as the calls that a model would have made.

use std::ops::Range;

use serde_json::json;
use similar::{Algorithm, DiffOp, capture_diff_slices, group_diff_ops};

use crate::domain::Call;

/// Changes with no more than twice this many lines between them are one edit.
const NEARBY_LINES: usize = 10;

/// `before` is `None` for a file that does not exist.
pub fn calls(path: &str, before: Option<&str>, after: &str) -> Vec<Call> {
    if before.is_some_and(|before| before.trim_end() == after.trim_end()) {
        return Vec::new();
    }
    let Some(before) = before.filter(|text| !text.trim().is_empty()) else {
        let arguments = json!({"path": path, "content": after});
        return vec![Call::new("", "write_file", arguments)];
    };
    // The file ends as it did, with a line end or without.
    let after = match after.strip_suffix('\n') {
        Some(unended) if !before.ends_with('\n') => unended,
        _ => after,
    };
    let mut lines: Vec<&str> = before.split_inclusive('\n').collect();
    let wanted: Vec<&str> = after.split_inclusive('\n').collect();
    let differences = capture_diff_slices(Algorithm::Myers, &lines, &wanted);

    let mut calls = Vec::new();
    for mut group in group_diff_ops(differences, NEARBY_LINES) {
        group.retain(|operation| !matches!(operation, DiffOp::Equal { .. }));
        let (Some(first), Some(last)) = (group.first(), group.last()) else {
            continue;
        };
        // The edits above have been made by now, so this one begins where its result will.
        let new = first.new_range().start..last.new_range().end;
        let old = new.start..new.start + last.old_range().end - first.old_range().start;

        let unique = widened_until_unique(&lines, old.clone());
        let (above, below) = (unique.start..old.start, old.end..unique.end);
        let replacement = [&lines[above], &wanted[new.clone()], &lines[below]].concat();
        let arguments = json!({
            "path": path,
            "old": lines[unique].concat(),
            "new": replacement.concat(),
        });
        calls.push(Call::new("", "edit_file", arguments));
        lines.splice(old, wanted[new].iter().copied());
    }
    calls
}

fn widened_until_unique(lines: &[&str], mut range: Range<usize>) -> Range<usize> {
    let text = lines.concat();
    let mut stride = 1;
    loop {
        let old = lines[range.clone()].concat();
        if !old.trim().is_empty() && text.find(&old) == text.rfind(&old) {
            return range;
        }
        if range.len() == lines.len() {
            return range;
        }
        range = range.start.saturating_sub(stride)..(range.end + stride).min(lines.len());
        stride *= 2;
    }
}
