//! `apply`: brings a working copy's work into the person's files.

use crate::app::App;
use crate::app::copies::{self, Application};
use crate::app::race::winner_or_same;
use crate::cli::exit::Exit;
use crate::cli::output::{print, print_error, print_note};
use crate::cli::workdir::WorkdirFlag;
use crate::domain::Result;
use crate::store;

#[derive(clap::Args)]
pub struct ApplyFlags {
    /// A run, or a race for its winner
    run: String,

    /// Also commit those changes, and no others
    #[arg(long)]
    commit: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl ApplyFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let folder = self.workdir.folder()?;
        let name = winner_or_same(&app.dirs, &self.run, &folder)?;
        let run = store::resolve(&app.dirs, &name, &folder)?;
        match copies::apply(&app.dirs, &run, self.commit)? {
            Application::Made(applied) => {
                if let Some(caveat) = &applied.caveat {
                    print_note(&format!("run {run} ended as {caveat}"));
                }
                print(&applied.to_string())?;
                Ok(Exit::Done)
            }
            Application::Conflicts(conflicts) => {
                print_error(&conflicts);
                Ok(Exit::NotDone)
            }
        }
    }
}
