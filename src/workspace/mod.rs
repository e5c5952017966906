//! The workdir: confined access to its files, and checkpoints of them.
//!
//! A checkpoint is the baseline's manifest plus the changes that the journal records. The
//! bytes of every version are blobs in a bare git store of our own, so a step that writes one
//! file costs one blob, however large the project. The person's repository is only ever read.

mod confined;
mod index;
mod objects;
mod seed;
mod walk;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use confined::Confined;
pub use index::{Index, MAX_FILE};
pub use objects::Objects;
pub use walk::list_files;

use crate::domain::{Change, Entry, Error, Files, Result};
use crate::host::{self, Dirs};

pub struct Workspace {
    pub files: Confined,
    pub objects: Objects,
    pub index: Index,
}

impl Workspace {
    /// Opens the workdir with an empty index. `create` is for a run that has no checkpoints yet.
    pub fn open(dirs: &Dirs, workdir: &Path, create: bool) -> Result<Self> {
        let objects = if create {
            Objects::create(dirs, workdir)?
        } else {
            Objects::open(dirs, workdir)?
        };
        Ok(Self {
            files: Confined::open(workdir, dirs)?,
            objects,
            index: Index::new(workdir, dirs),
        })
    }

    /// The real path of a folder that a loop may work in.
    pub fn check_workdir(path: &Path) -> Result<PathBuf> {
        let real = path
            .canonicalize()
            .ok()
            .filter(|real| real.is_dir())
            .ok_or_else(|| {
                Error::input(format!("the workdir {} is not a folder", path.display()))
                    .help("give --workdir one that exists")
            })?;
        if real.parent().is_none() || host::home().is_some_and(|home| home == real) {
            return Err(Error::input(format!(
                "{} is too wide a place for a loop to work in",
                real.display()
            ))
            .help("run in a project's folder, or name one with --workdir"));
        }
        if real.to_str().is_none() {
            return Err(
                Error::input(format!("the path {} is not UTF-8", real.display()))
                    .help("rename the folder"),
            );
        }
        Ok(real)
    }

    /// Looks at the whole workdir, and returns what differs from the last look.
    pub fn scan(&mut self) -> Result<Vec<Change>> {
        let moves = self.index.scan(&self.objects)?;
        moves
            .into_iter()
            .map(|(path, (before, after))| self.objects.describe(&path, before, after))
            .collect()
    }

    /// Looks at one path, ignored or not. A file that was never seen is recorded, and is no change.
    pub fn look(&mut self, path: &str) -> Result<Option<Change>> {
        let moved = self.index.look(path, &self.objects)?;
        moved
            .map(|(before, after)| self.objects.describe(path, before, after))
            .transpose()
    }

    /// Writes a file that was just [looked at](Self::look). The inner error is the model's to hear.
    pub fn write(&mut self, path: &str, bytes: &[u8]) -> Result<std::io::Result<Option<Change>>> {
        let before = self.index.entry(path);
        let after = Entry {
            blob: self.objects.write(bytes)?.to_string(),
            mode: before.as_ref().map_or(0o100_644, |e| e.mode),
        };
        if before.as_ref() == Some(&after) {
            return Ok(Ok(None));
        }
        if let Err(cause) = self.files.replace(path, bytes, after.mode) {
            return Ok(Err(cause));
        }
        self.index.set(path, Some(&after));
        self.objects
            .describe(path, before, Some(after))
            .map(|change| Ok(Some(change)))
    }

    /// What [`Self::carry_out`] would change. Whatever would be overwritten is stored first, and every
    /// version that is needed is checked, so a damaged store is found before any file changes.
    pub fn plan(&mut self, target: &Files) -> Result<Vec<Change>> {
        let mut paths: BTreeSet<String> = target.keys().cloned().collect();
        for path in target
            .iter()
            .filter(|(_, entry)| entry.is_some())
            .map(|(path, _)| path)
        {
            paths.extend(self.files.obstacles(path));
        }
        let mut changes = Vec::new();
        for path in paths {
            Confined::check_recorded(&path)?;
            self.index.look(&path, &self.objects)?;
            let (before, after) = (
                self.index.entry(&path),
                target.get(&path).cloned().flatten(),
            );
            if self.index.is_unrecordable(&path) {
                return Err(Error::failed(format!(
                    "{path} cannot be recorded, so it will not be overwritten"
                ))
                .help("it is unreadable or over 16 MiB; move it away and try again"));
            }
            if before != after {
                changes.push(self.objects.describe(&path, before, after)?);
            }
        }
        Ok(changes)
    }

    pub fn carry_out(&mut self, changes: &[Change]) -> Result<()> {
        let (removals, writes): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| change.after.is_none());
        for Change { path, after, .. } in removals.into_iter().chain(writes) {
            let done = match after {
                Some(entry) => {
                    self.files
                        .replace(path, &self.objects.read(&entry.blob)?, entry.mode)
                }
                None => self
                    .files
                    .remove(path, |folder| !self.index.had_folder(folder)),
            };
            done.map_err(|cause| Error::failed(format!("cannot restore {path}: {cause}")))?;
            self.index.set(path, after.as_ref());
        }
        Ok(())
    }
}
