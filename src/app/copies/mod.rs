//! The working copies that we have made: listing and pruning them, and applying their work.
//!
//! A folder that the person named with `fork --workdir` is theirs. Its work can be applied, but it
//! is neither listed nor pruned.

mod apply;
mod commit;
mod superseded;
mod work;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use apply::{Application, apply};
use work::Work;

use super::start::worktree;
use super::stored;
use crate::domain::{Context, LogFailure, Result};
use crate::host::Dirs;
use crate::store::{self, Summary, WorkdirLock};
use crate::workspace::Workspace;

/// `copies --json` prints these, so the fields are public.
#[derive(Serialize)]
pub struct ListedCopy {
    pub path: PathBuf,
    /// The latest run in it, and the folder that it is a copy of, unless its runs are pruned.
    pub run: Option<String>,
    pub home: Option<PathBuf>,
    pub status: CopyStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CopyStatus {
    Live,
    /// It holds work that the person's files lack.
    Unapplied,
    Applied,
    Unchanged,
    /// There is no telling, because its run or its original is gone.
    Unknown,
}

impl CopyStatus {
    /// Whether nothing is lost with the copy.
    pub fn is_expendable(self) -> bool {
        matches!(self, Self::Applied | Self::Unchanged)
    }
}

pub fn list(dirs: &Dirs) -> Vec<ListedCopy> {
    let runs = store::list(dirs);
    let holders = [dirs.copies(), dirs.worktrees()]
        .into_iter()
        .flat_map(std::fs::read_dir);
    let mut paths: Vec<PathBuf> = holders
        .flatten()
        .flatten()
        .flat_map(|it| it.path().canonicalize())
        .collect();
    paths.sort();
    let describe = |path: PathBuf| {
        let latest = runs.iter().find(|run| run.workdir.starts_with(&path));
        let status = latest.and_then(|run| status_of(dirs, run).or_log("look at a copy's work"));
        ListedCopy {
            run: latest.map(|run| run.run.clone()),
            home: latest.map(|run| run.home().to_owned()),
            status: status.unwrap_or(CopyStatus::Unknown),
            path,
        }
    };
    paths.into_iter().map(describe).collect()
}

fn status_of(dirs: &Dirs, run: &Summary) -> Result<CopyStatus> {
    if run.live {
        return Ok(CopyStatus::Live);
    }
    let work = Work::of(dirs, &stored::state(dirs, &run.run)?)?;
    if work.files.is_empty() {
        return Ok(CopyStatus::Unchanged);
    }
    let merged = work.merge_into(&mut Workspace::create(dirs, &work.home)?)?;
    if merged.changes.is_empty() && merged.conflicts.is_empty() {
        Ok(CopyStatus::Applied)
    } else {
        Ok(CopyStatus::Unapplied)
    }
}

/// Deletes a copy in which no run is live. Its runs stay, and can still be applied.
pub fn remove(dirs: &Dirs, copy: &ListedCopy) -> Result<()> {
    let _lock = WorkdirLock::take(dirs, &copy.path, "prune")?;
    let run = copy
        .run
        .as_ref()
        .map(|run| stored::state(dirs, run))
        .transpose()?;
    std::fs::remove_dir_all(&copy.path)
        .or_failed(format_args!("cannot delete {}", copy.path.display()))?;
    if let Some(made) = run.and_then(|run| run.spec.worktree) {
        worktree::forget(&made);
    }
    Ok(())
}

/// Deletes the copy at `root`, with the folder that was made to hold it.
pub(super) fn remove_folder(root: &Path) -> std::io::Result<()> {
    std::fs::remove_dir_all(root.parent().unwrap_or(root))
}
