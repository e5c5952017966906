//! `compare`: shows two runs side by side.

use crate::app::compare::{ComparedRow, Comparison};
use crate::app::{App, Feed};
use crate::cli::exit::Exit;
use crate::cli::launch;
use crate::cli::output::{has_terminal, print};
use crate::cli::workdir::WorkdirFlag;
use crate::domain::{Change, Result, text};
use crate::tui::Opening;

/// With the label and the gap, two of these make a line of 100 columns.
const VALUE_WIDTH: usize = 43;

#[derive(clap::Args)]
pub struct CompareFlags {
    /// A run, or a trace file
    #[arg(value_name = "RUN")]
    left: String,

    /// The one to show beside it
    #[arg(value_name = "RUN")]
    right: String,

    /// Print a table instead of opening the screen
    #[arg(long)]
    headless: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl CompareFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let workdir = self.workdir.folder()?;
        let left = Feed::replay(&app.dirs, &self.left, &workdir)?;
        let right = Feed::replay(&app.dirs, &self.right, &workdir)?;
        let comparison = Comparison::of(&left, &right)?;
        if !self.headless && has_terminal() {
            return launch::show(app, Opening::Compare(Box::new(comparison)));
        }
        print(&page(&comparison))?;
        Ok(Exit::Done)
    }
}

fn page(comparison: &Comparison) -> String {
    let totals: String = comparison.totals.iter().map(line).collect();
    let parting = comparison.parting();
    let steps: String = comparison.steps.iter().map(line).collect();
    let mut files: String = comparison.changes.iter().map(Change::unified).collect();
    if files.is_empty() {
        files = "their final files are the same".to_owned();
    }
    format!("{totals}\n{parting}\n{steps}\n{files}")
}

fn line(row: &ComparedRow) -> String {
    let left = text::headline(&row.left.text, VALUE_WIDTH);
    let right = text::headline(&row.right.text, VALUE_WIDTH);
    format!("{:<11}{left:<VALUE_WIDTH$}   {right}\n", row.label)
}
