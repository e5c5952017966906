//! Puts a stored run's files back as they were after a step, and says what that did.

use std::path::PathBuf;

use super::stored;
use crate::domain::{Change, Result};
use crate::engine::restore::{self, StepFiles};
use crate::host::Dirs;

/// Which files to bring back.
pub struct RestorePoint {
    pub run: String,
    pub step: usize,
    /// The step's own work is wanted, although the ratchet undid it.
    pub unreverted: bool,
}

/// What a restore has done.
pub struct Restoration {
    pub workdir: PathBuf,
    pub changes: Vec<Change>,
    /// The record that undoes the restore. There is none if no file had to change.
    pub undo: Option<String>,
    /// Paths that checkpoints leave out, and that may therefore differ from how they were.
    pub uncovered: Vec<String>,
}

pub fn restore(dirs: &Dirs, point: &RestorePoint) -> Result<Restoration> {
    let state = stored::state(dirs, &point.run)?;
    let files = if point.unreverted {
        StepFiles::Unreverted
    } else {
        StepFiles::AsLeft
    };
    let restored = restore::restore(dirs, &state, point.step, files)?;
    // Nearly every test runner leaves a cache, which nobody misses.
    let uncovered = state.hidden.iter().filter(|path| !path.contains("cache"));
    Ok(Restoration {
        uncovered: uncovered.cloned().collect(),
        workdir: state.spec.workdir,
        changes: restored.changes,
        undo: restored.undo,
    })
}
