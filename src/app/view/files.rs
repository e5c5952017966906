//! The changes that the journal does not hold, and that are worked out from the files.

use crate::app::{Feed, recorded_changes};
use crate::domain::{Change, LogFailure, Result};
use crate::engine::net_changes;
use crate::tools;
use crate::workspace::{Confined, Objects};

/// The net effect of the run up to the end of a step. Where its checkpoints are not to be had,
/// the patches in its record have to do.
pub fn changes_by(feed: &Feed, step: usize) -> Result<Vec<Change>> {
    if feed.is_stored()
        && let Some(changes) = from_checkpoints(feed, step).or_log("read the checkpoints")
    {
        return Ok(changes);
    }
    recorded_changes(feed.reader(), step)
}

fn from_checkpoints(feed: &Feed, step: usize) -> Result<Vec<Change>> {
    let state = feed.state();
    let objects = Objects::open(feed.dirs(), &state.spec.workdir)?;
    match state.timeline.get(step) {
        Some(summary) if step < state.step() => {
            net_changes(&objects, &state.files.drift_at(summary.files_end))
        }
        // The last step includes what came after its end, such as the return to the best state.
        _ => net_changes(&objects, state.files.drift()),
    }
}

/// What the pending call would do to its file. `None` unless it is an edit that would work.
pub fn proposed_change(feed: &Feed) -> Option<Change> {
    let state = feed.state();
    let call = state.pending_call()?;
    let files = Confined::open(&state.spec.workdir, feed.dirs()).or_log("open the workdir")?;
    let proposal = tools::preview_edit(&state.spec, call, &files)?;

    let before = proposal.before.unwrap_or_default();
    let before = String::from_utf8_lossy(&before);
    Some(Change::between(&proposal.path, &before, &proposal.after))
}
