//! Makes the files hold other versions, in two moves: a plan that changes nothing, and its doing.
//!
//! Between the two, the caller records whatever is about to be lost.

use std::collections::BTreeSet;

use super::index::Transition;
use super::spelling::Spellings;
use super::{Confined, Workspace};
use crate::domain::{Change, Context, Error, Files, Result, text};

/// An error names this many files, and counts the rest.
const FAILURES_NAMED: usize = 6;

/// The changes that would make the files hold a target.
#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// The paths among them that the plan was the first to see as they are, or that only stand in
    /// the way. What they hold is no part of the work that is being taken back.
    pub unexpected: BTreeSet<String>,
}

/// What came of [`Workspace::apply`].
#[derive(Default)]
pub struct Applied {
    pub changes: Vec<Change>,
    /// Each names a path that is still as it was, and says why.
    failures: Vec<String>,
}

impl Applied {
    pub fn check_is_whole(&self) -> Result<()> {
        match self.failures() {
            None => Ok(()),
            Some(failures) => Err(Error::failed(format!("cannot restore {failures}"))),
        }
    }

    /// The paths that are still as they were, with the reasons.
    pub fn failures(&self) -> Option<String> {
        (!self.failures.is_empty()).then(|| text::some_of(&self.failures, FAILURES_NAMED))
    }
}

impl Workspace {
    /// Whatever would be overwritten is stored first, and every version that is needed is read,
    /// so a damaged store is found before any file changes.
    pub fn plan(&mut self, target: &Files) -> Result<Plan> {
        self.index.forget_spellings();
        let mut spellings = Spellings::default();
        let mut paths: BTreeSet<String> = target.keys().cloned().collect();
        for (path, entry) in target {
            if entry.is_some() {
                paths.extend(self.files.obstacles(path, &mut spellings));
            }
        }
        let mut unexpected = BTreeSet::new();
        let mut transitions = Vec::new();
        for path in paths {
            Confined::check_recorded(&path)?;
            let expected = self.index.entry(&path);
            self.index.scan_path(&path, &self.objects)?;
            if self.index.is_unrecordable(&path) {
                let message = format!("{path} cannot be recorded, so it will not be overwritten");
                let fix = "it is unreadable or over 16 MiB; move it away and try again";
                return Err(Error::failed(message).help(fix));
            }
            let before = self.index.entry(&path);
            let after = target.get(&path).cloned().flatten();
            if before == after {
                continue;
            }
            if before != expected || !target.contains_key(&path) {
                unexpected.insert(path.clone());
            }
            transitions.push(Transition {
                path,
                before,
                after,
            });
        }
        Ok(Plan {
            changes: self.objects.describe_all(transitions)?,
            unexpected,
        })
    }

    /// Makes each path hold the `after` of its change. One that fails does not stop the others.
    pub fn apply(&mut self, changes: Vec<Change>) -> Applied {
        // Removals go first, because a file may stand where a folder is needed, or the reverse.
        let (removals, writes): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|it| it.after.is_none());
        let mut applied = Applied::default();
        for change in removals.into_iter().chain(writes) {
            match self.apply_one(&change) {
                Ok(()) => applied.changes.push(change),
                Err(error) => applied.failures.push(error.message().to_owned()),
            }
        }
        applied
            .changes
            .sort_by(|left, right| left.path.cmp(&right.path));
        applied
    }

    fn apply_one(&mut self, change: &Change) -> Result<()> {
        let Change { path, after, .. } = change;
        // Under another of its names, a hard link may have been put right already.
        let is_as_planned = self.index.disk_holds(path, change.before.as_ref())
            || self.index.disk_holds(path, after.as_ref());
        if !is_as_planned {
            return Err(Error::failed(format!("{path}: it has just been changed")));
        }
        let done = match after {
            Some(entry) => {
                let bytes = self
                    .objects
                    .read(&entry.blob)
                    .map_err(|it| it.context(path))?;
                self.replace(path, &bytes, entry.mode)
            }
            None => {
                let must_stay = |folder: &str| self.index.is_original_folder(folder);
                self.files.remove(path, must_stay)
            }
        };
        done.or_failed(path)?;
        self.index.assume(path, after.as_ref());
        Ok(())
    }
}
