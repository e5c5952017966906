//! The options that bring the tools of MCP servers.

use std::path::{PathBuf, absolute};

use serde::{Deserialize, Serialize};

use crate::domain::Spec;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "tui", derive(clap::Args))]
#[cfg_attr(feature = "tui", command(next_help_heading = "MCP"))]
#[serde(default)]
pub struct McpOptions {
    /// Offer the tools of the MCP servers that this JSON file lists; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "FILE"))]
    pub mcp: Vec<PathBuf>,

    /// Let the model call these MCP tools without asking, as in 'mcp__git__*'; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "GLOB"))]
    pub allow_tool: Vec<String>,
}

impl McpOptions {
    pub(super) fn apply_to(&self, spec: &mut Spec) {
        for file in &self.mcp {
            // A path that has no absolute form is refused when it is read.
            let file = absolute(file).unwrap_or_else(|_| file.clone());
            spec.mcp_files.retain(|earlier| *earlier != file);
            spec.mcp_files.push(file);
        }
        spec.allowed_tools.extend_from_slice(&self.allow_tool);
    }
}
