//! `apply` and `copies`: bring a working copy's work home, and clear the copies away.

use crate::app::copies::{self, Application, Applied, CopyStatus, ListedCopy};
use crate::app::{App, report};
use crate::cli::exit::Exit;
use crate::cli::output::{print, print_error, print_json, print_note};
use crate::cli::workdir::WorkdirFlag;
use crate::domain::{Error, Result, units};
use crate::store;

#[derive(clap::Args)]
pub struct ApplyFlags {
    run: String,

    /// Also commit those changes, and no others
    #[arg(long)]
    commit: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl ApplyFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let run = store::resolve(&app.dirs, &self.run, &self.workdir.folder()?)?;
        match copies::apply(&app.dirs, &run, self.commit)? {
            Application::Made(applied) => {
                if let Some(caveat) = &applied.caveat {
                    print_note(&format!("run {run} ended as {caveat}"));
                }
                print(&describe(&run, &applied))?;
                Ok(Exit::Done)
            }
            Application::Conflicts(conflicts) => {
                let cause = format!(
                    "the work conflicts with your files, so none was changed:\n  {}",
                    conflicts.join("\n  ")
                );
                let fix =
                    format!("`spinloop-tui export {run} --format patch` gives it to merge by hand");
                print_error(&Error::input(cause).help(fix));
                Ok(Exit::NotDone)
            }
        }
    }
}

fn describe(run: &str, applied: &Applied) -> String {
    let home = applied.home.display();
    let mut lines = match applied.undo {
        Some(_) => format!("the work of run {run} is in {home}"),
        None => format!("{home} has all the work of run {run} already"),
    };
    for change in &applied.changes {
        lines += &format!("\n  {}", report::effect_of_applying(change));
    }
    match (&applied.commit, &applied.undo) {
        (Some(commit), _) => {
            lines + &format!("\ncommitted as {commit}; undo this with: git revert {commit}")
        }
        (None, Some(undo)) => {
            lines + &format!("\nundo this with: spinloop-tui restore {undo} --at 0")
        }
        (None, None) => lines,
    }
}

#[derive(clap::Args)]
pub struct CopiesFlags {
    /// Print them as JSON
    #[arg(long, conflicts_with = "prune")]
    json: bool,

    /// Delete those whose work is applied, or that have none
    #[arg(long)]
    prune: bool,

    /// Delete the others too; `apply` still has what their runs recorded
    #[arg(long, requires = "prune")]
    force: bool,
}

impl CopiesFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let all = copies::list(&app.dirs);
        if self.json {
            print_json(&all)?;
        } else if self.prune {
            self.prune(app, all)?;
        } else if all.is_empty() {
            print("no working copies; `race` and `--worktree` make them")?;
        } else {
            print(&all.iter().map(line_of).collect::<String>())?;
        }
        Ok(Exit::Done)
    }

    fn prune(&self, app: &App, all: Vec<ListedCopy>) -> Result<()> {
        let (doomed, kept): (Vec<_>, Vec<_>) = all.into_iter().partition(|copy| {
            copy.status.is_expendable() || (self.force && copy.status != CopyStatus::Live)
        });
        for copy in &doomed {
            copies::remove(&app.dirs, copy)?;
            print(&format!("deleted  {}", line_of(copy)))?;
        }
        for copy in &kept {
            print(&format!("kept     {}", line_of(copy)))?;
        }
        if !self.force && kept.iter().any(|copy| copy.status != CopyStatus::Live) {
            print_note("--force deletes copies with unapplied work too");
        }
        print(&format!(
            "{} deleted",
            units::plural(doomed.len(), "folder")
        ))
    }
}

fn line_of(copy: &ListedCopy) -> String {
    let run = copy.run.as_deref().unwrap_or("no run");
    format!("{run:<8}  {:<9}  {}\n", copy.status, copy.path.display())
}
