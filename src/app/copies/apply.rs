//! Brings a copy's work into the person's files: all of it, or nothing.

use std::path::PathBuf;

use super::commit::PreparedCommit;
use super::work::Work;
use crate::app::report::{Report, Standing};
use crate::domain::{Change, Result};
use crate::engine::restore;
use crate::host::Dirs;
use crate::store::{Reader, WorkdirLock};
use crate::workspace::Workspace;

pub enum Application {
    Made(Applied),
    /// Nothing has changed. Each names a file, and says what stands in the way.
    Conflicts(Vec<String>),
}

pub struct Applied {
    pub home: PathBuf,
    pub changes: Vec<Change>,
    /// The record that undoes it. There is none if no file had to change.
    pub undo: Option<String>,
    /// The short id of the commit, if one was wanted and there was anything to commit.
    pub commit: Option<String>,
    /// How the run ended, if that was not as done.
    pub caveat: Option<String>,
}

pub fn apply(dirs: &Dirs, run: &str, commits: bool) -> Result<Application> {
    let state = Reader::load_intact(&dirs.journal(run))?.into_state();
    let work = Work::of(dirs, &state)?;
    let home = Workspace::check_workdir(&work.home)?;
    let _lock = WorkdirLock::take(dirs, &home, run)?;
    let mut workspace = Workspace::create(dirs, &home)?;

    let merged = work.merge_into(&mut workspace)?;
    if !merged.conflicts.is_empty() {
        return Ok(Application::Conflicts(merged.conflicts));
    }
    let prepared = if commits {
        Some(PreparedCommit::of(&work, &state)?)
    } else {
        None
    };
    let restored = restore::apply_all_or_nothing(dirs, &state, &mut workspace, merged.changes)?;
    let commit = match prepared.map(PreparedCommit::make) {
        Some(Err(error)) => {
            restore::take_back(&mut workspace, &restored.changes)?;
            return Err(error.help("no file was changed"));
        }
        made => made.transpose()?.flatten(),
    };

    let conclusion = Report::of(&state).conclusion;
    let is_verified = conclusion.standing == Standing::Verified;
    Ok(Application::Made(Applied {
        home,
        changes: restored.changes,
        undo: restored.undo,
        commit,
        caveat: (!is_verified).then(|| conclusion.to_string()),
    }))
}
