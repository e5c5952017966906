//! `restore`: puts files back as a run had them, and says how to undo that.

use crate::app::restore::{self, Restoration, RestorePoint, StepFiles};
use crate::app::{App, report};
use crate::cli::exit::Exit;
use crate::cli::output::{print, print_note};
use crate::cli::workdir::WorkdirFlag;
use crate::domain::{Result, text};
use crate::store;

/// As many paths as keep a note to about a line.
const PATHS_NAMED: usize = 6;

#[derive(clap::Args)]
pub struct RestoreFlags {
    /// An id, a unique prefix of one, or `last`
    run: String,

    /// With --displaced, only these files
    #[arg(value_name = "FILE", conflicts_with = "at")]
    files: Vec<String>,

    /// The step; 0 undoes the run
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    #[arg(required_unless_present = "displaced")]
    at: Option<usize>,

    /// Bring back that step's work even though the ratchet undid it
    #[arg(long)]
    unreverted: bool,

    /// Bring back what the run overwrote, and that may have been yours
    #[arg(long, conflicts_with_all = ["at", "unreverted"])]
    displaced: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl RestoreFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let run = store::resolve(&app.dirs, &self.run, &self.workdir.folder()?)?;
        let point = match self.at {
            Some(step) if self.unreverted => RestorePoint::Step(step, StepFiles::Unreverted),
            Some(step) => RestorePoint::Step(step, StepFiles::AsLeft),
            None => RestorePoint::Displaced(&self.files),
        };
        let restoration = restore::restore(&app.dirs, &run, point)?;
        print_caveats(&restoration);
        print(&describe(&run, point, &restoration))?;
        Ok(Exit::Done)
    }
}

fn print_caveats(restoration: &Restoration) {
    let restored = &restoration.restored;
    let displaced = restored
        .displaced
        .iter()
        .map(|it| it.path.clone())
        .collect();
    let uncovered = Vec::from_iter(restoration.uncovered.iter().map(|it| {
        let part = if it.is_partly_covered {
            "the rest of "
        } else {
            ""
        };
        format!("{part}{}", it.path)
    }));
    let caveats = [
        (
            "this took the place of the run's own work, in",
            &restoration.work_replaced,
        ),
        ("checkpoints do not cover", &uncovered),
        ("no checkpoint can bring back", &restoration.destroyed),
        (
            "the run has no record of your changes, which stay, in",
            &restored.left_alone,
        ),
        ("this overwrote changes that may be yours, in", &displaced),
    ];
    for (words, paths) in caveats {
        if !paths.is_empty() {
            print_note(&format!("{words} {}", text::some_of(paths, PATHS_NAMED)));
        }
    }
    if let Some(caveat) = &restoration.about_servers {
        print_note(caveat);
    }
}

fn describe(run: &str, point: RestorePoint, restoration: &Restoration) -> String {
    let restored = &restoration.restored;
    let workdir = restoration.workdir.display();
    let is_whole = restored.left_alone.is_empty() && restoration.destroyed.is_empty();
    let mut lines = match (point, &restored.undo) {
        (RestorePoint::Displaced(_), None) => {
            format!("nothing that run {run} displaced is missing")
        }
        (RestorePoint::Displaced(_), Some(_)) => {
            format!("what run {run} displaced is back in {workdir}")
        }
        (RestorePoint::Step(step, _), None) if is_whole => {
            format!("the files are already as they were after step {step}")
        }
        (RestorePoint::Step(..), None) => "no file was changed".to_owned(),
        (RestorePoint::Step(step, _), Some(_)) => {
            let otherwise = if is_whole { "" } else { "otherwise " };
            format!("{workdir} is {otherwise}as it was after step {step} of run {run}")
        }
    };
    for change in &restored.changes {
        lines += &format!("\n  {}", report::effect(change));
    }
    if let Some(undo) = &restored.undo {
        lines += &format!("\nundo this with: spinloop-tui restore {undo} --at 0");
    }
    lines
}
