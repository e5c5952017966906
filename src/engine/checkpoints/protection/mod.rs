//! Holds the files to what the gate's [`Protection`](crate::gate::Protection) allows.
//!
//! An edit is checked before it is written. A command cannot be, so what it did is put back.

mod gate_rewrites;
mod revision;
mod run_files;
mod swap;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use run_files::RunFiles;

use super::Checkpoints;
use crate::domain::{Author, Change, Entry, Files, Result, Speaker, StageResult};
use crate::engine::recorder::Recorder;
use crate::gate::{Breach, Project, Substitute, Versions};
use crate::state::RunState;
use crate::tools::{Draft, Proposal};

/// What would undo every breach of protection.
#[derive(Default)]
struct Repairs {
    files: Files,
    /// By path, the parts of each file that were changed.
    parts: BTreeMap<String, Vec<String>>,
}

impl Checkpoints {
    /// Whether protection lets the model make this edit.
    pub fn allows(&self, state: &RunState, proposal: &Proposal) -> Result<bool> {
        Ok(self.breach_by(state, proposal)?.is_none())
    }

    /// Why it does not, in words for the model. The person's `note` may be empty.
    pub fn refusal(&self, state: &RunState, proposal: &Proposal, note: &str) -> Result<String> {
        let breach = self.breach_by(state, proposal)?;
        let parts = breach.map(|breach| breach.parts).unwrap_or_default();
        Ok(words::edit_refused(&proposal.path, &parts, note))
    }

    fn breach_by(&self, state: &RunState, proposal: &Proposal) -> Result<Option<Breach>> {
        let path = &proposal.path;
        let project = self.project(state);
        if !self.protection.concerns(path, &project) {
            return Ok(None);
        }
        // The model may take back its own additions, so the measure is the person's version.
        let before = if project.has_history_of(path) {
            project.original(path)?
        } else {
            proposal.before.clone()
        };
        let versions = Versions {
            path,
            before,
            after: Some(proposal.after.clone().into_bytes()),
        };
        self.protection.breach(&versions, &project)
    }

    /// Why the model may not have this draft written. Its file has just been checkpointed.
    pub(super) fn refusal_of_draft(
        &self,
        state: &RunState,
        draft: &Draft,
    ) -> Result<Option<String>> {
        let path = &draft.path;
        let project = self.project(state);
        if !self.protection.concerns(path, &project) {
            return Ok(None);
        }
        let versions = Versions {
            path,
            before: project.original(path)?,
            after: draft.contents.clone(),
        };
        let breach = self.protection.breach(&versions, &project)?;
        Ok(breach.map(|breach| words::edit_refused(path, &breach.parts, "")))
    }

    /// Puts back what is protected and was changed by other means than an edit.
    pub fn enforce_protection(&mut self, recorder: &mut Recorder) -> Result<()> {
        // A watched agent takes its orders from the person, who may have asked for that change.
        if recorder.state().spec.is_watched() {
            return Ok(());
        }
        let Repairs { files, mut parts } = self.repairs(recorder.state())?;
        let restored = self.put(recorder, Author::Protection, &files)?;
        parts.retain(|path, _| restored.contains(path));
        if parts.is_empty() {
            return Ok(());
        }
        recorder.tell(Speaker::Engine, words::put_back(&parts))
    }

    fn repairs(&self, state: &RunState) -> Result<Repairs> {
        let project = self.project(state);
        let mut repairs = Repairs::default();
        for (path, drift) in state.files.drift() {
            if let Some(breach) = self.breach_in(path, drift.current.as_ref(), &project)? {
                let repaired = project.entry_for(path, &breach.repair)?;
                repairs.files.insert(path.clone(), repaired);
                repairs.parts.insert(path.clone(), breach.parts);
            }
        }
        Ok(repairs)
    }

    fn breach_in(
        &self,
        path: &str,
        current: Option<&Entry>,
        project: &RunFiles,
    ) -> Result<Option<Breach>> {
        if !self.protection.concerns(path, project) {
            return Ok(None);
        }
        let original = project.original_entry(path);
        let modes = original.as_ref().zip(current);
        // A script that is no longer executable may be skipped without a word.
        if modes.is_some_and(|(original, current)| original.mode != current.mode)
            && self.protection.covers(path, project)
        {
            return Ok(Some(Breach::of_whole_file()));
        }
        let versions = Versions {
            path,
            before: project.read(original.as_ref())?,
            after: project.read(current)?,
        };
        let mut breach = self.protection.breach(&versions, project)?;
        // What a link holds is only a path, in which nothing can be mended.
        if let Some(breach) = &mut breach
            && current.is_some_and(run_files::is_link)
        {
            breach.repair = Substitute::Original;
        }
        Ok(breach)
    }

    /// The person's inline tests that are now in no file as they were, each as `PATH NAME`.
    pub fn lost_tests(&self, state: &RunState, stages: &[StageResult]) -> Result<Vec<String>> {
        let project = self.project(state);
        let mut lost = self.protection.lost_tests(&project)?;
        // Otherwise the counts of the first verdict show what has been turned off.
        if state.gate.expected.iter().any(|it| it.began_cut_short) {
            let passes = |name: &str| {
                let readings = stages.iter().filter_map(StageResult::tests);
                let mut passing = readings.flat_map(|reading| &reading.passing);
                passing.any(|test| test.ends_with(name))
            };
            lost.extend(
                self.protection
                    .tests_behind_new_conditions(&project, passes)?,
            );
        }
        Ok(lost)
    }

    /// The changed paths that must stay in protection's sight, wherever their files came from.
    pub(super) fn protected_among(&self, state: &RunState, changes: &[Change]) -> BTreeSet<String> {
        let project = self.project(state);
        let paths = changes.iter().map(|change| change.path.clone());
        paths
            .filter(|path| self.protection.covers(path, &project) || self.protection.surveys(path))
            .collect()
    }

    /// Has protection read the person's scripts, to learn which files they run.
    pub(super) fn survey(&mut self, state: &RunState) -> Result<()> {
        self.protection
            .survey(&RunFiles::new(&self.workspace, state))
    }

    pub(super) fn project<'a>(&'a self, state: &'a RunState) -> RunFiles<'a> {
        RunFiles::new(&self.workspace, state)
    }
}
