//! `.loop` programs: checking them, running them, and their sessions.

mod check;
mod run;
mod sessions;

use crate::support::{Invocation, Project, Reply};

const COUNTING: &str = r#"
    task { "Count." }
    state { n: 0, finished: false }
    tools {
        tool write_file(name: string, text: string) -> bool
        tool read_file(name: string) -> string
    }
    invariant { state.n < 3, !contains(read_file("log"), "bad") }
    until { state.finished == true }
    fallback { "Say what is left." }"#;

/// A project whose `p.loop` is [`COUNTING`].
fn counting_project() -> Project {
    Project::with(&[("p.loop", COUNTING), ("log", "")])
}

fn run_program<'a>(project: &'a Project, replies: &[Reply]) -> Invocation<'a> {
    project.spinloop("run p.loop").replies(replies)
}
