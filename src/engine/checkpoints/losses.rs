//! Records what the person may have lost: versions that are overwritten, and files that no
//! checkpoint holds.

use std::collections::{HashMap, HashSet};

use super::Checkpoints;
use crate::domain::{Author, Change, Displaced, Result};
use crate::engine::recorder::Recorder;
use crate::state::{LoggedChange, RunState};
use crate::workspace::{Plan, is_cache, was_born_before};

/// Names whatever a plan would overwrite that is not surely the loop's own work.
pub(super) fn record_displaced_by(plan: &Plan, recorder: &mut Recorder) -> Result<()> {
    let safekeeping = &recorder.state().safekeeping;
    let may_be_theirs = |change: &&Change| {
        plan.unexpected.contains(&change.path)
            || safekeeping.is_at_stake(change.before.as_ref(), change.after.as_ref())
    };
    let at_stake = plan.changes.iter().filter(may_be_theirs);
    let files = at_stake.filter_map(Displaced::by).collect();
    recorder.record_displaced(files)
}

impl Checkpoints {
    /// Names a version that the model is about to replace unread, if its author is unsure.
    pub fn record_displaced_by_rewrite(&self, recorder: &mut Recorder, path: &str) -> Result<()> {
        let safekeeping = &recorder.state().safekeeping;
        let Some(version) = self.workspace.entry(path) else {
            return Ok(());
        };
        if safekeeping.model_has_read(path, &version)
            || !safekeeping.is_at_stake(Some(&version), None)
        {
            return Ok(());
        }
        let path = path.to_owned();
        recorder.record_displaced(vec![Displaced { path, version }])
    }

    /// Names the person's edits that a command's `changes` have written over.
    pub(super) fn record_edits_lost_to(
        &self,
        changes: &[Change],
        recorder: &mut Recorder,
    ) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let edits = standing_edits(recorder.state());
        let mut files = Vec::new();
        for change in changes {
            if let Some(edit) = edits.get(change.path.as_str())
                && !self.survives(edit, change)?
            {
                files.extend(Displaced::by(change));
            }
        }
        recorder.record_displaced(files)
    }

    /// Whether every line that an edit brought is still there after a later change.
    fn survives(&self, edit: &LoggedChange, later: &Change) -> Result<bool> {
        let objects = self.objects();
        let (Some(before), Some(edited), Some(now)) = (
            objects.text(edit.before.as_ref())?,
            objects.text(edit.after.as_ref())?,
            objects.text(later.after.as_ref())?,
        ) else {
            return Ok(false);
        };
        let accounted_for: HashSet<&str> = before.lines().chain(now.lines()).collect();
        Ok(edited.lines().all(|line| accounted_for.contains(line)))
    }

    /// Names what has become of the paths that checkpoints leave out, since the last look.
    /// `newly_hidden` are those that this look was the first to leave out.
    pub(super) fn record_destroyed(
        &mut self,
        recorder: &mut Recorder,
        by: Author,
        newly_hidden: &[String],
    ) -> Result<()> {
        let mut lost = self.uncovered.losses(newly_hidden);
        if by == Author::Person {
            self.uncovered.watch(newly_hidden.to_vec());
            return Ok(());
        }
        // What the gate rewrites before any work is done is its own, such as a log.
        if by == Author::Gate && recorder.state().step() == 0 {
            for path in &lost {
                self.uncovered.stop_watching(path);
            }
            return Ok(());
        }
        // An ignored file is recorded all the same, if git tracks it or a tool has written it.
        let changes = recorder.state().files.since(0);
        lost.retain(|path| !changes.iter().any(|change| change.path == *path));
        recorder.record_destroyed(lost)
    }

    /// Takes up the watch in a new process. If the loop was at work `unobserved`, what it deleted
    /// meanwhile is named.
    pub(super) fn resume_watch(&mut self, recorder: &mut Recorder, unobserved: bool) -> Result<()> {
        let state = recorder.state();
        let root = self.files().root().to_owned();
        let mut theirs = state.hidden.clone();
        theirs.retain(|path| was_born_before(&root.join(path), state.began_at));
        self.uncovered.watch(theirs);
        if !unobserved {
            return Ok(());
        }
        let mut gone = state.hidden[..state.hidden_at_start].to_vec();
        gone.retain(|path| {
            root.join(path).symlink_metadata().is_err() && !path.split('/').any(is_cache)
        });
        recorder.record_destroyed(gone)
    }
}

/// The person's edits that are the latest changes to their files.
fn standing_edits(state: &RunState) -> HashMap<&str, &LoggedChange> {
    let mut edits = HashMap::new();
    for change in state.files.since(0) {
        if change.by == Author::Person {
            edits.insert(change.path.as_str(), change);
        } else {
            edits.remove(change.path.as_str());
        }
    }
    edits
}
