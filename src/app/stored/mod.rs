//! What can be done with stored runs without driving them: find, read, list, follow, cancel, prune.

mod going;
mod listing;
mod prune;

use std::path::Path;

pub use going::{cancel, follow, going};
pub use listing::{ListedRun, spent_in_all, tree};
pub use prune::prune;

use crate::domain::Result;
use crate::host::Dirs;
use crate::state::{Outcome, RunState};
use crate::store::Reader;
use crate::trace;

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
