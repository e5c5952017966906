//! What a run has changed in its copy, and what that would make of the person's files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::superseded::Superseded;
use crate::domain::{Change, Entry, Error, Files, Result};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::WorkdirLock;
use crate::workspace::{Conflict, Contents, Objects, Recorded, Workspace, merge};

pub struct Work {
    /// The person's folder that it is for.
    pub home: PathBuf,
    pub files: BTreeMap<String, FileWork>,
    superseded: Superseded,
}

/// A file as the copy began with it, and as the copy has it now.
pub struct FileWork {
    pub before: Option<Contents>,
    pub after: Option<Contents>,
}

/// The work, merged with the person's files as they are.
pub struct Merged {
    pub changes: Vec<Change>,
    /// Each names a file, and says what stands in the way.
    pub conflicts: Vec<String>,
}

type MergedFile = Result<Option<Contents>, Conflict>;

impl Work {
    /// This includes what the person has changed in the copy, during the run or since.
    pub fn of(dirs: &Dirs, state: &RunState) -> Result<Self> {
        let Some(home) = state.spec.home() else {
            let cause = format!(
                "run {} worked in {} itself, and not in a copy",
                state.id,
                state.spec.workdir.display()
            );
            return Err(Error::input(cause)
                .help("its work is there already; `export --format patch` takes it elsewhere"));
        };
        let _lock = WorkdirLock::take(dirs, &state.spec.workdir, &state.id)?;
        let mut at_first = state.files.at(0);
        let mut now = state.files.at(state.files.len());
        now.retain(|path, _| !state.files.is_by_product(path));
        for change in changes_since_the_run(dirs, state)? {
            if !state.files.is_by_product(&change.path) {
                at_first.entry(change.path.clone()).or_insert(change.before);
                now.insert(change.path, change.after);
            }
        }
        now.retain(|path, entry| at_first.get(path) != Some(entry));

        let mut files = BTreeMap::new();
        let mut superseded = Superseded::default();
        if !now.is_empty() {
            superseded = Superseded::by(dirs, state, home)?;
            let objects = Objects::open(dirs, &state.spec.workdir)?;
            for (path, entry) in now {
                let before = read(&objects, at_first.remove(&path).flatten())?;
                let after = read(&objects, entry)?;
                files.insert(path, FileWork { before, after });
            }
        }
        Ok(Self {
            home: home.to_owned(),
            files,
            superseded,
        })
    }

    /// No file changes. `home` is the workspace of the person's folder.
    pub fn merge_into(&self, home: &mut Workspace) -> Result<Merged> {
        let mut target = Files::new();
        let mut conflicts = Vec::new();
        let paths: BTreeSet<&String> = self.files.keys().chain(self.superseded.paths()).collect();
        for path in paths {
            home.scan_path(path)?;
            match self.merged_file(path, home)? {
                Ok(None) => {
                    target.insert(path.clone(), None);
                }
                Ok(Some(Contents { bytes, mode })) => {
                    let stored = home.store(&bytes, None)?;
                    target.insert(path.clone(), Some(Entry { mode, ..stored }));
                }
                Err(Conflict(why)) => conflicts.push(format!("{path}: {why}")),
            }
        }
        let changes = home.plan(&target)?.changes;
        let in_the_way = changes.iter().filter(|it| !target.contains_key(&it.path));
        conflicts.extend(
            in_the_way.map(|it| format!("{}: it is in the way of the run's files", it.path)),
        );
        Ok(Merged { changes, conflicts })
    }

    fn merged_file(&self, path: &str, home: &Workspace) -> Result<MergedFile> {
        let on_disk = read(home.objects(), home.entry(path))?;
        let file = self.files.get(path);
        if file.is_some_and(|file| file.after == on_disk) {
            return Ok(Ok(on_disk));
        }
        let ours = self.superseded.taken_out_of(on_disk, path, home)?;
        Ok(match file {
            Some(file) => merge(file.before.as_ref(), ours.as_ref(), file.after.as_ref()),
            None => Ok(ours),
        })
    }
}

/// A copy that has been pruned has none.
fn changes_since_the_run(dirs: &Dirs, state: &RunState) -> Result<Vec<Change>> {
    let Some(manifest) = state
        .manifest
        .as_ref()
        .filter(|_| state.spec.workdir.exists())
    else {
        return Ok(Vec::new());
    };
    let mut copy = Workspace::open(dirs, &state.spec.workdir)?;
    copy.resume_from(Recorded {
        manifest,
        changed: &state.files.at(state.files.len()),
        hidden: &state.hidden,
        watched: &[],
        hard_links: &state.hard_links,
    })?;
    let mut changes = copy.scan()?;
    // A run that was killed during a swap has left the originals there.
    changes.retain(|it| state.files.swapped_in.get(&it.path) != Some(&it.after));
    Ok(changes)
}

pub(super) fn read(objects: &Objects, entry: Option<Entry>) -> Result<Option<Contents>> {
    let Some(Entry { blob, mode }) = entry else {
        return Ok(None);
    };
    let bytes = objects.read(&blob)?;
    Ok(Some(Contents { bytes, mode }))
}
