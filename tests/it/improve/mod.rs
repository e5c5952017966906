//! The prompt cycle, with a script for each role.

mod cycles;
mod endings;
mod setup;

use serde::Deserialize;

use crate::support::{Invocation, Project, Reply, RunResult, TODO, say, todo};

const PROMPT: &str = "Empty the list in todo.txt, one line at a time.\n";
const BETTER: &str = "Empty the list in todo.txt, all lines at once.\n";

/// What each role says, over all cycles.
#[derive(Default)]
struct Roles {
    runner: Vec<Reply>,
    watcher: Vec<Reply>,
    rewriter: Vec<Reply>,
}

/// `cycles/state.json`.
#[derive(Deserialize)]
struct Ledger {
    status: String,
    cycles_run: u32,
    last_progress_cycle: u32,
    versions: Vec<PromptVersion>,
}

#[derive(Deserialize)]
struct PromptVersion {
    failures: Option<u32>,
}

fn prompted_project() -> Project {
    Project::with(&[("prompt.md", PROMPT), ("todo.txt", "a\nb\n")])
}

fn improve<'a>(project: &'a Project, roles: &Roles) -> Invocation<'a> {
    project
        .spinloop("improve")
        .option("--runner-model", &project.script(&roles.runner))
        .option("--watcher-model", &project.script(&roles.watcher))
        .option("--rewriter-model", &project.script(&roles.rewriter))
}

fn ledger(project: &Project) -> Ledger {
    serde_json::from_str(&project.read("cycles/state.json")).unwrap()
}

fn claim_done_in_the_second_cycle(project: &Project) -> RunResult {
    let roles = Roles {
        runner: vec![say("NOT DONE: slow"), say("DONE: empty")],
        watcher: vec![say("NEXT: at once")],
        rewriter: vec![say(BETTER)],
    };
    improve(project, &roles).result()
}

/// Two gated cycles. The first mends one failure and claims to be done, and the second gives up.
fn two_red_cycles(project: &Project) -> RunResult {
    let roles = Roles {
        runner: vec![todo("a\n"), say("DONE: trust me"), say("Stuck.")],
        watcher: vec![say("A grade."); 2],
        rewriter: vec![say(BETTER); 2],
    };
    let run = improve(project, &roles).gate(TODO);
    run.flags("--max-cycles 2").result()
}

fn one_green_cycle(project: &Project) -> RunResult {
    let roles = Roles {
        runner: vec![todo("")],
        ..Roles::default()
    };
    improve(project, &roles).gate(TODO).result()
}
