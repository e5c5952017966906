//! A run in another process is left undisturbed, and can be cancelled.

use crate::support::{Background, Project, is_alive, shell, todo, until};

/// A run that has written "b" to `todo.txt` and is in a command whose id is in `../pid`.
fn live_run(project: &Project) -> Background {
    let replies = [todo("b\n"), shell("echo $$ > ../pid; sleep 999")];
    let running = project.run_script(&replies).unconfined().spawn();
    project.wait_for_pid("../pid");
    running
}

#[test]
fn nothing_else_may_write_in_the_workdir_of_a_live_run() {
    let project = Project::todo("a\n");
    let _running = live_run(&project);
    let live = project.runs().remove(0).run;

    for intruder in [
        project.run_script(&[]),
        project.spinloop("resume last"),
        project.spinloop("fork last --at 0"),
        project.spinloop("restore last --at 0"),
    ] {
        intruder.gets_refused(&[&live, "still live"]);
    }

    assert_eq!(project.read("todo.txt"), "b\n");
    project.spinloop("cancel").succeeds();
}

#[test]
fn cancel_ends_a_live_run_and_its_command_and_keeps_its_work() {
    let project = Project::todo("a\n");
    let running = live_run(&project);

    project.spinloop("cancel").succeeds();

    assert_eq!(running.wait(), Some(130));
    assert_eq!(project.read("todo.txt"), "b\n");
    until("the command's end", || !is_alive(&project.read("../pid")));
}
