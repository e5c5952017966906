//! The terminal is used as far as it is able, and given back as it was.

use std::fs::File;

use crate::support::terminal::{CTRL_Z, SMALL, Terminal};
use crate::support::{BINARY, Project, Reason, TODO, until};

const ENTER_FULL_SCREEN: &str = "\x1b[?1049h";
const LEAVE_FULL_SCREEN: &str = "\x1b[?1049l";
const SET_TEXT_COLOUR: &str = "[38;";

fn paused_run(project: &Project) -> Terminal {
    let mut terminal = Terminal::run_script(project, SMALL, &[], &["--paused"]);
    terminal.sees("paused");
    terminal
}

/// All that is written while a run with a red gate is shown.
fn output_of_a_red_run(project: &Project) -> String {
    let flags = ["--verify", TODO];
    let mut terminal = Terminal::run_script(project, SMALL, &[], &flags);
    terminal.sees("1 failing").sees("not done").raw_output()
}

#[test]
fn without_utf_8_and_colour_the_screen_is_plain_ascii() {
    let project = Project::todo("a\n").env("LANG", "C").env("NO_COLOR", "1");

    let output = output_of_a_red_run(&project);

    assert!(output.is_ascii());
    assert!(!output.contains(SET_TEXT_COLOUR));
}

#[test]
fn with_utf_8_and_colour_the_screen_uses_both() {
    let output = output_of_a_red_run(&Project::todo("a\n"));

    assert!(!output.is_ascii());
    assert!(output.contains(SET_TEXT_COLOUR));
}

#[test]
fn quitting_a_live_run_asks_first_and_no_keeps_it() {
    let project = Project::empty();
    let mut terminal = paused_run(&project);

    terminal.press("q").sees("still live");

    terminal.press("n").sees("q quit").sees("paused");
}

#[test]
fn after_a_signal_the_run_is_saved_and_the_terminal_is_given_back() {
    let project = Project::empty();
    let mut terminal = paused_run(&project);

    project.sh(&format!("kill -TERM {}", terminal.process_id()));

    assert_eq!(terminal.exits(), 130);
    assert!(terminal.is_as_it_was());
    assert_eq!(project.replay("last").reason, Some(Reason::Cancelled));
}

#[test]
fn ctrl_z_gives_the_terminal_back_and_takes_it_again() {
    let project = Project::empty();
    let mut terminal = paused_run(&project);

    // Without a shell above it the process is not really stopped, so it comes straight back.
    terminal.press(CTRL_Z).press("?").sees("any key");

    let output = terminal.raw_output();
    assert_eq!(output.matches(LEAVE_FULL_SCREEN).count(), 1);
    assert_eq!(output.matches(ENTER_FULL_SCREEN).count(), 2);
}

#[test]
fn when_the_terminal_goes_away_the_run_is_saved_and_the_process_exits() {
    let project = Project::empty();
    let pty = portable_pty::native_pty_system();
    let pty = pty.openpty(Default::default()).unwrap();
    let device = pty.master.tty_name().unwrap();
    let open = || {
        File::options()
            .read(true)
            .write(true)
            .open(&device)
            .unwrap()
    };
    // It is not the process's controlling terminal, so no signal will tell of its end.
    let mut child = project
        .command(
            BINARY,
            &["run", "Go.", "-m", &project.script(&[]), "--paused"],
        )
        .stdin(open())
        .stdout(open())
        .stderr(open())
        .spawn()
        .unwrap();
    project.wait_for_event("paused");

    drop(pty);

    until("the exit", || child.try_wait().unwrap().is_some());
    assert_eq!(project.replay("last").reason, Some(Reason::Cancelled));
}
