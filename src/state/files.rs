//! The history of the files: who changed which path, from what to what.
//!
//! A checkpoint is the first manifest plus a prefix of this log. The length of such a prefix is
//! called a *mark*.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::domain::{Author, Change, Entry, Files};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileLog {
    entries: Vec<LoggedChange>,
    /// The mark just before each path's first change.
    first_changes: BTreeMap<String, usize>,
    /// The marks just before the changes that the gate made, or that came from outside. They are
    /// asked for at every step, and are few among the model's own.
    by_others: Vec<usize>,
    drift: BTreeMap<String, Drift>,
    /// Reports and caches that the gate created. They are no work of the loop's.
    by_products: BTreeSet<String>,
    fingerprint: u64,
    /// The marks just before the changes that the person approved.
    approved: BTreeSet<usize>,
    /// The mark just before the latest revert.
    latest_revert: usize,
    /// The model's versions of the files that are swapped out for an extra run of the gate.
    pub set_aside: Files,
    /// What stands in their place.
    pub swapped_in: Files,
}

/// A [`Change`] without its patch, which stays in the journal.
#[derive(Clone, Debug, PartialEq)]
pub struct LoggedChange {
    pub by: Author,
    pub path: String,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

/// A file as the person left it, and as the loop has it now.
#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    pub original: Option<Entry>,
    pub current: Option<Entry>,
}

/// How to take back the loop's changes since some mark.
pub struct Undo {
    /// What each path has to hold.
    pub target: Files,
    /// Paths where someone else's later edit stands in the way.
    pub kept: Vec<String>,
}

impl FileLog {
    /// The mark of the present.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The changes that the gate made or that came from outside, each with the mark before it.
    pub fn by_others(&self) -> impl Iterator<Item = (usize, &LoggedChange)> {
        let marks = self.by_others.iter();
        marks.map(|mark| (*mark, &self.entries[*mark]))
    }

    /// Whether the change just after `mark` is the first to its file.
    pub fn is_first_change(&self, mark: usize) -> bool {
        let change = self.entries.get(mark);
        change.is_some_and(|change| self.first_changes.get(&change.path) == Some(&mark))
    }

    /// The changes after `mark`, in order.
    pub fn since(&self, mark: usize) -> &[LoggedChange] {
        self.entries.get(mark..).unwrap_or_default()
    }

    /// Equal whenever the model's files are equal.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The files that differ from what the person left.
    pub fn drift(&self) -> &BTreeMap<String, Drift> {
        &self.drift
    }

    /// The files that the person did not have.
    pub fn created(&self) -> Vec<String> {
        let created = self.drift.iter().filter(|(_, it)| it.original.is_none());
        created.map(|(path, _)| path.clone()).collect()
    }

    /// Whether the gate made this file, and the model has not worked on it.
    pub fn is_by_product(&self, path: &str) -> bool {
        self.by_products.contains(path) && !self.drift.contains_key(path)
    }

    /// The paths that hold something else now than they did at `mark`.
    pub fn paths_that_differ_from(&self, mark: usize) -> Vec<String> {
        let mut spans = BTreeMap::new();
        for change in self.since(mark) {
            let first = (&change.before, &change.after);
            spans.entry(&change.path).or_insert(first).1 = &change.after;
        }
        spans.retain(|_, (then, now)| then != now);
        spans.into_keys().cloned().collect()
    }

    /// Whether something that changed during the gate since `mark` is still in the work.
    pub(super) fn gate_left_a_change_since(&self, mark: usize) -> bool {
        let differing = self.paths_that_differ_from(mark);
        self.since(mark).iter().any(|change| {
            change.by == Author::Gate
                && !self.is_by_product(&change.path)
                && differing.binary_search(&change.path).is_ok()
        })
    }

    /// The files that differed from what the person left, at `mark`.
    pub fn drift_at(&self, mark: usize) -> BTreeMap<String, Drift> {
        if mark >= self.len() {
            return self.drift.clone();
        }
        let mut earlier = Self::default();
        for change in &self.entries[..mark] {
            earlier.push(change.clone());
        }
        earlier.drift
    }

    /// Every path in the history, as it was at `mark`.
    pub fn at(&self, mark: usize) -> Files {
        let (earlier, later) = self.entries.split_at(mark.min(self.len()));
        let mut files = Files::new();
        // A path that was first changed after the mark held what that first change found.
        for change in later.iter().rev() {
            files.insert(change.path.clone(), change.before.clone());
        }
        for change in earlier {
            files.insert(change.path.clone(), change.after.clone());
        }
        files
    }

    /// Like [`Self::at`], without the paths that only the person changed.
    pub fn loops_files_at(&self, mark: usize) -> Files {
        let ours: BTreeSet<&String> = self
            .entries
            .iter()
            .filter(|change| change.by != Author::Person)
            .map(|change| &change.path)
            .collect();
        let mut files = self.at(mark);
        files.retain(|path, _| ours.contains(path));
        files
    }

    /// The mark just before the first revert between two marks, or `to` if there was none.
    pub fn before_revert(&self, from: usize, to: usize) -> usize {
        let between = self.entries.iter().enumerate().take(to).skip(from);
        for (mark, change) in between {
            if change.by == Author::Revert {
                return mark;
            }
        }
        to
    }

    pub fn before_latest_revert(&self) -> usize {
        self.latest_revert
    }

    /// The paths of the approved changes since `mark`.
    pub fn approved_since(&self, mark: usize) -> BTreeSet<&str> {
        let mut paths = BTreeSet::new();
        for (position, change) in self.entries.iter().enumerate().skip(mark) {
            if self.approved.contains(&position) {
                paths.insert(change.path.as_str());
            }
        }
        paths
    }

