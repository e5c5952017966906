//! Puts a stored run's files back, and says what that did.

use std::path::PathBuf;

use crate::domain::Result;
pub use crate::engine::restore::{Restored, StepFiles};
use crate::engine::restore::{restore as restore_step, restore_displaced};
use crate::host::Dirs;
use crate::store::Reader;

/// Which files to bring back.
#[derive(Clone, Copy)]
pub enum RestorePoint {
    Step(usize, StepFiles),
    /// The versions that were overwritten, although they may have been the person's.
    Displaced,
}

/// What a restore has done.
pub struct Restoration {
    pub workdir: PathBuf,
    pub restored: Restored,
    /// Paths that checkpoints leave out, and that may therefore differ from how they were.
    pub uncovered: Vec<String>,
    /// Those that are known to.
    pub destroyed: Vec<String>,
}

pub fn restore(dirs: &Dirs, run: &str, point: RestorePoint) -> Result<Restoration> {
    let state = Reader::load_intact(&dirs.journal(run))?.into_state();
    let mut uncovered = Vec::new();
    let mut destroyed = Vec::new();
    let restored = match point {
        RestorePoint::Displaced => restore_displaced(dirs, &state)?,
        RestorePoint::Step(step, files) => {
            destroyed.extend(state.safekeeping.destroyed().iter().cloned());
            uncovered.clone_from(&state.hidden);
            // Nearly every test runner leaves a cache, which nobody misses.
            uncovered.retain(|path| !path.contains("cache") && !destroyed.contains(path));
            restore_step(dirs, &state, step, files)?
        }
    };
    Ok(Restoration {
        workdir: state.spec.workdir,
        restored,
        uncovered,
        destroyed,
    })
}
