//! What a run changed, as far as its record alone can tell. This serves where there are no
//! checkpoints, as for a trace file.

use crate::domain::{Change, Result};
use crate::store::Reader;

/// Each editing step has to be read from the disk, and nobody reads a longer list of patches.
const MAX_EDITING_STEPS: usize = 500;

/// The changes up to `last_step`: the net changes if the run ended there, or else each edit.
pub fn recorded_changes(reader: &Reader, last_step: usize) -> Result<Vec<Change>> {
    let state = reader.state();
    // Another tool's record has an ending too, but nothing has worked out its net changes.
    if state.spec.origin.is_none()
        && let Some(net_changes) = reader.detail(last_step)?.net_changes
    {
        return Ok(net_changes);
    }
    let editing_steps = (0..=last_step.min(state.step())).filter(|step| {
        let summary = state.timeline.get(*step);
        summary.is_some_and(|summary| summary.edited && !summary.reverted)
    });
    let mut changes = Vec::new();
    for step in editing_steps.take(MAX_EDITING_STEPS) {
        for (author, change) in reader.detail(step)?.changes {
            if !author.is_outside() {
                changes.push(change);
            }
        }
    }
    Ok(changes)
}
