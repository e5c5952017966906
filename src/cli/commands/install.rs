//! `install`: gives an agent our skills and plugin, or takes them away again.

use std::path::PathBuf;

use crate::agent_cli::AgentCli;
use crate::cli::exit::Exit;
use crate::cli::output::print;
use crate::cli::workdir::WorkdirFlag;
use crate::domain::{Error, Result};
use crate::{hook, host};

const NOT_ON_PATH: &str = "note: these call `spinloop-tui`, which is not on PATH; \
                           `cargo install --locked --path .` puts it there";

#[derive(clap::Args)]
pub struct InstallFlags {
    agent: &'static AgentCli,

    /// Install into your home folder
    #[arg(long, conflicts_with = "project")]
    user: bool,

    /// Install into this project (the default)
    #[arg(long)]
    project: bool,

    /// Remove what was installed
    #[arg(long)]
    uninstall: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl InstallFlags {
    pub fn execute(&self) -> Result<Exit> {
        let base = self.base()?;
        let files = if self.uninstall {
            hook::uninstall(self.agent, &base)?
        } else {
            hook::install(self.agent, &base)?
        };
        let mut lines: Vec<_> = files.iter().map(ToString::to_string).collect();
        if files.is_empty() {
            let base = base.display();
            lines.push(format!("nothing of ours is installed in {base}"));
        }
        if !self.uninstall && host::find_program("spinloop-tui").is_none() {
            lines.push(NOT_ON_PATH.to_owned());
        }
        print(&lines.join("\n"))?;
        Ok(Exit::Done)
    }

    fn base(&self) -> Result<PathBuf> {
        let project = self.workdir.folder()?;
        if self.user {
            host::home().ok_or_else(|| Error::input("there is no home folder"))
        } else {
            Ok(project)
        }
    }
}
