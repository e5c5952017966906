//! Holds the files to what the gate's [`Protection`](crate::gate::Protection) allows.
//!
//! An edit is checked before it is written. A command cannot be, so what it did is put back.

use super::{Checkpoints, paths_of};
use crate::domain::{Author, Entry, Event, Files, Result, Speaker};
use crate::engine::recorder::Recorder;
use crate::engine::words;
use crate::state::{Drift, RunState};
use crate::tools::Proposal;

impl Checkpoints {
    /// Whether protection lets the model make this edit.
    pub fn allows(&self, state: &RunState, proposal: &Proposal) -> Result<bool> {
        let path = &proposal.path;
        // The model may take back its own additions, so the measure is the person's version.
        let original = match state.files.drift().get(path) {
            Some(drift) if self.protection.covers(path, state) => {
                self.contents(drift.original.as_ref())?
            }
            _ => proposal.before.clone(),
        };
        let proposed = Some(proposal.after.as_bytes());
        Ok(self
            .protection
            .allows(path, original.as_deref(), proposed, state))
    }

    /// Puts back the protected files that were changed by other means than an edit.
    pub fn enforce_protection(&mut self, recorder: &mut Recorder) -> Result<()> {
        let state = recorder.state();
        let mut originals = Files::new();
        for (path, drift) in state.files.drift() {
            if self.protection.covers(path, state) && self.is_weakened(state, path, drift)? {
                originals.insert(path.clone(), drift.original.clone());
            }
        }
        let restored = self.put(recorder, Author::Protection, &originals)?;
        match words::put_back(&restored) {
            Some(news) => recorder.tell(Speaker::Engine, news),
            None => Ok(()),
        }
    }

    fn is_weakened(&self, state: &RunState, path: &str, drift: &Drift) -> Result<bool> {
        // A script that is no longer executable may be skipped without a word.
        if let Some(original) = &drift.original
            && let Some(current) = &drift.current
            && original.mode != current.mode
        {
            return Ok(true);
        }
        let original = self.contents(drift.original.as_ref())?;
        let current = self.contents(drift.current.as_ref())?;
        let is_allowed =
            self.protection
                .allows(path, original.as_deref(), current.as_deref(), state);
        Ok(!is_allowed)
    }

    fn contents(&self, entry: Option<&Entry>) -> Result<Option<Vec<u8>>> {
        match entry {
            Some(entry) => Ok(Some(self.objects().read(&entry.blob)?)),
            None => Ok(None),
        }
    }

    /// Swaps the original tests in for the model's, and returns the paths that this changed.
    pub fn set_aside(&mut self, recorder: &mut Recorder, originals: &Files) -> Result<Vec<String>> {
        let changes = self.workspace.plan(originals)?;
        // The model's work is recorded before it leaves the disk, so that a crash cannot strand it.
        recorder.record_changes(Author::SetAside, changes.clone())?;
        self.workspace.apply(&changes)?;
        Ok(paths_of(&changes))
    }

    /// Ends that swap, if there is one.
    pub fn put_back(&mut self, recorder: &mut Recorder) -> Result<()> {
        let set_aside = &recorder.state().files.set_aside;
        if set_aside.is_empty() {
            return Ok(());
        }
        let changes = self.workspace.plan(set_aside)?;
        self.workspace.apply(&changes)?;
        // This is recorded even when no file changed, because it is what ends the swap.
        recorder.record(Event::Changed {
            by: Author::PutBack,
            changes,
        })
    }
}
