//! `attach` and `cancel`: reach a run that another process drives.

use crate::app::{App, Feed, stored};
use crate::cli::exit::Exit;
use crate::cli::output::{has_terminal, print};
use crate::cli::workdir::WorkdirFlag;
use crate::cli::{farewell, launch};
use crate::domain::Result;
use crate::headless;
use crate::tui::Opening;

#[derive(clap::Args)]
pub struct AttachFlags {
    run: Option<String>,

    /// Print the steps instead of opening the screen
    #[arg(long)]
    headless: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl AttachFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let id = stored::going(&app.dirs, self.run.as_deref(), &self.workdir.folder()?)?;
        if !self.headless && has_terminal() {
            let feed = Feed::attach(&app.dirs, &id)?;
            return launch::show(app, Opening::Run(Box::new(feed)));
        }
        let state = stored::follow(&app.dirs, &id, headless::print_record)?;
        print(&farewell::with_commands(&state))?;
        Ok(Exit::of_run(&state))
    }
}

#[derive(clap::Args)]
pub struct CancelFlags {
    run: Option<String>,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl CancelFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let id = stored::going(&app.dirs, self.run.as_deref(), &self.workdir.folder()?)?;
        stored::cancel(&app.dirs, &id)?;
        print(&farewell::with_commands(&stored::state(&app.dirs, &id)?))?;
        Ok(Exit::Done)
    }
}
