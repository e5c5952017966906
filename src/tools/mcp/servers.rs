//! The servers of a live run, which end when this is dropped.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;

use super::file::{self, Listing};
use super::server::Server;
use crate::domain::{Error, McpServer, Result, Spec};
use crate::host::Dirs;

#[derive(Default)]
pub struct Servers {
    servers: Vec<Server>,
    /// What the person should know about their files of servers.
    pub remarks: Vec<String>,
}

impl Servers {
    /// For a new run. Of two servers with one name, that of the later file counts.
    pub fn in_files_of(spec: &Spec, dirs: &Dirs) -> Result<Self> {
        let mut listings: Vec<Listing> = Vec::new();
        for path in &spec.mcp_files {
            for listing in file::read(path)? {
                listings.retain(|earlier| earlier.name != listing.name);
                listings.push(listing);
            }
        }
        Self::of(listings, spec, dirs)
    }

    /// For a run that goes on. The model may have been able to write to their files, and must not
    /// choose what we start.
    pub fn as_they_were(spec: &Spec, dirs: &Dirs) -> Result<Self> {
        let mut listings = Vec::new();
        for server in &spec.mcp_servers {
            let is_it = |it: &Listing| it.name == server.name && it.sha256() == server.sha256;
            let Some(listing) = file::read(&server.file)?.into_iter().find(is_it) else {
                let (name, file) = (&server.name, server.file.display());
                let cause = format!("the MCP server `{name}` in {file} is not as the run had it");
                let fix = "put its entry back, or start a new run; \
                           a key that changes belongs in a ${VARIABLE}";
                return Err(Error::input(cause).help(fix));
            };
            listings.push(listing);
        }
        Self::of(listings, spec, dirs)
    }

    fn of(listings: Vec<Listing>, spec: &Spec, dirs: &Dirs) -> Result<Self> {
        let (mut servers, mut remarks) = (Vec::new(), Vec::new());
        for listing in listings {
            servers.extend(Server::of(listing, spec, dirs, &mut remarks)?);
        }
        Ok(Self { servers, remarks })
    }

    /// Starts them side by side, and gives what a new run keeps of them.
    pub async fn start(&self) -> Result<Vec<McpServer>> {
        let lists = try_join_all(self.servers.iter().map(Server::start)).await?;
        let mut names = BTreeSet::new();
        let mut records = Vec::new();
        for (server, listed) in self.servers.iter().zip(lists) {
            records.push(server.record(&listed, &mut names));
        }
        Ok(records)
    }

    /// Has the next result of each of these say that its server is not the one of before.
    pub fn note_a_new_start(&self, was_called: impl Fn(&str) -> bool) {
        let called = self.servers.iter().filter(|it| was_called(it.name()));
        called.for_each(Server::note_a_new_start);
    }

    pub(super) fn named(&self, name: &str) -> Result<&Server> {
        let found = self.servers.iter().find(|server| server.name() == name);
        found.ok_or_else(|| Error::failed(format!("the MCP server `{name}` was never started")))
    }
}
