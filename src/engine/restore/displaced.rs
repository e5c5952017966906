//! Brings back what a run, or a restore of it, overwrote without being sure whose it was.

use std::collections::BTreeMap;

use super::{Family, Restored, UndoRecord, check_workdir, open_workspace};
use crate::domain::{Author, Entry, Files, Result};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::{self, Reader, WorkdirLock};

/// A file's latest displaced version takes its place, unless the person has written the file
/// since. Any other comes back beside it, as `PATH.displaced-N`.
pub fn restore_displaced(dirs: &Dirs, state: &RunState) -> Result<Restored> {
    check_workdir(state)?;
    let _lock = WorkdirLock::take(dirs, &state.spec.workdir, &state.id)?;
    let displaced = all_displaced(dirs, state)?;
    if displaced.is_empty() {
        return Ok(Restored::default());
    }
    let mut workspace = open_workspace(dirs, state)?;
    let family = Family::of(dirs, state);
    let known = family.known_blobs();

    let mut target = Files::new();
    for (path, mut versions) in displaced {
        let in_place = Files::from([(path.clone(), versions.last().cloned())]);
        let replaces_only_ours = workspace.plan(&in_place)?.changes.iter().all(|change| {
            let is_ours = |now: &Entry| known.contains(&*now.blob) && !is_theirs(state, &path, now);
            change.path == path && change.before.as_ref().is_none_or(is_ours)
        });
        if replaces_only_ours {
            versions.pop();
            target.extend(in_place);
        }
        for (version, number) in versions.into_iter().zip(1..) {
            target.insert(format!("{path}.displaced-{number}"), Some(version));
        }
    }

    let changes = workspace.plan(&target)?.changes;
    let record = UndoRecord {
        run: state,
        step: None,
        displaced: Vec::new(),
    };
    record.write_and_apply(dirs, &mut workspace, changes)
}

/// The versions of each path, the oldest first.
fn all_displaced(dirs: &Dirs, state: &RunState) -> Result<BTreeMap<String, Vec<Entry>>> {
    let mut displaced = state.safekeeping.displaced().clone();
    for record in store::undo_records_of(dirs, &state.id) {
        let record = Reader::load(&dirs.journal(&record))?.into_state();
        for (path, later) in record.safekeeping.displaced() {
            let versions = displaced.entry(path.clone()).or_default();
            versions.retain(|version| !later.contains(version));
            versions.extend_from_slice(later);
        }
    }
    Ok(displaced)
}

/// Whether the last that the run saw of a file was the person saving it like this.
fn is_theirs(state: &RunState, path: &str, version: &Entry) -> bool {
    let latest = state.files.since(0).iter().rfind(|it| it.path == path);
    latest.is_some_and(|it| it.by == Author::Person && it.after.as_ref() == Some(version))
}
