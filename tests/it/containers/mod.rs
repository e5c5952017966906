//! `--container`, on real engines. `.ci/run` runs these tests inside the engines' own network.

mod agents;
mod closed;
mod failures;
mod mcp;
mod places;
mod refusals;
mod work;

use crate::support::{Background, Invocation, Project, Reply, say, shell, until};

/// A run with these replies, whose commands need no leave.
fn contained<'a>(project: &'a Project, image: &str, replies: &[Reply]) -> Invocation<'a> {
    let run = project.run_script(replies);
    run.option("--container", image).flags("--autonomous")
}

/// What the model hears of each of these commands, which run one after another.
#[track_caller]
fn heard<const COUNT: usize>(
    project: &Project,
    image: &str,
    flags: &str,
    commands: [&str; COUNT],
) -> [String; COUNT] {
    let mut replies = commands.map(shell).to_vec();
    replies.push(say("Done."));
    let run = contained(project, image, &replies);
    let result = run.flags("--stall-patience 0").flags(flags).result();
    std::array::from_fn(|index| result.step(index + 1).observation().to_owned())
}

/// Starts a run, and waits until one of its commands has made the file `started`.
fn once_started(project: &Project, run: Invocation) -> Background {
    let running = run.spawn();
    until("the command's start", || project.has("started"));
    running
}

/// Has a line of shell run before each call of the engine's command, which then has the shell's id.
fn before_each_call(project: &Project, engine: &str, line: &str) {
    let path = format!("../bin/{engine}");
    let real = project.path(&path).read_link().unwrap();
    std::fs::remove_file(project.path(&path)).unwrap();
    let script = format!("#!/bin/sh\n{line}\nexec {} \"$@\"\n", real.display());
    project.write(&path, script);
    project.chmod(&path, 0o755);
}
