//! Pausing a live run and changing its course, from its own screen or an attached one.

use serde_json::json;

use crate::support::terminal::{CTRL_U, ENTER, LARGE, SMALL, SPACE, Terminal};
use crate::support::{Project, TODO, say, set_state, todo, write};

const PROGRAM: &str =
    r#"task { "t" } state { n: 0 } invariant { state.n < 9 } until { state.n == 5 }"#;

/// A run that has stopped at a breakpoint, just before it writes the file `planned`.
fn paused_before_a_write(project: &Project) -> Terminal {
    let replies = [write("planned", "x"), say("Done.")];
    let flags = ["--break", "tool:write_file"];
    let mut terminal = Terminal::run_script(project, LARGE, &replies, &flags);
    terminal.sees("paused at tool");
    terminal
}

#[test]
fn a_call_is_skipped_with_a_note() {
    let project = Project::empty();
    let mut terminal = paused_before_a_write(&project);

    terminal.press("x").sees("Skip the call");
    terminal.submit("No need.").sees("No need.");

    terminal.press(SPACE).sees("model_finished");
    assert!(!project.has("planned"));
}

#[test]
fn a_call_is_edited_before_it_runs() {
    let project = Project::empty();
    let mut terminal = paused_before_a_write(&project);

    terminal.press("a").sees("Edit the call").press(CTRL_U);
    terminal.submit(r#"{"path": "edited", "content": "y"}"#);
    terminal.sees("edited the call");

    terminal.press(SPACE).sees("model_finished");
    assert_eq!(project.sh("ls"), "edited\n");
}

#[test]
fn the_person_s_edit_at_a_breakpoint_survives_the_revert() {
    let project = Project::with(&[("todo.txt", "a\n"), ("notes", "first")]);
    let flags = [
        "--verify",
        TODO,
        "--ratchet",
        "strict",
        "--break",
        "regression",
    ];
    let mut terminal = Terminal::run_script(&project, LARGE, &[todo("a\nb\n")], &flags);
    terminal.sees("paused at regression");

    project.write("notes", "mine");
    terminal.press(SPACE);

    terminal
        .sees("edited notes")
        .sees("reverted")
        .sees("stalled");
    assert_eq!(terminal.press("q").exits(), 1);
    assert_eq!(project.read("notes"), "mine");
    assert_eq!(project.read("todo.txt"), "a\n");
}

/// A program that has stopped at a breakpoint on its state, with `n` at 2.
fn paused_program(project: &Project) -> Terminal {
    project.write("p.loop", PROGRAM);
    let model = project.script(&[set_state(json!({"n": 2})), say("Over to you.")]);
    let args = ["run", "p.loop", "-m", &model, "--break", "state.n > 1"];
    let mut terminal = Terminal::open(project, LARGE, &args);
    terminal.sees("paused at state.n > 1");
    terminal
}

#[test]
fn a_program_s_state_and_conditions_show_at_a_breakpoint() {
    let project = Project::empty();

    let mut terminal = paused_program(&project);

    terminal.sees("● n 2  was 0");
    terminal.sees("✓ invariant state.n < 9").sees("state.n = 2");
}

#[test]
fn a_program_s_state_takes_an_edit_only_of_the_right_type() {
    let project = Project::empty();
    let mut terminal = paused_program(&project);
    terminal.press("S").sees("Edit the state");

    terminal
        .press(CTRL_U)
        .submit(r#"{"n": "x"}"#)
        .sees("`state.n` is int");
    terminal
        .press(CTRL_U)
        .submit(r#"{"n": 5}"#)
        .sees("changed the state");

    terminal.press(SPACE).sees("self-reported");
}

#[test]
fn an_attached_screen_steps_and_steers_a_run_and_leaves_it_going() {
    let project = Project::todo("a\nb\n");
    let replies = [todo("a\n"), todo("")];
    let run = project
        .run_script(&replies)
        .gate(TODO)
        .flags("--paused")
        .spawn();
    project.wait_for_event("paused");

    let mut first = Terminal::open(&project, LARGE, &["attach"]);
    first
        .sees("attached")
        .press("s")
        .sees("▼ 1 failing")
        .sees("paused");
    first.press("m").submit("Keep going.").sees("╰ you");
    assert_eq!(first.press("q").exits(), 0);

    let mut second = Terminal::open(&project, SMALL, &["attach"]);
    second
        .sees("paused")
        .press(SPACE)
        .sees("verified by a command");
    assert_eq!(run.wait(), Some(0));
}

/// A run whose first green gate hangs until something is written to `../go`, and then ends it.
/// Only after a message would the model go on to write the file `b`.
fn in_a_slow_gate(project: &Project) -> Terminal {
    project.sh("mkfifo ../go");
    let replies = [todo(""), write("b", ""), say("Both done.")];
    let gate = "test ! -s todo.txt && { test -e b || cat ../go; }";
    let flags = ["--verify", gate, "--stop-at", "green"];
    let mut terminal = Terminal::run_script(project, LARGE, &replies, &flags);
    terminal.sees("observation").sees("running test");
    terminal
}

fn finish_the_gate(project: &Project, terminal: &mut Terminal) {
    project.write("../go", "");
    terminal.sees("verified by a command");
}

#[test]
fn a_pause_that_waits_for_a_slow_gate_can_be_taken_back() {
    let project = Project::todo("a\n");
    let mut terminal = in_a_slow_gate(&project);

    terminal.press(SPACE).sees("pausing");
    terminal.press(SPACE).sees("▶ running");

    finish_the_gate(&project, &mut terminal);
}

#[test]
fn a_breakpoint_that_is_set_during_a_slow_gate_is_kept() {
    let project = Project::todo("a\n");
    let mut terminal = in_a_slow_gate(&project);

    terminal
        .press("b")
        .submit("step:9")
        .sees("1 breakpoint set");

    terminal.press("b").sees("step:9").press(ENTER);
    finish_the_gate(&project, &mut terminal);
}

#[test]
fn a_message_during_a_slow_gate_is_heard_before_the_run_is_done() {
    let project = Project::todo("a\n");
    let mut terminal = in_a_slow_gate(&project);

    terminal
        .press("m")
        .submit("Also do b.")
        .sees("at its next step");

    finish_the_gate(&project, &mut terminal);
    assert!(project.has("b"));
}
