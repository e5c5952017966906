//! Finds the changes that take away lines which the person wrote during a run.

use std::collections::{HashMap, HashSet};

use crate::domain::{Author, Change, Displaced, Result};
use crate::state::{LoggedChange, RunState};
use crate::workspace::Objects;

/// Which recorded changes are taken for the person's.
#[derive(Clone, Copy, PartialEq)]
pub enum Edits {
    Certain,
    /// Also what changed during just one run of the gate, and not the first. What the gate does
    /// itself, it tends to do from the start or again and again.
    Likely,
}

/// The versions that `changes` overwrite, where that drops any line of such an edit.
pub fn dropped_by(
    changes: &[Change],
    which: Edits,
    state: &RunState,
    objects: &Objects,
) -> Result<Vec<Displaced>> {
    let mut displaced = Vec::new();
    let edits = edits_to(changes, which, state);
    for change in changes {
        for edit in edits.get(change.path.as_str()).into_iter().flatten() {
            if drops(change, edit, objects)? {
                displaced.extend(Displaced::by(change));
                break;
            }
        }
    }
    Ok(displaced)
}

fn edits_to<'a>(
    changes: &[Change],
    which: Edits,
    state: &'a RunState,
) -> HashMap<&'a str, Vec<&'a LoggedChange>> {
    let paths: HashSet<&str> = changes.iter().map(|change| change.path.as_str()).collect();
    let end_of_the_start = state.timeline[0].files_end;
    let mut edits: HashMap<&str, Vec<_>> = HashMap::new();
    let mut during_the_gate: HashMap<&str, Vec<_>> = HashMap::new();
    for (mark, change) in state.files.by_others() {
        let path = change.path.as_str();
        match change.by {
            Author::Person if paths.contains(path) => edits.entry(path).or_default().push(change),
            Author::Gate if which == Edits::Likely && paths.contains(path) => {
                during_the_gate
                    .entry(path)
                    .or_default()
                    .push((mark, change));
            }
            _ => {}
        }
    }
    for (path, changes) in during_the_gate {
        if let [(mark, only)] = changes[..]
            && mark >= end_of_the_start
        {
            edits.entry(path).or_default().push(only);
        }
    }
    edits
}

/// Whether a line that the edit brought is there before the change, and not after it.
fn drops(change: &Change, edit: &LoggedChange, objects: &Objects) -> Result<bool> {
    let texts = [&edit.before, &edit.after, &change.before, &change.after];
    let [unedited, edited, before, after] = texts.map(|version| objects.text(version.as_ref()));
    let (Some(unedited), Some(edited), Some(before), Some(after)) =
        (unedited?, edited?, before?, after?)
    else {
        // A binary file has no lines to go by.
        return Ok(change.before == edit.after);
    };
    let mut dropped: HashSet<&str> = before.lines().collect();
    for line in unedited.lines().chain(after.lines()) {
        dropped.remove(line);
    }
    Ok(edited.lines().any(|line| dropped.contains(line)))
}
