//! `.mcp.json`: the MCP servers that a project lists, for us and for other agents.
//!
//! It was as a rule written for another agent, so one that is not trusted stops no run.

use std::path::{Path, PathBuf};

use super::{App, Trust};
use crate::domain::{LogFailure, PROJECT_SERVERS_FILE, Result};
use crate::engine::ServersFile;
use crate::host::{self, Dirs};

/// Far more than anyone would read before trusting it.
const MAX_FILE_MIB: u64 = 1;

#[derive(Clone, Debug)]
pub struct ProjectServers {
    pub path: PathBuf,
    /// The hash of the contents that the person has accepted for this command alone.
    accepted: Option<String>,
}

impl ProjectServers {
    /// The file in the folder where a run would work.
    pub fn find(workdir: Option<&Path>) -> Option<Self> {
        let folder = workdir.unwrap_or(Path::new(".")).canonicalize().ok()?;
        let path = folder.join(PROJECT_SERVERS_FILE);
        path.is_file().then_some(Self {
            path,
            accepted: None,
        })
    }

    /// Trusts the present contents from now on, and gives them.
    pub fn accept(&self, dirs: &Dirs) -> Result<String> {
        let text = self.read()?;
        // The file may hold keys, so the record has only its hash.
        Trust::give(&self.path, &host::sha256(text.as_bytes()), dirs)?;
        Ok(text)
    }

    pub fn accept_for_now(&mut self) {
        self.accepted = self.hash().or_log("read the project's MCP servers");
    }

    /// It looks afresh, because an earlier run of this process may have changed the file.
    pub(super) fn is_trusted(&self, dirs: &Dirs) -> bool {
        self.is_trusted_for_good(dirs) || self.hash().is_ok_and(|it| self.accepted == Some(it))
    }

    pub(super) fn for_a_run(&self, dirs: &Dirs) -> ServersFile {
        ServersFile {
            path: self.path.clone(),
            is_optional: self.accepted.is_some() && !self.is_trusted_for_good(dirs),
        }
    }

    fn is_trusted_for_good(&self, dirs: &Dirs) -> bool {
        self.hash()
            .is_ok_and(|hash| Trust::of(&self.path, &hash, dirs) == Trust::Given)
    }

    fn hash(&self) -> Result<String> {
        Ok(host::sha256(self.read()?.as_bytes()))
    }

    fn read(&self) -> Result<String> {
        host::fs::read_text(&self.path, "the project's MCP servers", MAX_FILE_MIB)
    }
}

impl App {
    /// The same app, whose runs use these servers while they are trusted.
    pub fn with_project_servers(self, project_servers: Option<ProjectServers>) -> Self {
        Self {
            project_servers,
            ..self
        }
    }
}