    pub(super) fn approve_since(&mut self, mark: usize) {
        self.approved.extend(mark..self.len());
    }

    /// Plans to take back what the loop did since `mark`, and nothing that anyone else did.
    pub fn undo_since(&self, mark: usize) -> Undo {
        let mut target = Files::new();
        let mut kept = BTreeSet::new();
        for change in self.entries.iter().skip(mark) {
            if change.by.is_outside() {
                if target.remove(&change.path).is_some() {
                    kept.insert(change.path.clone());
                }
            } else if change.by != Author::Gate && !target.contains_key(&change.path) {
                target.insert(change.path.clone(), change.before.clone());
            }
        }
        Undo {
            target,
            kept: kept.into_iter().collect(),
        }
    }

    pub(super) fn apply(&mut self, by: Author, changes: &[Change]) {
        if by == Author::Revert {
            self.latest_revert = self.len();
        }
        match by {
            // The two halves of a swap cancel out, so they stay out of the history.
            Author::SetAside => {
                self.set_aside = changes
                    .iter()
                    .map(|change| (change.path.clone(), change.before.clone()))
                    .collect();
                self.swapped_in = changes
                    .iter()
                    .map(|change| (change.path.clone(), change.after.clone()))
                    .collect();
            }
            Author::PutBack => {
                self.set_aside.clear();
                self.swapped_in.clear();
            }
            _ => {
                for change in changes {
                    self.push(LoggedChange {
                        by,
                        path: change.path.clone(),
                        before: change.before.clone(),
                        after: change.after.clone(),
                    });
                }
            }
        }
    }

    fn push(&mut self, change: LoggedChange) {
        let mark = self.len();
        if !self.first_changes.contains_key(&change.path) {
            self.first_changes.insert(change.path.clone(), mark);
        }
        if change.by.is_outside() || change.by == Author::Gate {
            self.by_others.push(mark);
        } else {
            // XOR takes the old version out and puts the new one in, so the order of the changes
            // does not matter, and going back to earlier files gives their fingerprint again.
            self.fingerprint ^= hash_version(&change.path, change.before.as_ref());
            self.fingerprint ^= hash_version(&change.path, change.after.as_ref());
        }
        self.update_drift(&change);
        self.entries.push(change);
    }

    fn update_drift(&mut self, change: &LoggedChange) {
        let earlier = self.drift.remove(&change.path);
        // What the person writes is the new original.
        if change.by.is_outside() {
            return;
        }
        let gate_made_it = change.before.is_none() || self.by_products.contains(&change.path);
        if change.by == Author::Gate && earlier.is_none() && gate_made_it {
            self.by_products.insert(change.path.clone());
            return;
        }
        let original = match earlier {
            Some(drift) => drift.original,
            None => change.before.clone(),
        };
        if original != change.after {
            let current = change.after.clone();
            self.drift
                .insert(change.path.clone(), Drift { original, current });
        }
    }
}

fn hash_version(path: &str, entry: Option<&Entry>) -> u64 {
    let mut hasher = DefaultHasher::new();
    path.hash(&mut hasher);
    entry.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(blob: &str) -> Option<Entry> {
        Some(Entry {
            blob: blob.to_owned(),
            mode: 0o100_644,
        })
    }

    fn change(log: &mut FileLog, by: Author, before: Option<Entry>, after: Option<Entry>) {
        let change = Change {
            path: "a.txt".into(),
            before,
            after,
            ..Change::default()
        };
        log.apply(by, &[change]);
    }

    #[test]
    fn a_file_that_is_changed_back_has_no_drift_and_its_old_fingerprint() {
        let mut log = FileLog::default();
        let untouched = log.fingerprint();

        change(&mut log, Author::Model, version("one"), version("two"));
        assert_ne!(log.fingerprint(), untouched);
        change(&mut log, Author::Model, version("two"), version("one"));

        assert!(log.drift().is_empty());
        assert_eq!(log.fingerprint(), untouched);
    }

    #[test]
    fn an_undo_goes_back_to_the_first_version_since_the_mark() {
        let mut log = FileLog::default();
        change(&mut log, Author::Model, version("one"), version("two"));
        change(&mut log, Author::Model, version("two"), version("three"));

        assert_eq!(log.undo_since(0).target["a.txt"], version("one"));
    }

    #[test]
    fn an_undo_keeps_a_file_that_the_person_edited_afterwards() {
        let mut log = FileLog::default();
        change(&mut log, Author::Model, version("one"), version("two"));
        change(&mut log, Author::Person, version("two"), version("theirs"));

        let undo = log.undo_since(0);

        assert!(undo.target.is_empty());
        assert_eq!(undo.kept, ["a.txt"]);
    }

    #[test]
    fn the_changes_of_others_are_found_without_the_models() {
        let mut log = FileLog::default();
        change(&mut log, Author::Gate, None, version("one"));
        change(&mut log, Author::Model, version("one"), version("two"));
        change(&mut log, Author::Person, version("two"), version("three"));

        let marks = log.by_others().map(|(mark, _)| mark);
        let found = Vec::from_iter(marks.map(|mark| (mark, log.is_first_change(mark))));
        assert_eq!(found, [(0, true), (2, false)]);
    }

    #[test]
    fn a_file_that_the_gate_creates_is_not_the_loops_work() {
        let mut log = FileLog::default();
        change(&mut log, Author::Gate, None, version("report"));
        change(&mut log, Author::Gate, version("report"), version("again"));

        assert!(log.drift().is_empty());
    }

    #[test]
    fn a_file_that_the_gate_reformats_is_the_loops_work() {
        let mut log = FileLog::default();
        change(&mut log, Author::Gate, version("one"), version("tidy"));

        assert_eq!(log.drift()["a.txt"].original, version("one"));
    }
}
