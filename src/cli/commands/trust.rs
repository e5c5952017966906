//! `trust`: accepts what a project's `spinloop.toml` holds now.

use std::path::PathBuf;

use crate::app::{App, ProjectFile};
use crate::cli::exit::Exit;
use crate::cli::output::print;
use crate::domain::{Error, PROJECT_FILE, Result};

#[derive(clap::Args)]
pub struct TrustFlags {
    /// The project's folder [default: the nearest with such a file]
    #[arg(long, value_name = "DIR")]
    workdir: Option<PathBuf>,
}

impl TrustFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let Some(project) = ProjectFile::find(self.workdir.as_deref())? else {
            return Err(Error::input(format!("there is no {PROJECT_FILE} here"))
                .help("`spinloop-tui init --project` writes one"));
        };
        project.accept(&app.dirs)?;
        let (text, path) = (project.text.trim_end(), project.path.display());
        print(&format!("{text}\n\ntrusted {path}, until it changes"))?;
        Ok(Exit::Done)
    }
}
