//! `restore`: puts the files as they were after a step, and says how to undo that.

use crate::app::restore::{self, Restoration, RestorePoint};
use crate::app::{App, report};
use crate::cli::exit::Exit;
use crate::cli::output::{print, print_note};
use crate::cli::workdir::WorkdirFlag;
use crate::domain::{Result, text};
use crate::store;

/// As many paths as keep the note to about a line.
const MAX_UNCOVERED: usize = 6;

#[derive(clap::Args)]
pub struct RestoreFlags {
    run: String,

    /// The step; 0 undoes the run
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    at: usize,

    /// Bring back that step's work even though the ratchet undid it
    #[arg(long)]
    unreverted: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl RestoreFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let point = RestorePoint {
            run: store::resolve(&app.dirs, &self.run, &self.workdir.folder()?)?,
            step: self.at,
            unreverted: self.unreverted,
        };
        let restoration = restore::restore(&app.dirs, &point)?;
        if !restoration.uncovered.is_empty() {
            let paths = text::some_of(&restoration.uncovered, MAX_UNCOVERED);
            print_note(&format!(
                "checkpoints do not cover what commands did to {paths}"
            ));
        }
        print(&describe(&point, &restoration))?;
        Ok(Exit::Done)
    }
}

fn describe(point: &RestorePoint, restoration: &Restoration) -> String {
    let RestorePoint { run, step, .. } = point;
    let Some(undo) = &restoration.undo else {
        return format!("the files are already as they were after step {step}");
    };
    let workdir = restoration.workdir.display();
    let mut lines = format!("{workdir} is as it was after step {step} of run {run}\n");
    for change in &restoration.changes {
        lines += &format!("  {}\n", report::effect(change));
    }
    lines + &format!("undo this with: spinloop-tui restore {undo} --at 0")
}
