//! Deletes old runs. A run that is going is never old, and a workdir's checkpoints stay as long as
//! any of its runs does.

use std::collections::HashSet;
use std::path::Path;

use super::going::is_going;
use crate::domain::{Context, LogFailure, Result};
use crate::host::{self, Dirs};
use crate::store::{self, Summary, WorkdirLock};
use crate::workspace::Objects;

/// Deletes the runs that have been quiet for `age_ms`, and returns how many there were.
pub fn prune(dirs: &Dirs, age_ms: u64) -> Result<usize> {
    let (old, kept): (Vec<_>, Vec<_>) = store::list_with_undo_records(dirs)
        .into_iter()
        .partition(|run| is_old(run, age_ms) && !has_a_race_s_copy(run));
    let needed: HashSet<_> = kept.iter().map(|run| &run.workdir).collect();
    let mut deleted = 0;
    for run in &old {
        std::fs::remove_dir_all(dirs.run(&run.run))
            .or_failed(format_args!("cannot delete run {}", run.run))?;
        if !needed.contains(&run.workdir) {
            delete_checkpoints(dirs, &run.workdir)?;
        }
        // The person never saw these in a list, so they are not counted either.
        if !store::is_undo_record(&run.run) {
            deleted += 1;
        }
    }
    let races = old.iter().filter_map(|run| run.race.as_ref());
    for race in races.filter(|race| !kept.iter().any(|run| run.race.as_ref() == Some(race))) {
        if dirs.race(race).exists() {
            std::fs::remove_dir_all(dirs.race(race))
                .or_failed(format_args!("cannot delete {race}"))?;
        }
    }
    Ok(deleted)
}

/// How many runs are old enough to be pruned, and stay for the sake of their copies.
pub fn kept_for_their_copies(dirs: &Dirs, age_ms: u64) -> usize {
    let is_kept = |run: &&Summary| is_old(run, age_ms) && has_a_race_s_copy(run);
    store::list(dirs).iter().filter(is_kept).count()
}

/// Without its run, a copy's work could no longer be applied.
fn has_a_race_s_copy(run: &Summary) -> bool {
    run.race.is_some() && run.workdir.exists()
}

fn is_old(run: &Summary, age_ms: u64) -> bool {
    let quiet_ms = host::now_ms().saturating_sub(run.updated);
    !run.live && !is_going(run) && quiet_ms >= age_ms
}

fn delete_checkpoints(dirs: &Dirs, workdir: &Path) -> Result<()> {
    let checkpoints = Objects::location_for(dirs, workdir);
    if !checkpoints.exists() {
        return Ok(());
    }
    // A run that has just started there needs them.
    let lock = WorkdirLock::take(dirs, workdir, "prune");
    let Some(_held) = lock.or_log("lock a workdir to prune its checkpoints") else {
        return Ok(());
    };
    host::fs::remove_tree(&dirs.containers(workdir))?;
    std::fs::remove_dir_all(&checkpoints)
        .or_failed(format_args!("cannot delete {}", checkpoints.display()))
}
