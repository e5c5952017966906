//! Which of a step's changes an editing call made.

use std::path::Path;

use crate::app::view::timeline::EditSize;
use crate::app::view::tool_kind::ToolKind;
use crate::domain::{Author, Call, CallStatus, Change};
use crate::state::{CallDetail, Detail};

const PATH_ARGUMENTS: [&str; 3] = ["path", "file_path", "filePath"];

/// The lines that the call at `index` changed. `None` if it is no edit, changed nothing, or
/// shares a file with other calls in a way that cannot be told apart.
pub fn size_of_edit(detail: &Detail, index: usize) -> Option<EditSize> {
    let made = detail.calls.get(index)?;
    if !is_an_edit(made) {
        return None;
    }
    let mut changes: Vec<&Change> = Vec::new();
    for (author, change) in &detail.changes {
        if *author == Author::Model && names(&made.call, &change.path) {
            changes.push(change);
        }
    }

    let path = &changes.first()?.path;
    let edits_the_file = |other: &&CallDetail| is_an_edit(other) && names(&other.call, path);
    let edits = detail.calls.iter().filter(edits_the_file).count();
    if edits == 1 {
        return Some(total(&changes));
    }
    // Calls run in order, so with a change for each they pair up.
    let earlier = detail.calls[..index].iter().filter(edits_the_file).count();
    (edits == changes.len()).then(|| total(&changes[earlier..=earlier]))
}

fn is_an_edit(made: &CallDetail) -> bool {
    made.status == Some(CallStatus::Succeeded) && ToolKind::of(&made.call) == ToolKind::Edit
}

fn names(call: &Call, path: &str) -> bool {
    let argument = |name: &&str| call.arguments[*name].as_str();
    match PATH_ARGUMENTS.iter().find_map(argument) {
        Some(named) => Path::new(named).ends_with(path),
        // A patch names its files in its text.
        None => call.arguments.to_string().contains(path),
    }
}

fn total(changes: &[&Change]) -> EditSize {
    let mut size = EditSize::default();
    for change in changes {
        size.added = size.added.saturating_add(change.added);
        size.removed = size.removed.saturating_add(change.removed);
    }
    size
}
