//! The history of the files: who changed which path, from what to what.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::domain::{Author, Change, Entry, Files};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileLog {
    entries: Vec<Logged>,
    drift: BTreeMap<String, Drift>,
    by_products: BTreeSet<String>,
    fingerprint: u64,
    /// The model's versions of the files that are swapped out while a green gate is confirmed.
    pub set_aside: Files,
}

#[derive(Clone, Debug, PartialEq)]
struct Logged {
    by: Author,
    path: String,
    before: Option<Entry>,
    after: Option<Entry>,
}

/// A file as the person left it, and as the loop has it now.
#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    pub original: Option<Entry>,
    pub current: Option<Entry>,
}

impl FileLog {
    /// A position in the history, for [`Self::at`] and [`Self::undo_since`].
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Equal whenever the model's files are equal.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The files that differ from what the person left.
    pub fn drift(&self) -> &BTreeMap<String, Drift> {
        &self.drift
    }

    pub(super) fn apply(&mut self, by: Author, changes: &[Change]) {
        if by.is_swap() {
            let aside = changes.iter().filter(|_| by == Author::SetAside);
            self.set_aside = aside
                .map(|change| (change.path.clone(), change.before.clone()))
                .collect();
            return;
        }
        for Change {
            path,
            before,
            after,
            ..
        } in changes
        {
            let drift = self.drift.remove(path).map(|drift| drift.original);
            if !by.is_outside() && by != Author::Gate {
                let hash =
                    |entry| BuildHasherDefault::<DefaultHasher>::default().hash_one((path, entry));
                self.fingerprint ^= hash(before) ^ hash(after);
            }
            // A report or a cache that the gate creates is no work of the loop's.
            let by_product = by == Author::Gate
                && drift.is_none()
                && (before.is_none() || self.by_products.contains(path));
            if by_product {
                self.by_products.insert(path.clone());
            } else if !by.is_outside() {
                let original = drift.unwrap_or_else(|| before.clone());
                if original != *after {
                    self.drift.insert(
                        path.clone(),
                        Drift {
                            original,
                            current: after.clone(),
                        },
                    );
                }
            }
            self.entries.push(Logged {
                by,
                path: path.clone(),
                before: before.clone(),
                after: after.clone(),
            });
        }
    }

    /// Every path in the history, as it was at `mark`.
    pub fn at(&self, mark: usize) -> Files {
        let (earlier, later) = self.entries.split_at(mark.min(self.len()));
        let later = later
            .iter()
            .rev()
            .map(|entry| (entry.path.clone(), entry.before.clone()));
        let mut files = Files::new();
        files.extend(
            later.chain(
                earlier
                    .iter()
                    .map(|entry| (entry.path.clone(), entry.after.clone())),
            ),
        );
        files
    }

    /// Like [`Self::at`], without the paths that only the person changed.
    pub fn loops_files_at(&self, mark: usize) -> Files {
        let ours: BTreeSet<_> = self
            .entries
            .iter()
            .filter(|e| e.by != Author::Person)
            .map(|e| &e.path)
            .collect();
        self.at(mark)
            .into_iter()
            .filter(|(path, _)| ours.contains(path))
            .collect()
    }

    /// The position just before the first revert between two marks.
    pub fn before_revert(&self, from: usize, to: usize) -> usize {
        (from..to)
            .find(|at| {
                self.entries
                    .get(*at)
                    .is_some_and(|entry| entry.by == Author::Revert)
            })
            .unwrap_or(to)
    }

    /// What undoes the loop's changes since `mark`, and the paths where someone's later edit stops it.
    pub fn undo_since(&self, mark: usize) -> (Files, Vec<String>) {
        let (mut target, mut kept) = (Files::new(), BTreeSet::new());
        for entry in self.entries.iter().skip(mark) {
            if entry.by.is_outside() {
                kept.extend(target.remove(&entry.path).map(|_| entry.path.clone()));
            } else if entry.by != Author::Gate {
                target
                    .entry(entry.path.clone())
                    .or_insert_with(|| entry.before.clone());
            }
        }
        (target, kept.into_iter().collect())
    }

    /// The loop's net effect up to `mark`.
    pub fn drift_at(&self, mark: usize) -> BTreeMap<String, Drift> {
        if mark >= self.len() {
            return self.drift.clone();
        }
        let mut log = Self::default();
        for Logged {
            by,
            path,
            before,
            after,
        } in self.entries[..mark].iter().cloned()
        {
            log.apply(
                by,
                &[Change {
                    path,
                    before,
                    after,
                    ..Change::default()
                }],
            );
        }
        log.drift
    }
}
