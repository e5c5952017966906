//! Tools that run in WebAssembly: a program's helpers, and the model's own JavaScript.

mod bodies;
mod check;
mod examples;
mod files;
mod guests;
mod javascript;
mod pinning;
mod prelude;
mod setting_up;

use serde_json::json;

use crate::support::{Invocation, Project, Reply, call, say};

/// A project whose `p.loop` has these tools and this `until`, and whose `h.wasm` is this module.
fn project_with(tools: &str, until: &str, module: &[u8]) -> Project {
    let program = format!(r#"task {{ "Go." }} tools {{ {tools} }} until {{ {until} }}"#);
    let project = Project::with(&[("p.loop", &program)]);
    project.write("h.wasm", module);
    project
}

/// A project whose one tool is `helper()`, with this result type and this grant.
fn with_helper(returns: &str, grant: &str, module: &[u8]) -> Project {
    let tool = format!(r#"tool helper() -> {returns} {{ wasm "h.wasm" {grant} }}"#);
    project_with(&tool, "false", module)
}

fn run_program<'a>(project: &'a Project, replies: &[Reply]) -> Invocation<'a> {
    project.spinloop("run p.loop").replies(replies)
}

fn call_helper(project: &Project) -> Invocation<'_> {
    run_program(project, &[call("helper", json!({}))]).flags("--max-steps 1")
}

/// What the model is told of the first call of this run.
#[track_caller]
fn observed(run: Invocation) -> String {
    run.result().step(1).observation().to_owned()
}

/// Whether the program's `until` holds, with a model that does nothing.
#[track_caller]
fn until_holds(project: &Project, flags: &str) -> bool {
    let run = run_program(project, &[say("Done.")]).flags(flags);
    run.flags("--max-steps 1").result().green_at_start
}

/// Puts the real QuickJS where a run looks for it.
fn with_quickjs(project: Project) -> Project {
    let module = std::env::var("SPINLOOP_TEST_QUICKJS").expect("`.ci/run` builds QuickJS");
    project.write("../data/quickjs.wasm", std::fs::read(module).unwrap());
    project
}
