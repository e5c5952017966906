//! The questions that a run puts to the person at the screen.

use crate::support::terminal::{ENTER, SMALL, Terminal};
use crate::support::{Project, TODO, ask_human, say, shell, shows, todo, write};

#[test]
fn a_command_that_is_refused_does_not_run_and_the_model_gets_the_note() {
    let project = Project::empty();
    let replies = [shell("touch refused"), say("I see.")];
    let mut terminal = Terminal::run_script(&project, SMALL, &replies, &[]);

    terminal.sees("│ touch refused").press("n");
    terminal.sees("a note for the model").submit("Not that.");

    terminal.sees("model_finished");
    assert!(!project.has("refused"));
    shows(project.replay("last").step(1).observation(), "Not that.");
}

#[test]
fn yes_allows_one_command_and_always_allows_the_rest() {
    let project = Project::empty();
    let replies = [
        shell("touch once"),
        shell("touch always"),
        shell("touch unasked"),
        say("Done."),
    ];
    let mut terminal = Terminal::run_script(&project, SMALL, &replies, &[]);

    terminal.sees("│ touch once").press("y");
    terminal.sees("│ touch always").press("a");

    terminal.sees("model_finished");
    assert_eq!(project.sh("ls"), "always\nonce\nunasked\n");
}

#[test]
fn a_question_rings_the_bell() {
    let project = Project::empty();
    let mut terminal = Terminal::run_script(&project, SMALL, &[shell("true")], &[]);

    terminal.sees("Run this command?");

    assert!(terminal.has_rung());
}

#[test]
fn a_protected_file_changes_once_the_person_allows_it() {
    let project = Project::with(&[("todo.txt", "a\n"), ("keep", "old")]);
    let replies = [write("keep", "new"), todo("")];
    let flags = ["--verify", TODO, "--protect", "keep"];
    let mut terminal = Terminal::run_script(&project, SMALL, &replies, &flags);

    terminal.sees("Change a protected file?").press("y");

    terminal.sees("verified by a command");
    assert_eq!(project.read("keep"), "new");
}

#[test]
fn the_model_s_question_takes_a_pasted_answer_of_several_lines() {
    let project = Project::empty();
    let question = ask_human("Which colour?");
    let mut terminal = Terminal::run_script(&project, SMALL, &[question, say("Thanks.")], &[]);

    terminal.sees("The model asks").press("m");
    terminal.paste("Blue,\rdark.").press(ENTER);

    terminal.sees("model_finished");
    shows(project.replay("last").step(1).observation(), "Blue,\ndark.");
}

#[test]
fn a_limit_that_is_reached_is_offered_doubled_and_the_run_goes_on() {
    let project = Project::todo("a\nb\n");
    let replies = [todo("a\n"), todo("b\n"), todo(""), say("Done.")];
    let flags = ["--verify", TODO, "--max-steps", "2"];
    let mut terminal = Terminal::run_script(&project, SMALL, &replies, &flags);

    terminal.sees("A limit is reached").press("y");
    terminal.sees("max_steps:4").press(ENTER);

    terminal.sees("verified by a command");
}

#[test]
fn a_review_shows_the_whole_run_s_diff_and_yes_ends_the_run() {
    let project = Project::todo("a\n");
    let replies = [todo(""), say("<ready-for-review/>")];
    let flags = ["--verify", TODO, "--human-gate"];
    let mut terminal = Terminal::run_script(&project, SMALL, &replies, &flags);

    terminal.sees("Ready for your review").sees("whole run");
    terminal.press("y").sees("approved by a person");

    assert_eq!(terminal.press("q").exits(), 0);
}
