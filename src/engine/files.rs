//! Keeps the journal and the workdir in step: the baseline, who changed what, and protection.

use std::collections::BTreeMap;

use super::{Driver, words};
use crate::domain::{Author, Change, Entry, Error, Event, Files, Result, Speaker, text};
use crate::state::Drift;
use crate::workspace::{LeftOut, Objects, Recorded, Written};

/// The patch of each file that differs from what the person left.
pub fn net_changes(objects: &Objects, drift: &BTreeMap<String, Drift>) -> Result<Vec<Change>> {
    drift
        .iter()
        .map(|(path, drift)| objects.describe(path, drift.original.clone(), drift.current.clone()))
        .collect()
}

impl Driver {
    pub(super) fn start_baseline(&mut self) {
        self.workspace
            .start_baseline(self.protection.watched.clone());
    }

    pub(super) fn baseline(&mut self) -> Result<()> {
        self.control
            .handle
            .announce("taking the first checkpoint", None);
        let manifest = self.workspace.finish_baseline()?;
        let covered = self
            .workspace
            .recorded_paths()
            .filter(|path| self.protection.covers(path, self.state()));
        let mut protected: Vec<_> = covered.map(String::from).collect();
        protected.sort();
        let files = self.workspace.recorded_paths().len();
        self.record(Event::Baseline {
            manifest,
            files,
            protected,
        })?;
        self.report_skipped()
    }

    /// Takes up the files where an earlier process left them.
    pub(super) fn recover_files(&mut self) -> Result<()> {
        let state = self.journal.state();
        let Some(manifest) = &state.manifest else {
            self.start_baseline();
            return Ok(());
        };
        self.workspace.resume_from(Recorded {
            manifest,
            changed: &state.files.at(usize::MAX),
            hidden: &state.hidden,
            watched: &self.protection.watched,
        })?;
        self.put(Author::PutBack, &state.files.set_aside.clone())?;
        let state = self.state();
        match (state.is_hooked(), state.step_is_open()) {
            // The agent's next step will take these as its own.
            (true, false) => Ok(()),
            (true, true) => self.notice(Author::Model),
            _ if state.call_is_running() || state.in_flight.is_some() && state.model.is_agent() => {
                self.notice(Author::Model)
            }
            _ => self.notice(Author::Person),
        }
    }

    /// Whatever has changed since the last look, and was no action of ours, is the person's.
    pub(super) fn notice_person(&mut self) -> Result<()> {
        if self.state().manifest.is_none() {
            self.baseline()?;
        }
        self.notice(Author::Person)
    }

    pub(super) fn notice(&mut self, by: Author) -> Result<()> {
        let mut changes = self.workspace.scan()?;
        if by == Author::Model {
            let state = self.journal.state();
            let suspect = |path: &str| self.protection.covers(path, state);
            self.workspace
                .hide_moved_in(&mut changes, state.began_at, suspect);
        }
        self.record_changes(by, changes)?;
        self.report_skipped()?;
        if by == Author::Model {
            self.enforce_protection()
        } else {
            Ok(())
        }
    }

    pub(super) fn record_changes(&mut self, by: Author, changes: Vec<Change>) -> Result<()> {
        if changes.is_empty() {
            Ok(())
        } else {
            self.record(Event::Changed { by, changes })
        }
    }

    fn report_skipped(&mut self) -> Result<()> {
        let LeftOut { hidden, skipped } = self.workspace.take_left_out();
        if !hidden.is_empty() {
            self.record(Event::Hidden { paths: hidden })?;
        }
        if skipped.is_empty() {
            return Ok(());
        }
        self.note(format!(
            "skipped by checkpoints as too large, generated or unreadable: {}",
            text::some_of(skipped, 8)
        ))
    }

    /// Makes the files hold `target`, and returns the paths that this changed.
    pub(super) fn put(&mut self, by: Author, target: &Files) -> Result<Vec<String>> {
        let changes = self.workspace.plan(target)?;
        let paths = changes.iter().map(|change| change.path.clone()).collect();
        // Swapped-out work is recorded before it leaves the disk, so that a crash cannot strand it.
        if by == Author::SetAside {
            self.record_changes(by, changes.clone())?;
        }
        self.workspace.apply(&changes)?;
        match by {
            Author::SetAside => {}
            Author::PutBack if !self.state().files.set_aside.is_empty() => {
                self.record(Event::Changed { by, changes })?
            }
            _ => self.record_changes(by, changes)?,
        }
        Ok(paths)
    }

    /// Writes one of the prompt cycle's own files.
    pub fn write_own(&mut self, path: &str, text: &str) -> Result<()> {
        let theirs = self.workspace.scan_path(path)?;
        self.record_changes(Author::Person, theirs.into_iter().collect())?;
        match self.workspace.write(path, text.as_bytes())? {
            Written::Changed(change) => self.record_changes(Author::Cycle, vec![change]),
            Written::Unchanged => Ok(()),
            Written::Failed(cause) => Err(Error::failed(format!("cannot write {path}: {cause}"))),
        }
    }

    pub fn move_own(&mut self, from: &str, to: &str) -> Result<()> {
        let target = Files::from([
            (to.to_owned(), self.workspace.entry(from)),
            (from.to_owned(), None),
        ]);
        if target[to].is_some() {
            self.put(Author::Cycle, &target).map(drop)
        } else {
            Ok(())
        }
    }

    fn bytes(&self, entry: Option<&Entry>) -> Result<Option<Vec<u8>>> {
        entry
            .map(|entry| self.workspace.objects().read(&entry.blob))
            .transpose()
    }

    /// Whether protection lets a file that holds `current` be given `proposed`.
    pub(super) fn may_hold(
        &self,
        path: &str,
        current: Option<&[u8]>,
        proposed: &[u8],
    ) -> Result<bool> {
        let state = self.state();
        let drift = state
            .files
            .drift()
            .get(path)
            .filter(|_| self.protection.covers(path, state));
        let original = drift
            .map(|drift| self.bytes(drift.original.as_ref()))
            .transpose()?;
        Ok(self.protection.allows(
            path,
            original.as_ref().map_or(current, Option::as_deref),
            Some(proposed),
            state,
        ))
    }

    /// Puts back the protected files that were changed by other means than a file tool.
    pub(super) fn enforce_protection(&mut self) -> Result<()> {
        let (state, mut target) = (self.state(), Files::new());
        for (path, drift) in state
            .files
            .drift()
            .iter()
            .filter(|(path, _)| self.protection.covers(path, state))
        {
            let (original, now) = (
                self.bytes(drift.original.as_ref())?,
                self.bytes(drift.current.as_ref())?,
            );
            let mode_changed = drift
                .original
                .as_ref()
                .zip(drift.current.as_ref())
                .is_some_and(|(a, b)| a.mode != b.mode);
            if mode_changed
                || !self
                    .protection
                    .allows(path, original.as_deref(), now.as_deref(), state)
            {
                target.insert(path.clone(), drift.original.clone());
            }
        }
        let restored = self.put(Author::Protection, &target)?;
        let Some(first) = restored.first() else {
            return Ok(());
        };
        let text = format!(
            "Your changes to {} were put back. {}",
            text::some_of(&restored, 10),
            words::protected(first)
        );
        self.record(Event::Told {
            source: Speaker::Engine,
            text,
        })
    }
}
