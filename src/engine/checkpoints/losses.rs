//! Records what the person may have lost: versions that are overwritten, and files that no
//! checkpoint holds.

use super::Checkpoints;
use crate::domain::{Author, Change, Displaced, Result};
use crate::engine::recorder::Recorder;
use crate::workspace::{LeftOut, Losses, Plan, is_cache, was_born_before};

/// Names whatever a plan would overwrite that is not surely the loop's own work.
pub(super) fn record_displaced_by(plan: &Plan, recorder: &mut Recorder) -> Result<()> {
    let safekeeping = &recorder.state().safekeeping;
    let may_be_theirs = |change: &&Change| {
        plan.unexpected.contains(&change.path)
            || safekeeping.is_at_stake(&change.path, change.before.as_ref(), change.after.as_ref())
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
            || !safekeeping.is_at_stake(path, Some(&version), None)
        {
            return Ok(());
        }
        let path = path.to_owned();
        recorder.record_displaced(vec![Displaced { path, version }])
    }

    /// Names what has become of the paths that checkpoints leave out, since the last look.
    pub(super) fn record_destroyed(
        &mut self,
        recorder: &mut Recorder,
        by: Author,
        left_out: &LeftOut,
    ) -> Result<()> {
        let Losses {
            mut removed,
            overwritten,
        } = self.uncovered.losses(&left_out.hidden);
        match by {
            Author::Person => {
                self.uncovered.watch(left_out.hidden.clone());
                self.uncovered.watch_repositories(&left_out.repositories);
                return Ok(());
            }
            // A gate that rewrites a log or a report of its own does so as a matter of course.
            Author::Gate => {
                for path in &overwritten {
                    self.uncovered.stop_watching(path);
                }
            }
            _ => removed.extend(overwritten),
        }
        // An ignored file is recorded all the same, if git tracks it or a tool has written it.
        let changes = recorder.state().files.since(0);
        removed.retain(|path| !changes.iter().any(|change| change.path == *path));
        recorder.record_destroyed(removed)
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
