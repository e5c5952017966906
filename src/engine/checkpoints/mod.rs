//! Keeps the journal and the workdir in step: the baseline, and who changed what.
//!
//! The disk does not say who wrote a file. So a checkpoint is taken on either side of anything
//! that can write: what it finds before is the person's, and what it finds after is that thing's.

mod drafts;
mod losses;
mod protection;

use std::collections::{BTreeMap, BTreeSet};

use super::dropped_edits::{Edits, dropped_by};
use super::recorder::Recorder;
use super::words;
use crate::domain::{
    Author, Change, Entry, Error, Event, Files, LogFailure, Result, Speaker, text,
};
use crate::gate::Protection;
use crate::state::{Drift, RunState};
use crate::store::WorkdirLock;
use crate::workspace::{
    Confined, LeftOut, Objects, Recorded, Transition, Uncovered, Workspace, Written,
};

/// A remark names this many files, and counts the rest.
const PATHS_NAMED: usize = 8;

/// This many of the model's changed files are looked at before each of its turns.
const CHANGED_FILES_IN_MIND: usize = 100;

pub struct Checkpoints {
    workspace: Workspace,
    uncovered: Uncovered,
    protection: Protection,
    /// Keeps other runs out of the workdir, until this one has ended.
    lock: Option<WorkdirLock>,
}

/// The patch of each file that differs from what the person left.
pub fn net_changes(objects: &Objects, drift: &BTreeMap<String, Drift>) -> Result<Vec<Change>> {
    objects.describe_all(transitions(drift))
}

/// Each such file's way from the person's version to the loop's.
pub fn transitions(drift: &BTreeMap<String, Drift>) -> impl Iterator<Item = Transition> {
    drift
        .iter()
        .map(|(path, drift)| Transition::new(path, drift.original.clone(), drift.current.clone()))
}

impl Checkpoints {
    pub fn new(workspace: Workspace, protection: Protection, lock: WorkdirLock) -> Self {
        Self {
            uncovered: Uncovered::new(workspace.files().root()),
            workspace,
            protection,
            lock: Some(lock),
        }
    }

    pub fn files(&self) -> &Confined {
        self.workspace.files()
    }

    /// The paths of the files that the latest checkpoint holds.
    pub fn paths(&self) -> Vec<String> {
        self.workspace.recorded_paths().map(str::to_owned).collect()
    }

    pub fn objects(&self) -> &Objects {
        self.workspace.objects()
    }

    /// What a file held at the last look.
    pub fn version_of(&self, path: &str) -> Option<Entry> {
        self.workspace.entry(path)
    }

    /// Whether a file has become one that checkpoints cannot hold, such as a huge one.
    pub fn is_unrecordable(&self, path: &str) -> bool {
        self.workspace.is_unrecordable(path)
    }

    /// Begins the first checkpoint, in the background.
    pub fn start_baseline(&mut self) {
        let watched = self.protection.watched.clone();
        self.workspace.start_baseline(watched);
    }

    pub fn finish_baseline(&mut self, recorder: &mut Recorder) -> Result<()> {
        let manifest = self.workspace.finish_baseline()?;
        self.survey(recorder.state())?;
        let project = self.project(recorder.state());
        let mut protected: Vec<String> = self
            .workspace
            .recorded_paths()
            .filter(|path| self.protection.covers(path, &project))
            .map(String::from)
            .collect();
        protected.sort();
        // Nothing keeps a watched agent from them. Its work is only confirmed without its changes.
        if recorder.state().spec.is_watched() {
            protected.clear();
        }
        recorder.record(Event::Baseline {
            manifest,
            files: self.workspace.recorded_paths().len(),
            protected,
            hard_links: self.workspace.hard_links().clone(),
        })?;
        self.record_left_out(recorder, Author::Person)
    }

