//! The tools of MCP servers. The mock is a real process, and `real` has published servers.

mod calls;
mod files;
mod leave;
mod real;
mod trust;

use serde_json::{Value, json};

use crate::support::{Invocation, Project, Reply, call, read_repository_file, say};

/// The entry of the mock, once [`with_the_mock`] has put it in place.
pub fn mock() -> Value {
    json!({"command": "sh", "args": ["server.sh"], "env": {"NOTE": "${NOTE:-hello}"}})
}

/// A project whose `servers.json` lists the mock as `mock`.
pub fn with_the_mock() -> Project {
    let script = read_repository_file("tests/mock/mcp_server.sh");
    let project = Project::with(&[("server.sh", &script)]);
    list(&project, json!({"mock": mock()}));
    project
}

pub fn list(project: &Project, servers: Value) {
    project.write("servers.json", json!({"mcpServers": servers}).to_string());
}

/// A call to a tool of the mock.
pub fn mock_call(tool: &str) -> Reply {
    call(&format!("mcp__mock__{tool}"), json!({}))
}

/// A run on the servers of `servers.json`, in which these calls need no leave.
pub fn allowed<'a>(project: &'a Project, calls: &[Reply]) -> Invocation<'a> {
    let run = project.run_script(&[calls, &[say("Done.")]].concat());
    run.flags("--mcp servers.json --allow-tool 'mcp__*' --stall-patience 0")
}
