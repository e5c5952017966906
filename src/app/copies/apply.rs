//! Brings a copy's work into the person's files: all of it, or nothing.

use std::fmt;
use std::path::PathBuf;

use super::commit::PreparedCommit;
use super::work::Work;
use crate::app::report::{self, Report, Standing};
use crate::domain::{Change, Error, Result};
use crate::engine::restore;
use crate::host::Dirs;
use crate::store::{Reader, WorkdirLock};
use crate::workspace::Workspace;

pub enum Application {
    Made(Applied),
    /// Nothing has changed. It names each file, and says what stands in the way.
    Conflicts(Error),
}

/// It displays as what was done, and how to undo that.
pub struct Applied {
    run: String,
    home: PathBuf,
    changes: Vec<Change>,
    /// The record that undoes it. There is none if no file had to change.
    undo: Option<String>,
    /// The short id of the commit, if one was wanted and there was anything to commit.
    commit: Option<String>,
    /// How the run ended, if that was not as done.
    pub caveat: Option<String>,
}

pub fn apply(dirs: &Dirs, run: &str, commits: bool) -> Result<Application> {
    let state = Reader::load_intact(&dirs.journal(run))?.into_state();
    let work = Work::of(dirs, &state)?;
    if !work.home.is_dir() {
        let cause = format!(
            "{} is gone, and the run's copy was of that",
            work.home.display()
        );
        let fix = format!("`spinloop-tui export {run} --format patch` takes the work elsewhere");
        return Err(Error::input(cause).help(fix));
    }
    let home = Workspace::check_workdir(&work.home)?;
    let _lock = WorkdirLock::take(dirs, &home, run)?;
    let mut workspace = Workspace::create(dirs, &home)?;

    let merged = work.merge_into(&mut workspace)?;
    if !merged.conflicts.is_empty() {
        let files = merged.conflicts.join("\n  ");
        let cause = format!("the work conflicts with your files, so none was changed:\n  {files}");
        let fix = format!("`spinloop-tui export {run} --format patch` gives it to merge by hand");
        return Ok(Application::Conflicts(Error::input(cause).help(fix)));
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
        run: run.to_owned(),
        home,
        changes: restored.changes,
        undo: restored.undo,
        commit,
        caveat: (!is_verified).then(|| conclusion.to_string()),
    }))
}

impl fmt::Display for Applied {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (run, home) = (&self.run, self.home.display());
        match self.undo {
            Some(_) => write!(formatter, "the work of run {run} is in {home}")?,
            None => write!(formatter, "{home} has all the work of run {run} already")?,
        }
        for change in &self.changes {
            write!(formatter, "\n  {}", report::effect_of_applying(change))?;
        }
        if let Some(id) = &self.commit {
            write!(
                formatter,
                "\ncommitted as {id}, which `git reset HEAD~` takes back"
            )?;
        }
        match &self.undo {
            Some(id) => {
                write!(
                    formatter,
                    "\nundo this with: spinloop-tui restore {id} --at 0"
                )
            }
            None => Ok(()),
        }
    }
}
