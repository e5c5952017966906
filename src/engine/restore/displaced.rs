//! Brings back what a run, or a restore of it, overwrote without being sure whose it was.

use std::collections::{BTreeMap, HashSet};

use super::{Family, Restored, UndoRecord, Wanted, check_workdir, open_workspace};
use crate::domain::{Author, Entry, Error, Files, Result};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::{self, Reader, WorkdirLock};
use crate::workspace::Workspace;

/// A file's latest displaced version takes its place, unless the person has written the file
/// since. Any other comes back beside it. With no `paths`, all files are meant.
pub fn restore_displaced(dirs: &Dirs, state: &RunState, paths: &[String]) -> Result<Restored> {
    check_workdir(state)?;
    let _lock = WorkdirLock::take(dirs, &state.spec.workdir, &state.id)?;
    let records = undo_records(dirs, state)?;
    let mut displaced = all_displaced(state, &records);
    if let Some(path) = paths.iter().find(|path| !displaced.contains_key(*path)) {
        let cause = format!("run {} has displaced no file called {path}", state.id);
        return Err(Error::input(cause).help("name it from the workdir, as the run's ending does"));
    }
    displaced.retain(|path, _| paths.is_empty() || paths.contains(path));
    if displaced.is_empty() {
        return Ok(Restored::default());
    }

    let family = Family::of(dirs, state);
    let mut replaceable = family.known_blobs();
    for change in state.files.since(0) {
        if let (Author::Person, Some(theirs)) = (change.by, &change.after) {
            replaceable.remove(theirs.blob.as_str());
        }
    }
    let by_restores = records.iter().flat_map(|record| record.files.since(0));
    replaceable.extend(by_restores.filter_map(|it| Some(it.after.as_ref()?.blob.as_str())));

    let mut workspace = open_workspace(dirs, state)?;
    let mut target = Files::new();
    for (path, versions) in displaced {
        find_places(&path, versions, &replaceable, &mut workspace, &mut target)?;
    }
    let changes = workspace.plan(&target)?.changes;
    let record = UndoRecord {
        run: state,
        wanted: Wanted::Displaced,
        displaced: Vec::new(),
    };
    record.write_and_apply(dirs, &mut workspace, changes)
}

/// Adds a file's versions to `target`, in place of nothing but the `replaceable` blobs.
fn find_places(
    path: &str,
    mut versions: Vec<Entry>,
    replaceable: &HashSet<&str>,
    workspace: &mut Workspace,
    target: &mut Files,
) -> Result<()> {
    let in_place = Files::from([(path.to_owned(), versions.last().cloned())]);
    let costs_nothing = workspace.plan(&in_place)?.changes.iter().all(|change| {
        let is_replaceable = |now: &Entry| replaceable.contains(now.blob.as_str());
        change.path == path && change.before.as_ref().is_none_or(is_replaceable)
    });
    if costs_nothing {
        versions.pop();
        target.extend(in_place);
    }
    for version in versions {
        for number in 1.. {
            let beside = format!("{path}.displaced-{number}");
            workspace.scan_path(&beside)?;
            let is_free = workspace.entry(&beside).is_none_or(|now| now == version);
            if is_free && !target.contains_key(&beside) {
                target.insert(beside, Some(version));
                break;
            }
        }
    }
    Ok(())
}

fn undo_records(dirs: &Dirs, state: &RunState) -> Result<Vec<RunState>> {
    let load = |id: &String| Ok(Reader::load(&dirs.journal(id))?.into_state());
    store::undo_records_of(dirs, &state.id)
        .iter()
        .map(load)
        .collect()
}

/// The versions of each path, the oldest first.
fn all_displaced(state: &RunState, records: &[RunState]) -> BTreeMap<String, Vec<Entry>> {
    let mut displaced = state.safekeeping.displaced().clone();
    for (path, later) in records.iter().flat_map(|it| it.safekeeping.displaced()) {
        let versions = displaced.entry(path.clone()).or_default();
        versions.retain(|version| !later.contains(version));
        versions.extend_from_slice(later);
    }
    displaced
}
