//! Swaps other versions in for the model's files, for one extra run of the gate.

use super::words;
use crate::domain::{Author, Displaced, Event, Files, Result};
use crate::engine::checkpoints::Checkpoints;
use crate::engine::recorder::Recorder;
use crate::gate::Substitutes;
use crate::state::RunState;
use crate::workspace::Transition;

impl Checkpoints {
    /// What to swap in, so that the gate runs the person's tests and settings on the model's
    /// source. Empty when that run would be no different.
    pub fn original_tests(&mut self, state: &RunState) -> Result<Files> {
        let swap = self.protection.original_tests(&self.project(state))?;
        let mut files = Files::new();
        // In any other run, these have been made for good.
        if state.spec.is_watched() {
            files = self.repairs(state)?.files;
        }
        files.extend(self.stored(state, swap)?);
        Ok(files)
    }

    /// What to swap in, so that the gate runs the model's tests on the person's source. Empty when
    /// the model has added or changed no test, or has changed no source.
    pub fn original_source(&mut self, state: &RunState) -> Result<Files> {
        let swap = self.protection.original_source(&self.project(state))?;
        self.stored(state, swap)
    }

    fn stored(&self, state: &RunState, swap: Substitutes) -> Result<Files> {
        let project = self.project(state);
        let mut files = Files::new();
        for (path, substitute) in swap {
            let entry = project.entry_for(&path, &substitute)?;
            if entry != self.workspace.entry(&path) {
                files.insert(path, entry);
            }
        }
        Ok(files)
    }

    /// Whether the swap only removes new test files, which can hardly have changed the others.
    pub fn only_added_test_files(&self, state: &RunState, swap: &Files) -> bool {
        let paths = swap.keys().map(String::as_str);
        swap.values().all(Option::is_none)
            && self
                .protection
                .only_adds_test_files(paths, &self.project(state))
    }

    /// Begins a swap.
    pub fn set_aside(&mut self, recorder: &mut Recorder, swap: &Files) -> Result<()> {
        let changes = self.workspace.plan(swap)?.changes;
        // The model's work is recorded before it leaves the disk, so that a crash cannot strand it.
        recorder.record_changes(Author::SetAside, changes.clone())?;
        self.workspace.apply(changes).check_is_whole()
    }

    /// Ends the swap, if there is one.
    pub fn put_back(&mut self, recorder: &mut Recorder) -> Result<()> {
        if recorder.state().files.set_aside.is_empty() {
            return Ok(());
        }
        self.cancel_changes_to_swapped_files(recorder)?;
        let plan = self.workspace.plan(&recorder.state().files.set_aside)?;
        let saved_meanwhile = plan
            .changes
            .iter()
            .filter(|it| plan.unexpected.contains(&it.path));
        recorder.record_displaced(saved_meanwhile.filter_map(Displaced::by).collect())?;
        let applied = self.workspace.apply(plan.changes);
        applied.check_is_whole()?;
        // This is recorded even when no file changed, because it is what ends the swap.
        recorder.record(Event::Changed {
            by: Author::PutBack,
            changes: applied.changes,
        })
    }

    /// Ends the swap in which an earlier process died. The person has had those files before them,
    /// so one that they have edited since stays as it is.
    pub fn end_abandoned_swap(&mut self, recorder: &mut Recorder) -> Result<()> {
        let files = &recorder.state().files;
        if files.set_aside.is_empty() {
            return Ok(());
        }
        let mut edited = Files::new();
        for (path, models) in &files.set_aside {
            self.workspace.scan_path(path)?;
            let found = self.workspace.entry(path);
            if found != *models && files.swapped_in.get(path) != Some(&found) {
                edited.insert(path.clone(), found);
            }
        }
        self.put_back(recorder)?;
        // Their edit was made to the original, so the model's work on that file makes way for it.
        let models = edited.keys().filter_map(|path| {
            let version = self.workspace.entry(path)?;
            let path = path.clone();
            Some(Displaced { path, version })
        });
        recorder.record_displaced(models.collect())?;
        let kept = self.put(recorder, Author::Person, &edited)?;
        recorder.remark(words::swap_was_abandoned(&kept))
    }

    /// A swap is no part of the files' history, but what the gate did to a swapped file is. So
    /// that history has to be led back to the model's version.
    fn cancel_changes_to_swapped_files(&self, recorder: &mut Recorder) -> Result<()> {
        let files = &recorder.state().files;
        let logged = files.at(files.len());
        let mut transitions = Vec::new();
        for (path, models) in &files.set_aside {
            if let Some(latest) = logged.get(path)
                && latest != models
            {
                transitions.push(Transition::new(path, latest.clone(), models.clone()));
            }
        }
        recorder.record_changes(Author::Gate, self.objects().describe_all(transitions)?)
    }
}
