//! Writes the files that a tool has drafted: all of them, or none if one is not allowed.

use super::Checkpoints;
use crate::domain::{Author, Files, Result};
use crate::engine::dropped_edits::{Edits, dropped_by};
use crate::engine::recorder::Recorder;
use crate::tools::Draft;

impl Checkpoints {
    /// The inner error is for the model.
    pub fn write_drafts(
        &mut self,
        recorder: &mut Recorder,
        drafts: &[Draft],
    ) -> Result<Result<(), String>> {
        if drafts.is_empty() {
            return Ok(Ok(()));
        }
        // This stores what is about to be replaced, even in a file that git ignores.
        for draft in drafts {
            self.take_path(recorder, &draft.path)?;
        }
        for draft in drafts {
            if let Some(refusal) = self.refusal_of_draft(recorder.state(), draft)? {
                return Ok(Err(format!("no file was changed. {refusal}")));
            }
        }
        let plan = self.workspace.plan(&self.store_drafts(drafts)?)?;
        let dropped = dropped_by(
            &plan.changes,
            Edits::Certain,
            recorder.state(),
            self.objects(),
        )?;
        recorder.record_displaced(dropped)?;

        let applied = self.workspace.apply(plan.changes);
        let failures = applied.failures();
        recorder.record_changes(Author::Model, applied.changes)?;
        Ok(match failures {
            None => Ok(()),
            Some(failures) => Err(format!(
                "cannot write {failures}. Any other change was made"
            )),
        })
    }

    fn store_drafts(&self, drafts: &[Draft]) -> Result<Files> {
        let mut target = Files::new();
        for draft in drafts {
            let mut names = draft.moved_from.iter().chain([&draft.path]);
            let gives_its_mode = names.find_map(|name| self.workspace.entry(name));
            let entry = match &draft.contents {
                Some(bytes) => Some(self.workspace.store(bytes, gives_its_mode.as_ref())?),
                None => None,
            };
            target.insert(draft.path.clone(), entry);
        }
        Ok(target)
    }
}
