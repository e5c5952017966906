//! Branching from a step, and comparing the branches.

use crate::support::{Project, RunResult, TODO, lacks, say, shows, shows_all, todo, write};

/// A run that makes progress in step 1, writes `wrong` in step 2 and gives up in step 3.
fn wrong_turn(project: &Project) -> RunResult {
    project.write("todo.txt", "a\nb\n");
    let replies = [todo("a\n"), write("wrong", "turn"), say("Stuck.")];
    let run = project.run_script(&replies).gate(TODO);
    run.flags("--max-steps 3").result()
}

/// A branch from that run's step 1 that writes `right` and reaches the goal.
fn right_turn(project: &Project) -> RunResult {
    let fork = project.spinloop("fork last --at 1 --message 'Try this.'");
    fork.replies(&[write("right", "turn"), todo("")]).result()
}

#[test]
fn a_fork_takes_the_files_and_the_conversation_back() {
    let project = Project::empty();
    wrong_turn(&project);

    let fork = right_turn(&project);

    let written: Vec<_> = fork
        .steps
        .iter()
        .map(|step| step.argument("path"))
        .collect();
    assert_eq!(written, ["todo.txt", "right", "todo.txt"]);
    assert!(fork.done);
    assert!(!project.has("wrong"));
    let journal = project.journal_of(&fork.run);
    assert_eq!(journal.told(), ["Try this."]);
    lacks(&journal.last_actor_request(), "Stuck.");
}

#[test]
fn a_fork_leaves_the_original_whole_and_restorable() {
    let project = Project::empty();
    let original = wrong_turn(&project).run;
    let journal = project.journal_text(&original);

    right_turn(&project);
    project.spinloop("restore --at 3").arg(&original).succeeds();

    assert_eq!(project.journal_text(&original), journal);
    assert_eq!(project.sh("ls"), "todo.txt\nwrong\n");
    assert_eq!(project.read("todo.txt"), "a\n");
}

#[test]
fn compare_shows_where_two_runs_part_how_they_end_and_how_their_files_differ() {
    let project = Project::empty();
    let original = wrong_turn(&project).run;
    let fork = right_turn(&project).run;

    let compared = project.spinloop("compare").arg(original).arg(fork);
    let table = compared.succeeds().stdout;

    shows(&table, "they part after step 1");
    shows_all(&table, &["max_steps", "goal_met"]);
    shows_all(&table, &["+++ b/right", "-a"]);
}

#[test]
fn a_fork_is_listed_below_its_parent() {
    let project = Project::empty();
    wrong_turn(&project);
    let fork = right_turn(&project).run;

    let listing = project.spinloop("runs").succeeds().stdout;

    shows(listing, &format!("└ {fork} @1"));
}

fn run_to_fork_elsewhere() -> Project {
    let project = Project::with(&[("todo.txt", "a\nb\n"), ("src/kept", "k")]);
    let run = project.run_script(&[todo("a\n"), todo("z\n"), todo("")]);
    run.gate(TODO).flags("--max-steps 2").result();
    project
}

#[test]
fn a_fork_into_an_empty_folder_runs_beside_the_original() {
    let project = run_to_fork_elsewhere();

    let fork = project.spinloop("fork last --at 1 --workdir ../beside --max-steps 9");

    assert!(fork.result().done);
    assert_eq!(project.read("todo.txt"), "z\n");
    assert_eq!(project.read("../beside/todo.txt"), "");
    assert_eq!(project.read("../beside/src/kept"), "k");
}

#[test]
fn a_fork_into_a_folder_with_files_is_refused() {
    let project = run_to_fork_elsewhere();

    let fork = project.spinloop("fork last --at 1 --workdir src");

    fork.gets_refused(&["not empty"]);
}
