//! The difference between two runs' final files: exact from checkpoints, or else as far as the
//! patches in their records show it.

use std::collections::{BTreeMap, BTreeSet};

use crate::app::{Feed, recorded_changes};
use crate::domain::{Change, Entry, Files, LogFailure, Result};
use crate::engine::restore;
use crate::workspace::Objects;

/// The changes that lead from the left run's files to the right run's.
pub(super) fn difference(left: &Feed, right: &Feed) -> Result<Vec<Change>> {
    // Even a stored run may have no checkpoints: it can end before the first, or lose them.
    if left.is_stored()
        && right.is_stored()
        && let Some(changes) = from_checkpoints(left, right).or_log("compare checkpoints")
    {
        return Ok(changes);
    }
    from_patches(left, right)
}

fn from_checkpoints(left: &Feed, right: &Feed) -> Result<Vec<Change>> {
    let left = FinalFiles::of(left)?;
    let right = FinalFiles::of(right)?;
    let paths: BTreeSet<_> = left.files.keys().chain(right.files.keys()).collect();
    let mut changes = Vec::new();
    for path in paths {
        let before = left.entry(path);
        let after = right.entry(path);
        if before == after {
            continue;
        }
        let old_text = left.objects.text(before.as_ref())?;
        let new_text = right.objects.text(after.as_ref())?;
        let change = match (old_text, new_text) {
            (Some(old_text), Some(new_text)) => Change::between(path, &old_text, &new_text),
            // A file that is not text is listed without a patch.
            _ => Change::between(path, "", ""),
        };
        changes.push(Change {
            before,
            after,
            ..change
        });
    }
    Ok(changes)
}

/// Every file of a run as it left it, and the store that holds their content.
struct FinalFiles {
    objects: Objects,
    files: Files,
}

impl FinalFiles {
    fn of(feed: &Feed) -> Result<Self> {
        let state = feed.state();
        let objects = Objects::open(feed.dirs(), &state.spec.workdir)?;
        let after_every_change = usize::MAX;
        let files = restore::all_files(&objects, state, after_every_change)?;
        Ok(Self { objects, files })
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        self.files.get(path)?.clone()
    }
}

/// A trace holds only patches, so the lines that they cover are what can be compared.
fn from_patches(left: &Feed, right: &Feed) -> Result<Vec<Change>> {
    let left = patches_by_path(left)?;
    let right = patches_by_path(right)?;
    let paths: BTreeSet<_> = left.keys().chain(right.keys()).collect();
    let mut changes = Vec::new();
    for path in paths {
        let old_text = final_lines(left.get(path), right.get(path));
        let new_text = final_lines(right.get(path), left.get(path));
        let change = Change::between(path, &old_text, &new_text);
        if !change.patch.is_empty() {
            changes.push(change);
        }
    }
    Ok(changes)
}

fn patches_by_path(feed: &Feed) -> Result<BTreeMap<String, String>> {
    let mut patches = BTreeMap::<String, String>::new();
    for change in recorded_changes(feed.reader(), feed.state().step())? {
        let patch = patches.entry(change.path).or_default();
        patch.push_str(&change.patch);
    }
    Ok(patches)
}

/// What a run left of a file. One that did not touch it left what the other run started from.
fn final_lines(own_patch: Option<&String>, other_patch: Option<&String>) -> String {
    match (own_patch, other_patch) {
        (Some(patch), _) => side_of(patch, '+'),
        (None, Some(patch)) => side_of(patch, '-'),
        (None, None) => String::new(),
    }
}

/// A patch's unchanged lines, with those that carry `sign`.
fn side_of(patch: &str, sign: char) -> String {
    let mut side = String::new();
    for line in patch.lines() {
        if let Some(content) = line.strip_prefix([' ', sign]) {
            side.push_str(content);
            side.push('\n');
        }
    }
    side
}
