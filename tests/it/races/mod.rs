//! Races, the working copies that they run in, and bringing a copy's work home.

mod applying;
mod copies;
mod from_a_step;
mod published;
mod stopping;
mod winning;

use crate::support::{Invocation, Project, Reply, shell};

/// A call that lasts until it is ended, and writes its process id to this file beside the project.
fn hang(project: &Project, pid_file: &str) -> Reply {
    shell(&format!(
        "echo $$ > {}; sleep 999",
        project.path(pid_file).display()
    ))
}

/// The command with which `apply` has said that it can be undone.
#[track_caller]
fn undoing<'a>(project: &'a Project, printed: &str) -> Invocation<'a> {
    let (_, command) = printed.split_once("undo this with: spinloop-tui ").unwrap();
    project.spinloop(command)
}