    /// Takes up the files where an earlier process left them.
    pub fn recover(&mut self, recorder: &mut Recorder) -> Result<()> {
        let state = recorder.state();
        let Some(manifest) = &state.manifest else {
            self.start_baseline();
            return Ok(());
        };
        self.workspace.resume_from(Recorded {
            manifest,
            changed: &state.files.at(state.files.len()),
            hidden: &state.hidden,
            watched: &self.protection.watched,
            hard_links: &state.hard_links,
        })?;
        self.end_abandoned_swap(recorder)?;
        self.survey(recorder.state())?;
        let author = author_while_away(recorder.state());
        self.resume_watch(recorder, author != Some(Author::Person))?;
        match author {
            Some(author) => self.take(recorder, author),
            None => Ok(()),
        }
    }

    /// Records whatever has changed since the last look as this author's work, and holds the
    /// model's work to protection.
    pub fn take(&mut self, recorder: &mut Recorder, by: Author) -> Result<()> {
        self.take_as_found(recorder, by)?;
        if by == Author::Model {
            self.enforce_protection(recorder)?;
        }
        Ok(())
    }

    /// Like [`Self::take`], but it only looks, and puts nothing back.
    pub fn take_as_found(&mut self, recorder: &mut Recorder, by: Author) -> Result<()> {
        let mut changes = self.workspace.scan()?;
        if by == Author::Model {
            let state = recorder.state();
            // A setting that git ignores steers the tests all the same.
            let is_setting = |path: &str| self.protection.surveys(path);
            changes.extend(self.workspace.reveal_created(state.began_at, is_setting)?);
            let protected = self.protected_among(state, &changes);
            let is_protected = |path: &str| protected.contains(path);
            self.workspace
                .hide_moved_in(&mut changes, state.began_at, is_protected);
        }
        if by != Author::Person {
            // The gate would take its own second change to a file for the loss of its first.
            let edits = if by == Author::Gate {
                Edits::Certain
            } else {
                Edits::Likely
            };
            recorder.record_displaced(dropped_by(
                &changes,
                edits,
                recorder.state(),
                self.objects(),
            )?)?;
        }
        self.record_found(recorder, by, changes)?;
        self.record_left_out(recorder, by)
    }

    /// Like [`Self::take_as_found`], for changes that a later scan would still find.
    pub fn take_if_touched(&mut self, recorder: &mut Recorder, by: Author) -> Result<()> {
        if self.workspace.seems_untouched() {
            return self.record_left_out(recorder, by);
        }
        self.take_as_found(recorder, by)
    }

    /// Records the person's change to one file, which is about to be written.
    pub fn take_path(&mut self, recorder: &mut Recorder, path: &str) -> Result<()> {
        let theirs = self.workspace.scan_path(path)?;
        self.record_found(recorder, Author::Person, theirs)
    }

    /// Records the person's changes to the files that the model has seen or written, so that it
    /// hears of them before its turn. The others can wait for the next whole checkpoint.
    pub fn take_files_in_mind(&mut self, recorder: &mut Recorder) -> Result<()> {
        let state = recorder.state();
        // An outside agent has been at work, and any other gets a whole checkpoint.
        if state.model.is_agent() || state.actor_is_outside() {
            return Ok(());
        }
        let mut paths: BTreeSet<&String> = state.safekeeping.paths_in_mind().collect();
        paths.extend(state.shown_at_first.iter().flatten());
        paths.extend(state.files.drift().keys().take(CHANGED_FILES_IN_MIND));
        let mut theirs = Vec::new();
        for path in paths {
            if self.workspace.entry(path).is_some() && !self.workspace.is_as_recorded(path) {
                theirs.extend(self.workspace.scan_path(path)?);
            }
        }
        self.record_found(recorder, Author::Person, theirs)
    }

    fn record_found(
        &mut self,
        recorder: &mut Recorder,
        by: Author,
        changes: Vec<Change>,
    ) -> Result<()> {
        let mut paths = paths_of(&changes);
        recorder.record_changes(by, changes)?;
        if by.is_outside() && paths.iter().any(|path| self.protection.surveys(path)) {
            self.survey(recorder.state())?;
        }
        let state = recorder.state();
        paths.retain(|path| !self.files().is_off_limits(path));
        let has_seen_the_files = state.step() > 0 || state.shown_at_first.is_some();
        let can_be_told = has_seen_the_files && !state.spec.is_watched();
        if by == Author::Person && !paths.is_empty() && can_be_told {
            recorder.tell(Speaker::Engine, words::person_edited(&paths))?;
        }
        Ok(())
    }

