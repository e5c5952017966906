//! What it takes to keep the person's work safe from the loop's, and what was lost all the same.
//!
//! The disk does not say who wrote a file. A change that is found after a command, an agent or the
//! gate is filed as theirs, but the person may have saved it meanwhile: its author is *unsure*.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use crate::domain::{Author, Change, Displaced, Entry};

/// These are looked at before each of the model's turns, so their number must not grow with the
/// run. A write to any other is still checked against what the model has read.
const FILES_IN_MIND: usize = 50;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Safekeeping {
    /// For each path and each blob in its history, the latest unsure change that it builds on, if
    /// any. Those changes are numbered in order.
    builds_on: HashMap<String, HashMap<String, Option<usize>>>,
    unsure_changes: usize,
    /// The blob that the model takes each file to hold, for those that it has read or that the
    /// person has changed. `None` is no file.
    believed: BTreeMap<String, Option<String>>,
    /// The like for the files that it has asked for in its latest reply, and has yet to be sent.
    being_read: BTreeMap<String, Option<String>>,
    /// The latest of the believed paths, the oldest first.
    in_mind: VecDeque<String>,
    /// The versions of each path that were overwritten and have not come back, the oldest first.
    displaced: BTreeMap<String, Vec<Entry>>,
    destroyed: BTreeSet<String>,
}

impl Safekeeping {
    /// Whether going from one version to another would drop a change whose author is unsure.
    pub fn is_at_stake(&self, path: &str, from: Option<&Entry>, to: Option<&Entry>) -> bool {
        self.unsure_change_in(path, from) > self.unsure_change_in(path, to)
    }

    /// Whether the model knows the file as another version than this one, which it holds now.
    pub fn is_news_to_the_model(&self, path: &str, now: &Entry) -> bool {
        self.believed.contains_key(path) && !self.model_has_read(path, now)
    }

    pub fn model_has_read(&self, path: &str, version: &Entry) -> bool {
        self.believed.get(path).and_then(Option::as_ref) == Some(&version.blob)
    }

    /// The latest files that the model has read, or that the person has changed.
    pub fn paths_in_mind(&self) -> impl Iterator<Item = &String> {
        self.in_mind.iter()
    }

    pub fn displaced(&self) -> &BTreeMap<String, Vec<Entry>> {
        &self.displaced
    }

    /// The paths that are gone or changed, and that no checkpoint holds.
    pub fn destroyed(&self) -> &BTreeSet<String> {
        &self.destroyed
    }

    fn unsure_change_in(&self, path: &str, version: Option<&Entry>) -> Option<usize> {
        *self.builds_on.get(path)?.get(&version?.blob)?
    }
}

/// What events do.
impl Safekeeping {
    pub(super) fn read(&mut self, path: &str, blob: &str) {
        self.being_read
            .insert(path.to_owned(), Some(blob.to_owned()));
    }

    pub(super) fn readings_sent(&mut self) {
        for (path, blob) in std::mem::take(&mut self.being_read) {
            self.keep_in_mind(&path);
            self.believed.insert(path, blob);
        }
    }

    fn keep_in_mind(&mut self, path: &str) {
        self.in_mind.retain(|earlier| earlier != path);
        if self.in_mind.len() == FILES_IN_MIND {
            self.in_mind.pop_front();
        }
        self.in_mind.push_back(path.to_owned());
    }

    /// An opening shows files as they are.
    pub(super) fn shown(&mut self, paths: &[String]) {
        self.believed.retain(|path, _| !paths.contains(path));
    }

    pub(super) fn add_displaced(&mut self, files: &[Displaced]) {
        for Displaced { path, version } in files {
            let versions = self.displaced.entry(path.clone()).or_default();
            versions.retain(|earlier| earlier != version);
            versions.push(version.clone());
        }
    }

    pub(super) fn add_destroyed(&mut self, paths: &[String]) {
        self.destroyed.extend(paths.iter().cloned());
    }

    pub(super) fn files_changed(&mut self, by: Author, is_unsure: bool, changes: &[Change]) {
        if by.is_swap() {
            return;
        }
        self.unsure_changes += usize::from(is_unsure);
        for change in changes {
            self.follow_lineage(by, is_unsure, change);
            if by == Author::Person {
                self.believe_it_unchanged(change);
            } else if !is_unsure {
                self.keep_the_model_abreast(change);
            }
            self.note_a_return(change);
        }
    }

