//! The source of the tools of MCP servers.
//!
//! A new run has its [`Servers`] list their tools into its spec, and from then on offers just
//! those. Nothing that a server says of a tool, such as that it only reads, is believed: every
//! call is opaque, and needs the person's leave.

mod child;
mod connection;
mod entry;
mod file;
mod observation;
mod server;
mod servers;

use std::sync::Arc;

use async_trait::async_trait;
use globset::{Glob, GlobMatcher};

pub use servers::Servers;

use super::arguments::{ArgumentBinding, Arguments};
use super::source::Supplies;
use super::tool::{Behaviour, Callable, Observation, Tool, ToolContext};
use crate::domain::{Context, McpTool, Question, Result, Spec};

pub fn add_tools(supplies: &mut Supplies, tools: &mut Vec<Tool>) -> Result<()> {
    let allowance = Allowance::of(supplies.spec)?;
    for (server, tool) in supplies.spec.mcp_tools() {
        let callable = Arc::new(ServerTool {
            server: server.name.clone(),
            own_name: tool.own_name.clone(),
        });
        let behaviour = if allowance.covers(tool) {
            Behaviour::Runs(callable)
        } else {
            Behaviour::RunsOnApproval(callable, approval_question)
        };
        tools.push(Tool {
            definition: tool.definition.clone(),
            binding: ArgumentBinding::ByName,
            behaviour,
        });
    }
    Ok(())
}

/// The globs of `--allow-tool`.
pub struct Allowance(Vec<GlobMatcher>);

impl Allowance {
    pub fn of(spec: &Spec) -> Result<Self> {
        let mut globs = Vec::new();
        for glob in &spec.allowed_tools {
            let glob = Glob::new(glob).or_input("--allow-tool takes a glob")?;
            globs.push(glob.compile_matcher());
        }
        Ok(Self(globs))
    }

    pub fn covers(&self, tool: &McpTool) -> bool {
        self.0.iter().any(|glob| is_match(glob, tool))
    }

    /// Those that match none of the run's tools.
    pub fn idle_globs(&self, spec: &Spec) -> Vec<&str> {
        let is_idle = |glob: &&GlobMatcher| !spec.mcp_tools().any(|(_, it)| is_match(glob, it));
        let idle = self.0.iter().filter(is_idle);
        idle.map(|matcher| matcher.glob().glob()).collect()
    }
}

fn is_match(glob: &GlobMatcher, tool: &McpTool) -> bool {
    tool.names().iter().any(|name| glob.is_match(name))
}

/// The short arguments come first, so that a file's contents cannot push its path out of sight.
fn approval_question(name: &str, arguments: &Arguments) -> Question {
    let fields = arguments.fields().iter();
    let mut lines = Vec::from_iter(fields.map(|(name, value)| format!("{name}: {value}")));
    lines.sort_by_key(String::len);
    Question::Tool {
        name: name.to_owned(),
        arguments: lines.join("\n"),
    }
}

struct ServerTool {
    server: String,
    own_name: String,
}

#[async_trait]
impl Callable for ServerTool {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Observation> {
        let server = context.servers.named(&self.server)?;
        Ok(server.call(&self.own_name, arguments).await)
    }
}