    fn record_left_out(&mut self, recorder: &mut Recorder, by: Author) -> Result<()> {
        let left_out = self.workspace.take_left_out();
        self.record_destroyed(recorder, by, &left_out)?;
        let LeftOut {
            hidden, skipped, ..
        } = left_out;
        if !hidden.is_empty() {
            recorder.record(Event::Hidden { paths: hidden })?;
        }
        if !skipped.is_empty() {
            let paths = text::some_of(skipped, PATHS_NAMED);
            recorder.remark(format!(
                "skipped by checkpoints as too large, generated or unreadable: {paths}"
            ))?;
        }
        Ok(())
    }

    /// Writes one file. The inner error is the disk's refusal, after which the file is as it was.
    pub fn write(
        &mut self,
        recorder: &mut Recorder,
        by: Author,
        path: &str,
        text: &str,
    ) -> Result<std::io::Result<()>> {
        match self.workspace.write(path, text.as_bytes())? {
            Written::Changed(changes) => {
                let dropped =
                    dropped_by(&changes, Edits::Certain, recorder.state(), self.objects())?;
                recorder.record_displaced(dropped)?;
                recorder.record_changes(by, changes)?;
            }
            Written::Unchanged => {}
            Written::Failed(cause) => return Ok(Err(cause)),
        }
        Ok(Ok(()))
    }

    /// Makes the files hold `target`, and returns the paths that this changed.
    pub fn put(
        &mut self,
        recorder: &mut Recorder,
        by: Author,
        target: &Files,
    ) -> Result<Vec<String>> {
        let plan = self.workspace.plan(target)?;
        losses::record_displaced_by(&plan, recorder)?;
        let applied = self.workspace.apply(plan.changes);
        let is_whole = applied.check_is_whole();
        let paths = paths_of(&applied.changes);
        self.record_found(recorder, by, applied.changes)?;
        is_whole.map(|()| paths)
    }

    /// Writes a file for whoever assigns the run's tasks.
    pub fn write_own(&mut self, recorder: &mut Recorder, path: &str, text: &str) -> Result<()> {
        self.take_path(recorder, path)?;
        let written = self.write(recorder, Author::Cycle, path, text)?;
        written.map_err(|cause| Error::failed(format!("cannot write {path}: {cause}")))
    }

    /// A file that no checkpoint holds stays where it is.
    pub fn move_own(&mut self, recorder: &mut Recorder, from: &str, to: &str) -> Result<()> {
        if let Some(entry) = self.workspace.entry(from) {
            let target = Files::from([(to.to_owned(), Some(entry)), (from.to_owned(), None)]);
            self.put(recorder, Author::Cycle, &target)?;
        }
        Ok(())
    }

    /// The run's net changes, for its ending. A failure here must not keep the run from ending.
    pub fn final_changes(&mut self, recorder: &mut Recorder) -> Vec<Change> {
        // A baseline that is ready costs nothing to keep, and lets the run be forked elsewhere.
        if recorder.state().manifest.is_none() && self.workspace.baseline_is_ready() {
            self.finish_baseline(recorder)
                .or_log("record the first checkpoint");
        }
        net_changes(self.objects(), recorder.state().files.drift())
            .or_log("describe the run's changes")
            .unwrap_or_default()
    }

    pub fn unlock_workdir(&mut self) {
        self.lock = None;
    }
}

/// Whose the changes are that were made while no process of ours looked on.
fn author_while_away(state: &RunState) -> Option<Author> {
    if state.actor_is_outside() {
        // Between two steps, the agent's next step takes them as its own.
        return state.step_is_open().then_some(Author::Model);
    }
    if state.deadline_of_unfinished_work().is_some() {
        Some(Author::Model)
    } else {
        Some(Author::Person)
    }
}

fn paths_of(changes: &[Change]) -> Vec<String> {
    changes.iter().map(|change| change.path.clone()).collect()
}
