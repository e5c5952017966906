//! A run with its forks, and the files that going back to one of its steps has to put right.
//!
//! The forks count because the workdir may hold their work by now, none of which belongs in this
//! run.

use std::collections::{HashMap, HashSet};

use super::all_files;
use crate::domain::{Change, Files, LogFailure, Result};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::{self, Reader, Summary};
use crate::workspace::{Recorded, Workspace};

pub struct Family<'a> {
    run: &'a RunState,
    relatives: Vec<RunState>,
}

/// How the disk differs from the journal of a run that was cut off.
#[derive(Default)]
pub struct Unrecorded {
    /// What the call or the agent that was at work may have done, with what each path should hold.
    pub target: Files,
    /// The other paths that differ.
    pub left_alone: Vec<String>,
}

impl<'a> Family<'a> {
    pub fn of(dirs: &Dirs, run: &'a RunState) -> Self {
        let load = |id: &String| Reader::load(&dirs.journal(id)).or_log("read a related run");
        let ids = relatives(dirs, run);
        let relatives = ids
            .iter()
            .filter_map(load)
            .map(Reader::into_state)
            .collect();
        Self { run, relatives }
    }

    fn members(&self) -> impl Iterator<Item = &RunState> {
        self.relatives.iter().chain([self.run])
    }

    /// The paths that any of them is known to have changed, as the run had them at `mark`.
    pub fn target(&self, mark: usize) -> Files {
        let own = self.run.files.at(mark);
        let mut files = Files::new();
        for relative in &self.relatives {
            for (path, untouched) in relative.files.loops_files_at(0) {
                let entry = own.get(&path).cloned().unwrap_or(untouched);
                files.insert(path, entry);
            }
        }
        files.extend(self.run.files.loops_files_at(mark));
        files
    }

    /// Compares the disk with the journal of the last of them to work, if that was killed or
    /// failed. The caller holds the workdir's lock.
    pub fn unrecorded(&self, dirs: &Dirs, mark: usize) -> Result<Unrecorded> {
        let latest = self.members().max_by_key(|member| member.last_at);
        let Some(latest) = latest.filter(|latest| latest.was_cut_off()) else {
            return Ok(Unrecorded::default());
        };
        let Some(manifest) = &latest.manifest else {
            return Ok(Unrecorded::default());
        };
        let mut workspace = Workspace::open(dirs, &latest.spec.workdir)?;
        workspace.resume_from(Recorded {
            manifest,
            changed: &latest.files.at(latest.files.len()),
            hidden: &latest.hidden,
            watched: &[],
            hard_links: &latest.hard_links,
        })?;
        let mut changes = workspace.scan()?;
        workspace.hide_moved_in(&mut changes, latest.began_at, |_| false);

        let at_mark = all_files(workspace.objects(), self.run, mark)?;
        let deadline = latest.deadline_of_unfinished_work();
        let mut unrecorded = Unrecorded::default();
        for Change { path, .. } in changes {
            if deadline.is_some_and(|moment| !workspace.was_changed_after(&path, moment)) {
                let entry = at_mark.get(&path).cloned().flatten();
                unrecorded.target.insert(path, entry);
            } else {
                unrecorded.left_alone.push(path);
            }
        }
        Ok(unrecorded)
    }

    /// The blobs of every version that their changes name.
    pub fn known_blobs(&self) -> HashSet<&str> {
        let changes = self.members().flat_map(|member| member.files.since(0));
        let versions = changes.flat_map(|change| change.before.iter().chain(&change.after));
        versions.map(|version| version.blob.as_str()).collect()
    }
}

/// The other runs in the same workdir that descend by forks from the same first run.
fn relatives(dirs: &Dirs, state: &RunState) -> Vec<String> {
    let mut runs = store::list(dirs);
    // A session's runs name each other as parents too, but each builds on the last one's files.
    runs.retain(|run| run.session.is_none() || run.run == state.id);
    let mut parents = HashMap::new();
    for run in &runs {
        if let Some(parent) = &run.parent {
            parents.insert(run.run.as_str(), parent.run.as_str());
        }
    }
    let family = first_ancestor(&parents, &state.id);
    let is_relative = |run: &&Summary| {
        run.run != state.id
            && run.workdir == state.spec.workdir
            && first_ancestor(&parents, &run.run) == family
    };
    let relatives = runs.iter().filter(is_relative);
    relatives.map(|run| run.run.clone()).collect()
}

fn first_ancestor<'a>(parents: &HashMap<&str, &'a str>, mut run: &'a str) -> &'a str {
    // The count is bounded, because edited journals could name each other as parents.
    for _ in 0..parents.len() {
        match parents.get(run) {
            Some(parent) => run = parent,
            None => break,
        }
    }
    run
}
