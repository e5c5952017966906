//! Puts a stored run's files back, and says what that did.

use std::path::PathBuf;

use crate::domain::Result;
pub use crate::engine::restore::{Restored, StepFiles};
use crate::engine::restore::{restore as restore_step, restore_displaced};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::Reader;

/// Which files to bring back.
#[derive(Clone, Copy)]
pub enum RestorePoint<'a> {
    Step(usize, StepFiles),
    /// The versions that were overwritten, although they may have been the person's: those of
    /// these files, or of all if none is named.
    Displaced(&'a [String]),
}

/// What a restore has done.
pub struct Restoration {
    pub workdir: PathBuf,
    pub restored: Restored,
    /// Paths that checkpoints leave out, and that may therefore differ from how they were.
    pub uncovered: Vec<UncoveredPath>,
    /// Those that are known to.
    pub destroyed: Vec<String>,
    /// The files whose changes by the run have made way for displaced versions.
    pub work_replaced: Vec<String>,
    /// Says that an MCP server may have changed more than files.
    pub about_servers: Option<String>,
}

pub struct UncoveredPath {
    pub path: String,
    /// It is an ignored folder in which a tool has written some file, and that one is covered.
    pub is_partly_covered: bool,
}

pub fn restore(dirs: &Dirs, run: &str, point: RestorePoint) -> Result<Restoration> {
    let state = Reader::load_intact(&dirs.journal(run))?.into_state();
    let mut uncovered = Vec::new();
    let mut destroyed = Vec::new();
    let mut work_replaced = Vec::new();
    let mut about_servers = None;
    let restored = match point {
        RestorePoint::Displaced(paths) => {
            let restored = restore_displaced(dirs, &state, paths)?;
            for change in &restored.changes {
                let drift = state.files.drift().get(&change.path);
                if drift.is_some_and(|drift| drift.current == change.before) {
                    work_replaced.push(change.path.clone());
                }
            }
            restored
        }
        RestorePoint::Step(step, files) => {
            destroyed.extend(state.safekeeping.destroyed().iter().cloned());
            about_servers = state.servers.caveat_since(step);
            uncovered = uncovered_paths(&state);
            restore_step(dirs, &state, step, files)?
        }
    };
    Ok(Restoration {
        workdir: state.spec.workdir,
        restored,
        uncovered,
        destroyed,
        work_replaced,
        about_servers,
    })
}

fn uncovered_paths(state: &RunState) -> Vec<UncoveredPath> {
    let recorded = state.files.at(0);
    let destroyed = state.safekeeping.destroyed();
    let mut uncovered = Vec::new();
    for path in &state.hidden {
        // Nearly every test runner leaves a cache, which nobody misses.
        if recorded.contains_key(path) || destroyed.contains(path) || path.contains("cache") {
            continue;
        }
        let prefix = format!("{path}/");
        uncovered.push(UncoveredPath {
            path: path.clone(),
            is_partly_covered: recorded.keys().any(|it| it.starts_with(&prefix)),
        });
    }
    uncovered
}
