//! What can be done with stored runs without driving them: find, read, list, follow, cancel, prune.

mod going;
mod listing;
mod prune;
mod selection;

use std::path::Path;

pub(super) use going::{FOLLOW_INTERVAL, ask_to_end, is_going, keep_asking};
pub use going::{cancel, follow, going, is_below};
pub use listing::{ListedRun, own_spend, spent_in_all, tree, tree_of};
pub use prune::{kept_for_their_copies, prune};
pub use selection::{ModelTotals, RunOutcome, Selection, Tally, totals_by_model};

use crate::domain::{Change, Result};
use crate::engine::{self, transitions};
use crate::host::Dirs;
use crate::state::{Outcome, RunState};
use crate::store::Reader;
use crate::trace;
use crate::workspace::Objects;

/// A stored run as its journal has it now.
pub fn state(dirs: &Dirs, id: &str) -> Result<RunState> {
    Ok(Reader::load(&dirs.journal(id))?.into_state())
}

/// The result of a run that has reached `state`, which may know of an ending that was not stored.
pub fn outcome(dirs: &Dirs, state: &RunState) -> Result<Outcome> {
    Reader::load(&dirs.journal(&state.id))?.outcome_as(state)
}

/// Writes a stored run as a trace file.
pub fn save_trace(dirs: &Dirs, id: &str, path: &Path) -> Result<()> {
    trace::save(&Reader::load(&dirs.journal(id))?, path)
}

/// The patch of each file that differs from what the person left.
pub fn net_changes(dirs: &Dirs, state: &RunState) -> Result<Vec<Change>> {
    let drift = state.files.drift();
    if drift.is_empty() {
        return Ok(Vec::new());
    }
    engine::net_changes(&Objects::open(dirs, &state.spec.workdir)?, drift)
}

/// The run's net changes, as a patch that `git apply` takes.
pub fn patch(dirs: &Dirs, state: &RunState) -> Result<Vec<u8>> {
    let workdir = &state.spec.workdir;
    let changes: Vec<_> = transitions(state.files.drift()).collect();
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let home = state.spec.home().unwrap_or(workdir);
    Objects::open(dirs, workdir)?.git_patch(&changes, home)
}
