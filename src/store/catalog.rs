//! Finding and listing stored runs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Reader, is_live};
use crate::domain::{Error, Parent, Reason, Result, Usd, text};
use crate::host::Dirs;
use crate::state::RunState;

/// Starts the id of the record that a restore leaves so that it can be undone. Such records are not listed.
pub const UNDO_PREFIX: &str = "undo-";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub run: String,
    pub goal: String,
    pub model: String,
    pub workdir: PathBuf,
    /// The folder that a worktree was made from.
    pub made_from: Option<PathBuf>,
    pub done: bool,
    pub reason: Option<Reason>,
    pub live: bool,
    pub steps: usize,
    pub cost: Option<Usd>,
    pub parent: Option<Parent>,
    pub session: Option<String>,
    /// It is a prompt cycle.
    pub cycles: bool,
    /// When the last event was written, in milliseconds since 1970.
    pub updated: u64,
    /// The journal's size.
    pub bytes: u64,
}

impl Summary {
    pub(super) fn of(state: &RunState, bytes: u64) -> Self {
        let reason = state.ending.as_ref().map(|ending| ending.reason);
        Self {
            run: state.id.clone(),
            goal: text::headline(&state.spec.goal, 200),
            model: state.model.spec.to_string(),
            workdir: state.spec.workdir.clone(),
            made_from: state
                .spec
                .worktree
                .as_ref()
                .map(|worktree| worktree.made_from.clone()),
            done: reason == Some(Reason::GoalMet),
            reason,
            live: false,
            steps: state.step(),
            cost: state.totals.known_cost(),
            parent: state.parent.clone(),
            session: state.spec.session.clone(),
            cycles: state.spec.cycles.is_some(),
            updated: state.last_at,
            bytes,
        }
    }

    pub fn belongs_to(&self, workdir: &Path) -> bool {
        self.workdir == workdir || self.made_from.as_deref() == Some(workdir)
    }

    pub fn load(dirs: &Dirs, id: &str) -> Option<Self> {
        let bytes = dirs.journal(id).metadata().ok()?.len();
        let saved = std::fs::read(dirs.run(id).join("summary.json")).ok();
        let saved = saved
            .and_then(|json| serde_json::from_slice::<Self>(&json).ok())
            .filter(|saved| saved.bytes == bytes);
        let summary = saved.or_else(|| {
            Some(Self::of(
                &Reader::load(&dirs.journal(id)).ok()?.state,
                bytes,
            ))
        })?;
        Some(Self {
            live: is_live(dirs, id),
            run: id.to_owned(),
            ..summary
        })
    }
}

pub fn new_id(dirs: &Dirs, prefix: &str) -> String {
    loop {
        let id = format!("{prefix}{:08x}", fastrand::u32(..));
        if !dirs.run(&id).exists() {
            return id;
        }
    }
}

fn ids(dirs: &Dirs) -> Vec<String> {
    let entries = std::fs::read_dir(dirs.runs())
        .into_iter()
        .flatten()
        .flatten();
    entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect()
}

/// Stored runs, newest first.
pub fn list(dirs: &Dirs, with_undo_records: bool) -> Vec<Summary> {
    let listed = ids(dirs)
        .into_iter()
        .filter(|id| with_undo_records || !id.starts_with(UNDO_PREFIX));
    let mut runs: Vec<_> = listed.filter_map(|id| Summary::load(dirs, &id)).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.updated));
    runs
}

/// Turns an id, a unique prefix of one, or `last` into an id.
pub fn resolve(dirs: &Dirs, name: &str, workdir: &Path) -> Result<String> {
    let see_runs = "`spinloop-tui runs` lists the stored runs";
    if name == "last" {
        let here = list(dirs, false)
            .into_iter()
            .find(|run| run.belongs_to(workdir));
        let none = || {
            Error::input(format!("no run has been made in {}", workdir.display())).help(see_runs)
        };
        return here.map(|run| run.run).ok_or_else(none);
    }
    let mut found: Vec<_> = ids(dirs)
        .into_iter()
        .filter(|id| !name.is_empty() && id.starts_with(name))
        .collect();
    found.sort();
    match found.len() {
        0 => Err(Error::input(format!("there is no run `{name}`")).help(see_runs)),
        1 => Ok(found.remove(0)),
        _ => Err(Error::input(format!(
            "`{name}` is ambiguous: it fits {}",
            text::some_of(&found, 6)
        ))
        .help("give more of the id")),
    }
}
