//! The working copies that we have made: listing and pruning them, and applying their work.
//!
//! A folder that the person named with `fork --workdir` is theirs. Its work can be applied, but it
//! is neither listed nor pruned.

mod apply;
mod commit;
mod superseded;
mod work;

use std::path::PathBuf;
use std::time::SystemTime;

use serde::Serialize;

pub use apply::{Application, apply};
use work::Work;

use super::start::worktree;
use super::stored;
use crate::domain::{Context, LogFailure, Result};
use crate::host::Dirs;
use crate::store::{self, Summary, WorkdirLock};
use crate::workspace::{self, Workspace};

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
    /// There is no telling, because its run or its original is gone, or because it has changes that
    /// `apply` would not bring: outside its workdir, or in its own repository.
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
        let its_runs = || runs.iter().filter(|run| run.workdir.starts_with(&path));
        let (latest, made_at) = (its_runs().next(), time_of_making(dirs, its_runs()));
        let status = latest.and_then(|run| status_of(dirs, run, made_at).or_log("judge a copy"));
        ListedCopy {
            run: latest.map(|run| run.run.clone()),
            home: latest.map(|run| run.home().to_owned()),
            status: status.unwrap_or(CopyStatus::Unknown),
            path,
        }
    };
    paths.into_iter().map(describe).collect()
}

/// A copy was whole when its first run began. Without a time for that, all of it counts as later.
fn time_of_making<'a>(dirs: &Dirs, runs: impl Iterator<Item = &'a Summary>) -> SystemTime {
    let begun = runs.flat_map(|run| dirs.journal(&run.run).metadata()?.created());
    begun.min().unwrap_or(SystemTime::UNIX_EPOCH)
}

fn status_of(dirs: &Dirs, run: &Summary, made_at: SystemTime) -> Result<CopyStatus> {
    if run.live {
        return Ok(CopyStatus::Live);
    }
    let state = stored::state(dirs, &run.run)?;
    let work = Work::of(dirs, &state)?;
    let merged = work.merge_into(&mut Workspace::create(dirs, &work.home)?)?;
    let has_changed_outside = |copy| workspace::has_changed_outside(copy, made_at);
    Ok(
        if !merged.changes.is_empty() || !merged.conflicts.is_empty() {
            CopyStatus::Unapplied
        } else if state.spec.copy.as_ref().is_some_and(has_changed_outside) {
            CopyStatus::Unknown
        } else if work.files.is_empty() {
            CopyStatus::Unchanged
        } else {
            CopyStatus::Applied
        },
    )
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
