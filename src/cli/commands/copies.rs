//! `copies`: lists the working copies, and clears them away.

use crate::app::App;
use crate::app::copies::{self, CopyStatus, ListedCopy};
use crate::cli::exit::Exit;
use crate::cli::output::{print, print_json, print_note};
use crate::domain::{Result, units};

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
