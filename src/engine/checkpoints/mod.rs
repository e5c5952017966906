//! Keeps the journal and the workdir in step: the baseline, and who changed what.
//!
//! The disk does not say who wrote a file. So a checkpoint is taken on either side of anything
//! that can write: what it finds before is the person's, and what it finds after is that thing's.

mod protection;

use std::collections::BTreeMap;

use super::recorder::Recorder;
use crate::domain::{Author, Change, Error, Event, Files, LogFailure, Result, text};
use crate::gate::Protection;
use crate::state::{Drift, RunState};
use crate::store::WorkdirLock;
use crate::workspace::{Confined, LeftOut, Objects, Recorded, Workspace, Written};

/// A remark names this many files, and counts the rest.
const PATHS_NAMED: usize = 8;

pub struct Checkpoints {
    workspace: Workspace,
    protection: Protection,
    /// Keeps other runs out of the workdir, until this one has ended.
    lock: Option<WorkdirLock>,
}

/// The patch of each file that differs from what the person left.
pub fn net_changes(objects: &Objects, drift: &BTreeMap<String, Drift>) -> Result<Vec<Change>> {
    drift
        .iter()
        .map(|(path, drift)| objects.describe(path, drift.original.clone(), drift.current.clone()))
        .collect()
}

impl Checkpoints {
    pub fn new(workspace: Workspace, protection: Protection, lock: WorkdirLock) -> Self {
        Self {
            workspace,
            protection,
            lock: Some(lock),
        }
    }

    pub fn files(&self) -> &Confined {
        self.workspace.files()
    }

    pub fn objects(&self) -> &Objects {
        self.workspace.objects()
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
        recorder.record(Event::Baseline {
            manifest,
            files: self.workspace.recorded_paths().len(),
            protected,
        })?;
        self.record_left_out(recorder)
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
        })?;
        self.end_abandoned_swap(recorder)?;
        self.survey(recorder.state())?;
        match author_while_away(recorder.state()) {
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
        self.record_found(recorder, by, changes)?;
        self.record_left_out(recorder)
    }

    /// Records the person's change to one file, which is about to be written.
    pub fn take_before_write(&mut self, recorder: &mut Recorder, path: &str) -> Result<()> {
        let theirs = self.workspace.scan_path(path)?;
        self.record_found(recorder, Author::Person, Vec::from_iter(theirs))
    }

    fn record_found(
        &mut self,
        recorder: &mut Recorder,
        by: Author,
        changes: Vec<Change>,
    ) -> Result<()> {
        let mut paths = changes.iter().map(|change| &change.path);
        let scripts_changed = by.is_outside() && paths.any(|path| self.protection.surveys(path));
        recorder.record_changes(by, changes)?;
        if scripts_changed {
            self.survey(recorder.state())?;
        }
        Ok(())
    }

    fn record_left_out(&mut self, recorder: &mut Recorder) -> Result<()> {
        let LeftOut { hidden, skipped } = self.workspace.take_left_out();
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
            Written::Changed(change) => recorder.record_changes(by, vec![change])?,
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
        let changes = self.workspace.plan(target)?;
        let paths = paths_of(&changes);
        self.workspace.apply(&changes)?;
        recorder.record_changes(by, changes)?;
        Ok(paths)
    }

    /// Writes a file for whoever assigns the run's tasks.
    pub fn write_own(&mut self, recorder: &mut Recorder, path: &str, text: &str) -> Result<()> {
        self.take_before_write(recorder, path)?;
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
    let agent_was_working = state.in_flight.is_some() && state.model.is_agent();
    if state.call_is_running() || agent_was_working {
        Some(Author::Model)
    } else {
        Some(Author::Person)
    }
}

fn paths_of(changes: &[Change]) -> Vec<String> {
    changes.iter().map(|change| change.path.clone()).collect()
}
