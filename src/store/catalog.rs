//! Naming, finding and listing stored runs. A run's id is the name of its folder.
//!
//! A restore leaves an undo record, which holds what it overwrote. That is a journal like a run's,
//! so it can be restored in turn, but listings leave it out.

use std::cmp::Reverse;
use std::path::Path;

use super::Summary;
use crate::domain::{Error, LogFailure, Result, text};
use crate::host::{self, Dirs};

const UNDO_PREFIX: &str = "undo-";
const SEE_RUNS: &str = "`spinloop-tui runs` lists the stored runs";

/// As many ids as fit on the line of an error.
const MAX_IDS_SHOWN: usize = 6;

/// The stored runs, newest first.
pub fn list(dirs: &Dirs) -> Vec<Summary> {
    newest_first(dirs, &run_ids(dirs))
}

/// In no order.
pub fn run_ids(dirs: &Dirs) -> Vec<String> {
    let mut ids = stored_ids(dirs);
    ids.retain(|id| !is_undo_record(id));
    ids
}

pub fn list_with_undo_records(dirs: &Dirs) -> Vec<Summary> {
    newest_first(dirs, &stored_ids(dirs))
}

/// The ids of the undo records that restores and forks of a run have left, the oldest first.
pub fn undo_records_of(dirs: &Dirs, run: &str) -> Vec<String> {
    let mut ids = stored_ids(dirs);
    ids.retain(|id| is_undo_record(id));
    let mut records = newest_first(dirs, &ids);
    records.retain(|record| record.parent.as_ref().is_some_and(|it| it.run == run));
    records.into_iter().rev().map(|it| it.run).collect()
}

/// Removes a record that could not be begun. The reason why is the error that the person needs,
/// so a failure here is only logged.
pub fn discard(dirs: &Dirs, id: &str) {
    std::fs::remove_dir_all(dirs.run(id)).or_log("remove an unfinished record");
}

/// Turns an id, a unique prefix of one, or `last` into an id.
pub fn resolve(dirs: &Dirs, name: &str, workdir: &Path) -> Result<String> {
    if name == "last" {
        return last_in(dirs, workdir);
    }
    let mut fitting = stored_ids(dirs);
    fitting.retain(|id| !name.is_empty() && id.starts_with(name));
    fitting.sort();
    match fitting.as_slice() {
        [id] => Ok(id.clone()),
        [] => Err(Error::input(format!("there is no run `{name}`")).help(SEE_RUNS)),
        several => {
            let ids = text::some_of(several, MAX_IDS_SHOWN);
            let message = format!("`{name}` is ambiguous: it fits {ids}");
            Err(Error::input(message).help("give more of the id"))
        }
    }
}

pub fn new_run_id(dirs: &Dirs) -> String {
    unused_id(dirs, "")
}

pub fn new_undo_id(dirs: &Dirs) -> String {
    unused_id(dirs, UNDO_PREFIX)
}

pub fn is_undo_record(id: &str) -> bool {
    id.starts_with(UNDO_PREFIX)
}

fn last_in(dirs: &Dirs, workdir: &Path) -> Result<String> {
    let runs = list(dirs);
    let newest_in = |folder: &Path| runs.iter().find(|run| run.belongs_to(folder));
    match newest_in(workdir).or_else(|| newest_in(host::project_root(workdir)?)) {
        Some(summary) => Ok(summary.run.clone()),
        None => {
            let message = format!("no run has been made in {}", workdir.display());
            Err(Error::input(message).help(SEE_RUNS))
        }
    }
}

fn unused_id(dirs: &Dirs, prefix: &str) -> String {
    loop {
        let id = format!("{prefix}{:08x}", fastrand::u32(..));
        if !dirs.run(&id).exists() {
            return id;
        }
    }
}

fn newest_first(dirs: &Dirs, ids: &[String]) -> Vec<Summary> {
    let readable = ids.iter().filter_map(|id| Summary::load(dirs, id));
    let mut runs: Vec<_> = readable.collect();
    runs.sort_by_key(|run| Reverse(run.updated));
    runs
}

fn stored_ids(dirs: &Dirs) -> Vec<String> {
    let Some(folders) = std::fs::read_dir(dirs.runs()).or_log("list the stored runs") else {
        return Vec::new();
    };
    let names = folders.flatten().map(|folder| folder.file_name());
    names.flat_map(|name| name.into_string()).collect()
}
