//! What a run keeps of its MCP servers.
//!
//! How a server is started is not among it, since that often holds a key. The run keeps where
//! that is written, and a hash by which to tell that it has not changed.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{MAX_TOOL_NAME_BYTES, Spec, ToolDef};

/// The file in which a project lists its servers, for us and for other agents.
pub const PROJECT_SERVERS_FILE: &str = ".mcp.json";

const TOOL_PREFIX: &str = "mcp__";
const SEPARATOR: &str = "__";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct McpServer {
    pub name: String,
    pub file: PathBuf,
    /// Of its entry in that file.
    pub sha256: String,
    /// It is reached over HTTP, and so is no process of the run's.
    pub is_remote: bool,
    /// As it listed them when the run began.
    pub tools: Vec<McpTool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct McpTool {
    /// What its server calls it.
    pub own_name: String,
    pub definition: ToolDef,
}

impl McpTool {
    /// `mcp__SERVER__TOOL`, in the letters and the length that every provider takes, and with a
    /// number at its end if that name `is_taken`.
    pub fn name_for(server: &str, tool: &str, is_taken: impl Fn(&str) -> bool) -> String {
        let is_unfit = |letter: char| !letter.is_ascii_alphanumeric() && letter != '-';
        let whole = format!("{TOOL_PREFIX}{server}{SEPARATOR}{tool}").replace(is_unfit, "_");
        let ending_in = |end: &str| {
            let kept = whole.len().min(MAX_TOOL_NAME_BYTES - end.len());
            format!("{}{end}", &whole[..kept])
        };
        let mut name = ending_in("");
        let mut number = 1;
        while is_taken(&name) {
            number += 1;
            name = ending_in(&format!("_{number}"));
        }
        name
    }

    /// The server's part of such a name. `None` for the name of any other tool.
    pub fn server_in(name: &str) -> Option<&str> {
        let (server, _) = name.strip_prefix(TOOL_PREFIX)?.split_once(SEPARATOR)?;
        Some(server)
    }

    /// In a `.loop` program, `-` is a minus.
    pub fn name_in_a_program(&self) -> String {
        self.definition.name.replace('-', "_")
    }

    pub fn names(&self) -> [String; 2] {
        [self.definition.name.clone(), self.name_in_a_program()]
    }
}

impl Spec {
    pub fn mcp_tools(&self) -> impl Iterator<Item = (&McpServer, &McpTool)> {
        let servers = self.mcp_servers.iter();
        servers.flat_map(|server| server.tools.iter().map(move |tool| (server, tool)))
    }

    /// The tool that goes by this name, with its server.
    pub fn mcp_tool(&self, name: &str) -> Option<(&McpServer, &McpTool)> {
        self.mcp_tools()
            .find(|(_, tool)| tool.names().iter().any(|it| it == name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_that_every_provider_takes() {
        let name = |server, tool| McpTool::name_for(server, tool, |_| false);

        assert_eq!(name("git", "git_log"), "mcp__git__git_log");
        assert_eq!(name("my.time", "get-now"), "mcp__my_time__get-now");
        assert_eq!(name("café", "a b"), "mcp__caf___a_b");
        assert_eq!(name("s", &"x".repeat(128)).len(), 64);
    }

    #[test]
    fn names_that_would_be_the_same_are_numbered() {
        let mut names: Vec<String> = Vec::new();
        for tool in ["a.b", "a_b", &"x".repeat(99), &"x".repeat(100)] {
            let is_taken = |name: &str| names.iter().any(|it| it == name);
            names.push(McpTool::name_for("s", tool, is_taken));
        }

        assert_eq!(names[..2], ["mcp__s__a_b", "mcp__s__a_b_2"]);
        assert_eq!(names[3], format!("{}_2", &names[2][..62]));
    }
}
