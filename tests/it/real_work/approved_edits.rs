//! An edit that the person approved is not reverted without asking them.

use super::fixture::shell::{self, GATE, RIGHT, fix, spoil, spoilt};
use crate::support::terminal::{LARGE, Terminal};
use crate::support::{Project, Reason, Reply, ask_human, shell as command};

const MAY_CHANGE: &str = "Change a protected file?";
const MAY_REVERT: &str = "Revert";

/// Starts a run whose first step breaks the test `a`, and approves that edit.
fn approve_a_bad_edit(project: &Project, later: &[Reply], flags: &[&str]) -> Terminal {
    let replies = [&[spoil("a", 1)], later].concat();
    let flags = [&["--verify", GATE, "--protect", "a.txt"], flags].concat();
    let mut terminal = Terminal::run_script(project, LARGE, &replies, &flags);
    terminal.sees(MAY_CHANGE).press("y");
    terminal
}

#[test]
fn the_edit_is_reverted_once_the_person_agrees() {
    let project = shell::project(&["a"], &["b"]);
    let mut terminal = approve_a_bad_edit(&project, &[fix("b")], &["--ratchet", "strict"]);

    terminal.sees(MAY_REVERT);
    assert_eq!(project.read("a.txt"), spoilt(1));
    terminal.press("y").sees("verified by a command");

    assert_eq!(project.read("a.txt"), RIGHT);
    assert_eq!(project.replay("last").reverted_steps(), [1]);
}

#[test]
fn the_edit_stays_if_the_person_declines_and_they_are_not_asked_again() {
    let project = shell::project(&["a"], &["b"]);
    let later = [fix("b"), fix("a")];
    let mut terminal = approve_a_bad_edit(&project, &later, &["--ratchet", "strict"]);

    terminal.sees(MAY_REVERT).press("n");
    terminal.sees("verified by a command");

    let result = project.replay("last");
    assert!(result.reverted_steps().is_empty());
    assert_eq!(result.failures()[..3], [2, 1, 0].map(Some));
}

#[test]
fn what_an_approved_command_wrote_is_not_reverted_unasked() {
    let project = shell::project(&["a"], &["b"]);
    let replies = [command("echo wrong > a.txt")];
    let flags = ["--verify", GATE, "--ratchet", "strict"];
    let mut terminal = Terminal::run_script(&project, LARGE, &replies, &flags);

    terminal.sees("Run this command?").press("y");

    terminal.sees(MAY_REVERT);
    assert_eq!(project.read("a.txt"), "wrong\n");
}

#[test]
fn an_edit_that_needed_no_approval_is_reverted_without_a_question() {
    let project = shell::project(&["a"], &["b"]);
    let flags = ["--verify", GATE, "--ratchet", "strict"];
    let replies = [spoil("a", 1), fix("b")];

    Terminal::run_script(&project, LARGE, &replies, &flags).sees("verified by a command");

    assert_eq!(project.replay("last").reverted_steps(), [1]);
}

#[test]
fn the_edit_stays_when_a_limit_falls_and_nobody_is_there_to_ask() {
    let project = shell::project(&["a"], &["b"]);
    let later = [ask_human("Shall I go on?"), spoil("b", 1)];
    let mut terminal = approve_a_bad_edit(&project, &later, &[]);
    terminal.sees("The model asks");
    drop(terminal);

    let resume = project.spinloop("resume last --message Yes. --max-steps 3");
    let result = resume.result();

    assert_eq!(result.reason, Some(Reason::MaxSteps));
    assert_eq!(project.read("a.txt"), spoilt(1));
}
