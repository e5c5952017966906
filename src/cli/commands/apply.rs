//! `apply`: brings a working copy's work into the person's files.

use crate::app::App;
use crate::app::copies::{self, Application};
use crate::app::race::{RaceResult, is_a_race};
use crate::cli::exit::Exit;
use crate::cli::output::{print, print_error, print_note};
use crate::cli::workdir::WorkdirFlag;
use crate::domain::{Error, Result};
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
        let run = self.resolve(app)?;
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

    fn resolve(&self, app: &App) -> Result<String> {
        let name = &self.run;
        if !is_a_race(name) {
            return store::resolve(&app.dirs, name, &self.workdir.folder()?);
        }
        match RaceResult::load(&app.dirs, name)?.winner() {
            Some(winner) => Ok(winner.id.clone()),
            None => Err(Error::input(format!("{name} has no winner")).help(format!(
                "name one of its runs; `spinloop-tui replay {name}` shows them"
            ))),
        }
    }
}
