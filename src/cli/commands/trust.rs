//! `trust`: accepts what a project's `spinloop.toml` and `.mcp.json` hold now.

use std::path::{Path, PathBuf};

use crate::app::{App, ProjectFile, ProjectServers};
use crate::cli::exit::Exit;
use crate::cli::output::print;
use crate::domain::{Error, PROJECT_FILE, PROJECT_SERVERS_FILE, Result};

#[derive(clap::Args)]
pub struct TrustFlags {
    /// The project's folder [default: the nearest with such a file]
    #[arg(long, value_name = "DIR")]
    workdir: Option<PathBuf>,
}

impl TrustFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let project = ProjectFile::find(self.workdir.as_deref())?;
        let root = project.as_ref().and_then(|it| it.path.parent());
        let servers = ProjectServers::find(root.or(self.workdir.as_deref()));
        if project.is_none() && servers.is_none() {
            let cause = format!("there is no {PROJECT_FILE} here, and no {PROJECT_SERVERS_FILE}");
            return Err(Error::input(cause).help("`spinloop-tui init --project` writes the first"));
        }
        if let Some(project) = project {
            project.accept(&app.dirs)?;
            show_trusted(&project.path, &project.text)?;
        }
        if let Some(servers) = servers {
            show_trusted(&servers.path, &servers.accept(&app.dirs)?)?;
        }
        Ok(Exit::Done)
    }
}

fn show_trusted(path: &Path, text: &str) -> Result<()> {
    let (text, path) = (text.trim_end(), path.display());
    print(&format!("{text}\n\ntrusted {path}, until it changes"))
}
