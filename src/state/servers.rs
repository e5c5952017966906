//! What a run has done with its MCP servers, and what the person has allowed of that.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServerUse {
    /// The tools that the person has allowed for the rest of the run.
    pub allowed_tools: BTreeSet<String>,
    /// By server, the latest step that called it.
    last_called: BTreeMap<String, usize>,
}

impl ServerUse {
    pub(super) fn called(&mut self, server: String, step: usize) {
        self.last_called.insert(server, step);
    }

    pub fn has_called(&self, server: &str) -> bool {
        self.last_called.contains_key(server)
    }

    /// What to tell a person who goes back to after this step, if a server was called since.
    pub fn caveat_since(&self, step: usize) -> Option<String> {
        let since = self.last_called.iter().filter(|(_, last)| **last > step);
        let names = Vec::from_iter(since.map(|(name, _)| format!("`{name}`")));
        let servers = match names[..] {
            [] => return None,
            [_] => "server",
            _ => "servers",
        };
        Some(format!(
            "this cannot undo what the MCP {servers} {} did outside the workdir or in .git",
            names.join(" and ")
        ))
    }
}
