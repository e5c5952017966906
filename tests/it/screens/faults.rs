//! A panic while drawing ends neither the run nor the person's hold on it.

use crate::support::terminal::{CTRL_C, ENTER, SMALL, SPACE, Terminal};
use crate::support::{Project, Reason, TODO, shell, shows, todo};

const NOTICE: &str = "The screen could not be drawn.";

/// Drawing panics for as long as this file exists.
const FAULT_SWITCH: &str = "../fault";

fn project() -> Project {
    let project = Project::todo("a\n");
    let switch = project.path(FAULT_SWITCH);
    project.env("SPINLOOP_TEST_DRAWING_FAULT", switch.to_str().unwrap())
}

/// A live run, paused before its one step, whose screen has just failed.
fn broken_screen(project: &Project) -> Terminal {
    let flags = ["--verify", TODO, "--paused"];
    let mut terminal = Terminal::run_script(project, SMALL, &[todo("")], &flags);
    terminal.sees("paused before");
    project.write(FAULT_SWITCH, "");
    terminal.press("j").sees(NOTICE);
    terminal
}

#[test]
fn the_notice_says_what_happened_and_which_keys_work() {
    let project = project();

    let mut terminal = broken_screen(&project);

    terminal.sees("The run is paused").sees("space continues");
    terminal.sees("panicked at src/tui/fault.rs");
    assert!(!terminal.text().contains("Timeline"));
}

#[test]
fn a_run_is_continued_and_finishes_behind_the_notice() {
    let project = project();
    let mut terminal = broken_screen(&project);

    terminal.press(SPACE).sees("The run is over at step 2");

    assert_eq!(terminal.press(CTRL_C).exits(), 0);
    assert!(terminal.is_as_it_was());
    shows(terminal.text(), "verified by a command");
}

/// A run whose screen has failed from the first frame on. Its gate hangs after the first of two
/// steps, until the file `../go` exists.
fn running_unseen(project: &Project) -> Terminal {
    project.write(FAULT_SWITCH, "");
    let hang = "while grep -q wait todo.txt && ! test -e ../go; do sleep 0.02; done";
    let gate = format!("{hang}; {TODO}");
    let replies = [todo("wait\n"), todo("")];
    let mut terminal = Terminal::run_script(project, SMALL, &replies, &["--verify", &gate]);
    terminal.sees("The run is still going, at step 1");
    terminal
}

#[test]
fn a_run_goes_on_by_itself_when_no_frame_can_be_drawn() {
    let project = project();
    let mut terminal = running_unseen(&project);

    project.write("../go", "");

    terminal.sees("The run is over at step 3");
    assert_eq!(project.replay("last").reason, Some(Reason::GoalMet));
}

#[test]
fn a_running_run_is_paused_from_the_notice() {
    let project = project();
    let mut terminal = running_unseen(&project);
    std::fs::remove_file(project.path(FAULT_SWITCH)).unwrap();

    terminal.sees("space pauses").press(SPACE);

    // Keys are taken in order, so the pause has been asked for once the screen is back.
    terminal.press(ENTER).sees("Timeline");
    project.write("../go", "");
    terminal.sees("paused before");
}

#[test]
fn quitting_from_the_notice_saves_the_run_and_gives_the_terminal_back() {
    let project = project();
    let mut terminal = broken_screen(&project);

    terminal.press(CTRL_C);

    assert_eq!(terminal.exits(), 130);
    assert!(terminal.is_as_it_was());
    assert_eq!(project.replay("last").reason, Some(Reason::Cancelled));
}

#[test]
fn keys_meant_for_the_broken_screen_neither_approve_nor_quit() {
    let project = project();
    let mut terminal = Terminal::run_script(&project, SMALL, &[shell("touch unseen")], &[]);
    terminal.sees("Run this command?");
    project.write(FAULT_SWITCH, "");
    terminal.press("j").sees("waiting for your answer");
    std::fs::remove_file(project.path(FAULT_SWITCH)).unwrap();

    terminal.press("yaq").press(ENTER);

    terminal.sees("Run this command?");
    assert!(!project.has("unseen"));
}

#[test]
fn enter_brings_the_screen_back_once_it_can_be_drawn() {
    let project = project();
    let mut terminal = broken_screen(&project);
    std::fs::remove_file(project.path(FAULT_SWITCH)).unwrap();

    terminal.press(ENTER).sees("Timeline");

    terminal.press(SPACE).sees("verified by a command");
    assert!(!terminal.text().contains(NOTICE));
}

#[test]
fn the_fault_is_logged() {
    let project = project();
    let log = project.path("../log");
    let project = project.env("SPINLOOP_LOG", log.to_str().unwrap());

    broken_screen(&project);

    shows(project.read("../log"), "a test asked for this fault");
}