    fn follow_lineage(&mut self, by: Author, is_unsure: bool, change: &Change) {
        let Change { path, before, .. } = change;
        let versions = self.displaced.get(path);
        let starts_afresh =
            by == Author::Person || versions.is_some_and(|it| it.last() == before.as_ref());
        let builds_on = if is_unsure {
            Some(self.unsure_changes)
        } else if starts_afresh {
            None
        } else {
            self.unsure_change_in(path, before.as_ref())
        };
        // Bytes that the file has held before are nobody's new work, however they come back.
        let history = self.builds_on.entry(path.clone()).or_default();
        if let Some(before) = before {
            history.entry(before.blob.clone()).or_default();
        }
        if let Some(after) = &change.after {
            history.entry(after.blob.clone()).or_insert(builds_on);
        }
    }

    fn believe_it_unchanged(&mut self, change: &Change) {
        self.keep_in_mind(&change.path);
        let believed = self.believed.entry(change.path.clone());
        believed.or_insert_with(|| blob_of(change.before.as_ref()));
    }

    /// The model knows of its own edits, and is told of a revert.
    fn keep_the_model_abreast(&mut self, change: &Change) {
        for beliefs in [&mut self.believed, &mut self.being_read] {
            if let Some(believed) = beliefs.get_mut(&change.path)
                && (change.before.is_none() || *believed == blob_of(change.before.as_ref()))
            {
                *believed = blob_of(change.after.as_ref());
            }
        }
    }

    fn note_a_return(&mut self, change: &Change) {
        let Some(versions) = self.displaced.get_mut(&change.path) else {
            return;
        };
        versions.retain(|version| Some(version) != change.after.as_ref());
        if versions.is_empty() {
            self.displaced.remove(&change.path);
        }
    }
}

fn blob_of(version: Option<&Entry>) -> Option<String> {
    version.map(|version| version.blob.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATH: &str = "a.py";

    fn version(blob: &str) -> Entry {
        Entry {
            blob: blob.to_owned(),
            mode: 0o100_644,
        }
    }

    impl Safekeeping {
        fn change(&mut self, by: Author, is_unsure: bool, from: &str, to: &str) {
            let change = Change {
                path: PATH.into(),
                before: Some(version(from)),
                after: Some(version(to)),
                ..Change::default()
            };
            self.files_changed(by, is_unsure, &[change]);
        }

        fn edit(&mut self, from: &str, to: &str) {
            self.change(Author::Model, false, from, to);
        }

        fn command(&mut self, from: &str, to: &str) {
            self.change(Author::Model, true, from, to);
        }

        fn risks(&self, from: &str, to: &str) -> bool {
            self.is_at_stake(PATH, Some(&version(from)), Some(&version(to)))
        }
    }

    #[test]
    fn only_the_latest_files_stay_in_mind_and_the_others_are_still_known() {
        let mut safekeeping = Safekeeping::default();

        for number in 0..=FILES_IN_MIND {
            safekeeping.read(&number.to_string(), "blob");
            safekeeping.readings_sent();
        }

        assert_eq!(safekeeping.paths_in_mind().next().unwrap(), "1");
        assert!(safekeeping.is_news_to_the_model("0", &version("saved")));
    }

    #[test]
    fn only_going_back_past_an_unsure_change_puts_it_at_stake() {
        let mut files = Safekeeping::default();
        files.edit("first", "edited");
        files.command("edited", "unsure");
        files.edit("unsure", "edited on top");

        assert!(files.risks("edited on top", "edited"));
        assert!(!files.risks("edited on top", "unsure"));
        assert!(!files.risks("edited", "first"));
        assert!(!files.risks("first", "unsure"));
    }

    #[test]
    fn a_command_that_only_brings_earlier_bytes_back_puts_nothing_at_stake() {
        let mut files = Safekeeping::default();
        files.edit("first", "edited");
        files.command("edited", "first");

        assert!(!files.risks("first", "edited"));
    }

    #[test]
    fn a_change_is_news_until_it_is_read_and_the_models_own_edits_are_none() {
        let mut files = Safekeeping::default();
        let is_news = |files: &Safekeeping, now| files.is_news_to_the_model(PATH, &version(now));
        files.read(PATH, "first");
        files.edit("first", "edited");
        files.readings_sent();
        assert!(!is_news(&files, "edited"));

        files.change(Author::Person, false, "edited", "theirs");
        files.edit("theirs", "edited elsewhere");
        assert!(is_news(&files, "edited elsewhere"));

        files.read(PATH, "edited elsewhere");
        assert!(is_news(&files, "edited elsewhere"));
        files.readings_sent();
        assert!(!is_news(&files, "edited elsewhere"));
    }

    #[test]
    fn a_version_that_comes_back_is_no_longer_displaced() {
        let mut files = Safekeeping::default();
        files.add_displaced(&[Displaced {
            path: PATH.into(),
            version: version("unsure"),
        }]);
        files.change(Author::Revert, false, "unsure", "first");
        assert_eq!(files.displaced()[PATH], [version("unsure")]);

        files.change(Author::Revert, false, "first", "unsure");

        assert!(files.displaced().is_empty());
    }
}
