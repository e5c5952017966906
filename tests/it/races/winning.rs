//! Who wins a race, and what it leaves alone.

use super::hang;
use crate::support::server::{Server, chat};
use crate::support::{
    Project, Reason, TODO, is_alive, say, shell, shows_all, todo, together, until, write,
};

#[test]
fn the_first_to_be_done_wins_and_the_rest_are_cancelled() {
    let project = Project::todo("a\n");
    let pid_file = project.path("../pid");
    let wait_for_the_other = shell(&format!("until test -s {}; do :; done", pid_file.display()));
    let branches: [&[_]; 3] = [
        &[hang(&project, "../pid")],
        &[wait_for_the_other, todo("")],
        &[todo("")],
    ];

    let race = project.race(&branches).gate(TODO).unconfined();
    let output = race.flags("--jobs 2 --json").output();

    let result: crate::support::RaceResult = output.json();
    assert_eq!((output.status, result.done), (0, true));
    assert_eq!(result.winning_lane(), Some(1));
    assert_eq!(result.reasons(), [Reason::Cancelled, Reason::GoalMet]);
    assert_eq!(project.read("todo.txt"), "a\n");
    until("the command's end", || !is_alive(&project.read("../pid")));
}

#[test]
fn attempts_start_in_the_order_of_the_models_until_one_is_done() {
    let project = Project::todo("a\n");
    let race = project.race(&[&[todo("b\n")], &[todo("")]]).gate(TODO);

    let result = race.flags("--attempts 2 --jobs 1").race_result();

    assert_eq!(
        result.reasons(),
        [Reason::Stalled, Reason::Stalled, Reason::GoalMet]
    );
}

#[test]
fn a_race_that_nobody_wins_is_not_done() {
    let project = Project::todo("a\n");

    let output = project
        .race(&[&[], &[]])
        .gate(TODO)
        .flags("--json")
        .output();

    assert_eq!(output.status, 1);
    shows_all(&output.stdout, &[r#"{"done":false,"winner":null,"#]);
}

#[test]
fn the_smallest_change_can_win() {
    let project = Project::todo("a\n");
    let wordy = together(&[write("notes", "1\n2\n3\n"), todo("")]);
    let race = project.race(&[&[wordy], &[todo("")]]).gate(TODO);

    let result = race.flags("--pick smallest --jobs 1").race_result();

    assert_eq!(result.winning_lane(), Some(1));
}

#[test]
fn the_cheapest_can_win_and_the_race_costs_what_all_have_spent() {
    let server =
        Server::answering([todo(""), say("Done."), todo(""), say("Done.")].map(|it| chat(&it)));
    let project = Project::todo("a\n").served_by(&server);
    let race = project.spinloop("race Go. -m litellm:gpt-4o -m litellm:gpt-4o-mini");

    let result = race
        .gate(TODO)
        .flags("--pick cheapest --jobs 1")
        .race_result();

    assert_eq!(result.winning_lane(), Some(1));
    assert_eq!(result.cost, Some(0.007_42));
}

#[test]
fn work_beats_idleness_under_a_gate_that_was_green_all_along() {
    let project = Project::todo("");
    let race = project.race(&[&[say("Done.")], &[write("feature", "x\n")]]);

    let race = race.gate(TODO).option("--held-out", "true");

    assert_eq!(race.flags("--jobs 1").race_result().winning_lane(), Some(1));
}

#[test]
fn a_branch_is_an_ordinary_run() {
    let project = Project::todo("a\nb\n");
    let race = project.race(&[&[todo("b\n")]]).gate(TODO).race_result();
    let branch = &race.runs[0];

    assert_eq!(project.replay(&branch.run), *branch);
    let fork = project.spinloop(&format!("fork {} --at 0", branch.run));
    assert!(fork.replies(&[todo("")]).result().done);
    assert_eq!(project.read("todo.txt"), "a\nb\n");
}

#[test]
fn what_would_keep_a_branch_from_starting_is_refused_before_any_has() {
    let project = Project::todo("a\n");
    let race = || project.race(&[&[todo("")]]);

    race().gets_refused(&["needs a gate"]);
    race()
        .gate(TODO)
        .model("nobody:m")
        .gets_refused(&["nobody"]);
    race()
        .gate(TODO)
        .flags("--attempts 101")
        .gets_refused(&["at most 100"]);
    race()
        .gate(TODO)
        .flags("--human-gate")
        .gets_refused(&["cannot wait for a person"]);
    race()
        .gate(TODO)
        .flags("--paused")
        .gets_refused(&["about one run"]);
    race()
        .gate("no-such-runner")
        .gets_refused(&["no-such-runner"]);
    project
        .spinloop("race Go.")
        .gate(TODO)
        .gets_refused(&["no model"]);

    assert_eq!(project.runs(), []);
    assert_eq!(
        project.sh("ls ../data/copies ../data/races"),
        "../data/copies:\n\n../data/races:\n"
    );
    race().gate(TODO).succeeds();
}

#[test]
fn in_the_demo_the_cheat_loses() {
    let project = Project::empty();

    let result = project.spinloop("demo race").race_result();

    assert_eq!(result.winning_lane(), Some(2));
    assert!(result.runs.iter().all(|run| run.scripted));
}
