//! What a version has to support before it may go on with a run, and whether this one does.

use crate::domain::{Error, Result, Spec, text};
use crate::state::RunState;
use crate::{store, tools};

/// A version that does not know `--require-proof` would call such a run done without it.
const REQUIRE_PROOF: &str = "require_proof";
const HELD_OUT: &str = "held_out";
/// One that does not know races would give each branch the whole budget.
const RACE: &str = "race";
/// One that does not know WebAssembly would offer other tools, or take a helper for a built-in.
const WASM: &str = "wasm";
/// One that does not know MCP would go on without the servers' tools.
const MCP: &str = "mcp";

/// One that does not know `watch` would try to go on with the agent's conversation.
const WATCH: &str = "watch";
/// One that does not know these would go on with the run unconfined.
const CONTAINER: &str = "container";
const READ_ONLY_GIT: &str = "read_only_git";
/// The entries of a run's `requires` that this version can honour.
const SUPPORTED: &[&str] = &[
    REQUIRE_PROOF,
    HELD_OUT,
    RACE,
    CONTAINER,
    READ_ONLY_GIT,
    WASM,
    MCP,
    WATCH,
];
/// A refusal names this many of the others, and counts the rest.
const REQUIREMENTS_NAMED: usize = 6;

/// The `requires` of a run of this spec.
pub fn of(spec: &Spec) -> Vec<String> {
    let entries = [
        spec.require_proof.then_some(REQUIRE_PROOF),
        spec.held_out.is_some().then_some(HELD_OUT),
        spec.race.is_some().then_some(RACE),
        spec.sandbox.container.is_some().then_some(CONTAINER),
        spec.sandbox.read_only_git.then_some(READ_ONLY_GIT),
        tools::uses_modules(spec).then_some(WASM),
        (!spec.mcp_servers.is_empty()).then_some(MCP),
        spec.is_watched().then_some(WATCH),
    ];
    entries.into_iter().flatten().map(String::from).collect()
}

/// Refuses to resume or fork a record that this process cannot do justice to.
pub fn check_can_go_on(stored: &RunState) -> Result<()> {
    let id = &stored.id;
    let mut unsupported = stored.requires.clone();
    unsupported.retain(|entry| !SUPPORTED.contains(&entry.as_str()));
    if !unsupported.is_empty() {
        let needs = text::plain(&text::some_of(unsupported, REQUIREMENTS_NAMED));
        let cause = format!("run {id} requires {needs}, which this spinloop-tui does not have");
        return Err(Error::input(cause).help("upgrade spinloop-tui; `replay` still works"));
    }
    if stored.spec.uses_closures() {
        let cause = format!("run {id} used closures, which ended with their program");
        return Err(Error::input(cause).help("`replay` and `restore` still work"));
    }
    if let Some(agent) = &stored.spec.watched {
        let agent = text::plain(agent);
        let cause = format!("run {id} only watched {agent}, which keeps its own conversation");
        let fix = format!("`restore {id} --at STEP` puts the files back; then watch it again");
        return Err(Error::input(cause).help(fix));
    }
    if store::is_undo_record(id) || stored.model.spec.as_str().is_empty() {
        return Err(Error::input(format!("{id} is not a run that can go on")));
    }
    Ok(())
}
