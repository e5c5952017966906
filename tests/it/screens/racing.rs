//! The race screen, and the key that leads there.

use crate::support::terminal::{CTRL_U, ENTER, LARGE, SMALL, SPACE, Terminal};
use crate::support::{Project, Reason, Reply, TODO, shell, shows_all, todo};

fn open_race(project: &Project, branches: &[&[Reply]]) -> Terminal {
    let models: Vec<String> = branches.iter().map(|it| project.script(it)).collect();
    let mut args = vec![
        "race",
        "Go.",
        "--verify",
        TODO,
        "--autonomous",
        "--sandbox",
        "off",
    ];
    args.extend(["--pick", "smallest", "--price", "3,15", "--budget", "5"]);
    for model in &models {
        args.extend(["-m", model]);
    }
    Terminal::open(project, LARGE, &args)
}

#[test]
fn a_lane_is_opened_and_stopped_two_are_compared_and_one_is_applied() {
    let project = Project::todo("a\nb\n");
    let mut terminal = open_race(&project, &[&[todo("b\n"), shell("sleep 999")], &[todo("")]]);
    terminal
        .sees("shell sleep 999")
        .sees("✓ done")
        .sees("1 of 2 at work");
    terminal.sees("1 failing").sees("spent of $5.00");

    terminal.press("a").sees("only a branch that has ended");
    terminal.press(ENTER).sees("Timeline").sees("q back");
    terminal.press("q").sees("Branches");
    terminal.press(SPACE).sees("it pauses when");
    terminal
        .press("x")
        .sees("branch 2 wins")
        .sees("○ cancelled");
    assert!(terminal.has_rung());

    terminal.press("ckc").sees("Compare two runs");
    terminal.press("q").sees("Branches");
    terminal.press("ja").sees("Apply branch 2?");
    assert_eq!(project.read("todo.txt"), "a\nb\n");
    terminal.press("y").sees("undo this with");
    assert_eq!(project.read("todo.txt"), "");

    assert_eq!(terminal.press(" q").exits(), 0);
    shows_all(&terminal.text(), &["wins", "undo this with"]);
}

#[test]
fn quitting_cancels_a_race_or_leaves_it_going() {
    let project = Project::todo("a\n");
    let work = [shell("sleep 999"), todo("")];

    let mut terminal = open_race(&project, &[&work]);
    terminal
        .sees("running the call")
        .press("q")
        .sees("still going");
    assert_eq!(terminal.press("y").exits(), 130);

    let mut terminal = open_race(&project, &[&work]);
    terminal
        .sees("running the call")
        .press("q")
        .sees("leave it going");
    assert_eq!(terminal.press("d").exits(), 0);
    project
        .spinloop("attach")
        .arg(project.latest_race())
        .succeeds();
}

#[test]
fn a_stall_offers_a_race_from_the_selected_step() {
    let project = Project::todo("a\nb\n");
    let better_model = project.script(&[todo("")]);
    let mut terminal = Terminal::run_script(&project, SMALL, &[todo("b\n")], &["--verify", TODO]);
    terminal.sees("stalled").sees("F race from here");

    terminal
        .press("gjF")
        .sees("Race from step 1")
        .sees("attempts:3");
    terminal
        .press(CTRL_U)
        .submit("attempts:many")
        .sees("needs a number");
    terminal
        .press(CTRL_U)
        .submit(&format!("{better_model} attempts:2 jobs:1"));
    terminal.sees("branch 1 wins").sees("not started");
    terminal.press("ay").sees("undo this with");

    assert_eq!(terminal.press(" q").exits(), 0);
    assert_eq!(project.read("todo.txt"), "");
    assert_eq!(project.runs()[1].reason, Some(Reason::Stalled));
}
