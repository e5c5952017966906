//! `--worktree` keeps the work on a branch of its own until the person merges it.

use crate::support::{Invocation, Project, TODO, todo};

fn run_in_worktree(project: &Project) -> Invocation<'_> {
    let run = project.run_script(&[todo("")]);
    run.gate(TODO).flags("--worktree")
}

#[test]
fn a_worktree_needs_a_repository() {
    run_in_worktree(&Project::todo("a\n")).gets_refused(&["git repository"]);
}

#[test]
fn a_worktree_leaves_the_person_s_checkout_as_it_is() {
    let project = Project::todo("a\n");
    project.commit_all();

    run_in_worktree(&project).succeeds();

    assert_eq!(project.read("todo.txt"), "a\n");
    assert_eq!(project.sh("git status --short"), "");
}

#[test]
fn the_printed_commands_merge_a_worktree_and_drop_it() {
    let project = Project::todo("a\n");
    project.commit_all();
    project.sh("git config core.editor 'echo work >'");
    let printed = run_in_worktree(&project).succeeds().stdout;

    for label in ["merge", "drop"] {
        let mut lines = printed.lines();
        let command = lines.find_map(|line| line.trim().strip_prefix(label));
        project.sh(command.unwrap());
    }

    assert_eq!(project.read("todo.txt"), "");
    assert_eq!(project.sh("git branch").lines().count(), 1);
}
