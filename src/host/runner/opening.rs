//! The one line in which a run says what confines its tools and its gate, and what is left open.

use super::{Confinement, Launcher};
use crate::domain::{Error, ModelKind, Result, Scope, Spec};
use crate::host::JobKind;

const SANDBOX_IS_OFF: &str = "sandbox: off, so the tools and the gate run with all your rights";
const NOTHING_IS_CONFINED: &str = "sandbox: none, so the gate has all your rights; see --container";
const NO_SERVER_IS_CONFINED: &str =
    "sandbox: none, so the MCP servers and any gate have all your rights; see --container";

/// Something that starts jobs, by the name that the person knows it by.
struct Part {
    name: &'static str,
    kind: JobKind,
}

/// The error says why the run must not start. A run in which no command runs unasked says nothing.
pub fn opening_note(launcher: &Launcher, spec: &Spec, actor: ModelKind) -> Result<Option<String>> {
    let parts = parts_of(spec, actor);
    let is_confined = |part: &&Part| launcher.is_for_the_sandbox(part.kind);
    let (inside, outside): (Vec<_>, Vec<_>) = parts.iter().partition(is_confined);

    let Some(first) = inside.first() else {
        // The person's own agent has just the same rights, and would hear of it at every turn.
        let is_worth_saying = has_commands(spec) && actor != ModelKind::Outside;
        let line = match (spec.autonomous, is_worth_saying) {
            (true, _) => Some(SANDBOX_IS_OFF),
            (false, _) if !spec.mcp_servers.is_empty() => Some(NO_SERVER_IS_CONFINED),
            (false, true) => Some(NOTHING_IS_CONFINED),
            (false, false) => None,
        };
        return Ok(line.map(String::from));
    };
    let confinement = launcher
        .confinement(first.kind)
        .ok_or_else(cannot_confine)?;

    let names = |parts: Vec<&Part>| parts.iter().map(|part| part.name.to_owned()).collect();
    let mut left_open: Vec<String> = names(outside);
    let remote = spec.mcp_servers.iter().filter(|server| server.is_remote);
    left_open.extend(remote.map(|server| format!("the MCP server `{}`", server.name)));
    // The line has a word of its own for `.git`.
    let opened = spec
        .sandbox
        .allow_write
        .iter()
        .filter(|it| !it.ends_with(".git"));
    left_open.extend(opened.map(|folder| format!("writing {}", folder.display())));
    Ok(Some(describe(confinement, &names(inside), left_open)))
}

/// The actor comes first, since an agent's confinement is the loosest.
fn parts_of(spec: &Spec, actor: ModelKind) -> Vec<Part> {
    let (name, kind) = match (actor, spec.autonomous) {
        (ModelKind::AgentCli, true) => ("the agent", JobKind::AutonomousAgent),
        (ModelKind::AgentCli, false) => ("the agent", JobKind::Agent),
        // It was started by the person, as a notification is for them.
        (ModelKind::Outside, _) => ("your agent", JobKind::Notify),
        (_, true) => ("the tools", JobKind::Tool),
        (_, false) if spec.sandbox.container.is_some() => ("the tools", JobKind::ApprovedTool),
        (_, false) => ("commands that you approve", JobKind::ApprovedTool),
    };
    let mut parts = vec![Part { name, kind }];
    if has_commands(spec) || spec.sandbox.scope == Scope::All {
        parts.push(Part {
            name: "the gate",
            kind: JobKind::Gate,
        });
    }
    if spec.mcp_servers.iter().any(|server| !server.is_remote) {
        parts.push(Part {
            name: "the MCP servers",
            kind: JobKind::Server,
        });
    }
    parts
}

/// Whether the run has commands of the person's own, which go on to run the model's code.
fn has_commands(spec: &Spec) -> bool {
    let mut tools = spec.program.iter().flat_map(|program| &program.tools);
    spec.commands().next().is_some()
        || spec.held_out.is_some()
        || tools.any(|tool| tool.body.is_some())
}

fn describe(confinement: Confinement, inside: &[String], mut left_open: Vec<String>) -> String {
    let mut limits = vec!["writes stay in the workdir"];
    if confinement.guards_git {
        limits.push(".git is read-only");
    } else {
        left_open.push(".git".to_owned());
    }
    if confinement.has_network {
        left_open.push("the network".to_owned());
    } else {
        limits.push("no network");
    }
    left_open.extend(confinement.gaps);

    let mut line = format!(
        "sandbox: {} confines {} ({})",
        confinement.name,
        inside.join(" and "),
        limits.join(", ")
    );
    if !left_open.is_empty() {
        line += &format!("; left open here: {}", left_open.join(", "));
    }
    line
}

fn cannot_confine() -> Error {
    Error::input("this system cannot confine commands: it has neither bubblewrap nor Landlock")
        .help("give --container IMAGE, to run them in Docker or Podman")
        .help(
            "or give --sandbox off, or set sandbox = \"off\" in config.toml, \
             to run them with all your rights",
        )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Check;
    use crate::host::Dirs;

    /// On a system that has no sandbox.
    fn note(spec: &Spec) -> Result<Option<String>> {
        let launcher = Launcher::new(spec, &Dirs::at("/nowhere".into()).unwrap());
        opening_note(&launcher.without_sandbox(), spec, ModelKind::Script)
    }

    #[test]
    fn an_autonomous_run_is_refused_where_nothing_can_confine_it() {
        let mut spec = Spec {
            autonomous: true,
            ..Spec::default()
        };
        assert_eq!(note(&spec), Err(cannot_confine()));

        spec.sandbox.scope = Scope::Off;
        assert_eq!(note(&spec).unwrap().unwrap(), SANDBOX_IS_OFF);
    }

    #[test]
    fn a_run_that_asks_before_each_command_needs_no_sandbox_and_says_that_its_gate_has_none() {
        let mut spec = Spec::default();
        assert_eq!(note(&spec), Ok(None));

        spec.gate.push(Check::Command("make test".to_owned()));
        assert_eq!(note(&spec).unwrap().unwrap(), NOTHING_IS_CONFINED);
    }
}
