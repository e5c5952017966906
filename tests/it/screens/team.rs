//! The questions that come before a run's screen and after it.

use crate::support::terminal::{SMALL, Terminal};
use crate::support::{Project, Reason, TODO, shell, todo, until};

#[test]
fn the_project_s_file_is_shown_and_runs_only_once_it_is_accepted() {
    let project = Project::todo("a\n");
    project.write(
        "spinloop.toml",
        format!("verify = ['touch ../ran', '{TODO}']"),
    );
    let open = || Terminal::run_script(&project, SMALL, &[todo("")], &[]);

    let mut terminal = open();
    terminal.sees("Trust this project?").sees("touch ../ran");
    assert_eq!(terminal.press("n").exits(), 2);
    assert!(!project.has("../ran"));

    let mut terminal = open();
    terminal.sees("Trust this project?").press("y");
    assert_eq!(terminal.sees("verified by a command").press("q").exits(), 0);
    open().sees("Timeline");
}

#[test]
fn quitting_can_leave_the_run_going() {
    let project = Project::todo("a\n");
    let args = ["--verify", TODO, "--paused"];
    let mut terminal = Terminal::run_script(&project, SMALL, &[todo("")], &args);

    terminal.sees("paused").press("q").sees("d leave it going");

    assert_eq!(terminal.press("d").exits(), 0);
    until("the run's end", || {
        project.runs()[0].reason == Some(Reason::GoalMet)
    });
}

#[test]
fn a_bare_cancel_asks_which_of_several_runs() {
    let project = Project::with(&[("one/x", ""), ("two/x", "")]);
    let [older, _newer] = ["one", "two"].map(|folder| {
        let hang = shell(&format!("echo $$ > ../../{folder}.pid; sleep 999"));
        let run = project.run_script(&[hang]).unconfined();
        let running = run.option("--workdir", folder).spawn();
        project.wait_for_pid(&format!("../{folder}.pid"));
        running
    });

    let mut terminal = Terminal::open(&project, SMALL, &["cancel"]);

    assert_eq!(terminal.sees("Which run?").press("2").exits(), 0);
    assert_eq!(older.wait(), Some(130));
    project.spinloop("cancel --workdir two").succeeds();
}
