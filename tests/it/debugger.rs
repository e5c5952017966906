//! Resume, fork, compare, cancel and worktrees, without a screen.

use crate::support::{
    Background, Invocation, Project, Reason, RunResult, TODO, ask_human, is_alive, lacks, say,
    shell, shows, shows_all, todo, until, write,
};

fn asking_run(project: &Project) -> Invocation<'_> {
    let replies = [ask_human("Which?"), todo("")];
    project.run_script(&replies).gate(TODO)
}

#[test]
fn a_message_answers_the_question_that_ended_a_headless_run() {
    let project = Project::todo("a\n");
    let asked = asking_run(&project).result();

    let prefix = &asked.run[..5];
    let resume = project.spinloop("resume --message 'The first.'");
    let resumed = resume.arg(prefix).result();

    assert_eq!(resumed.run, asked.run);
    assert!(resumed.done);
    shows(resumed.step(1).observation(), "The first.");
}

#[test]
fn the_notify_command_gets_the_result_when_a_person_is_needed() {
    let project = Project::todo("a\n");

    let run = asking_run(&project);
    run.option("--notify", "cat >> ../notified").result();

    let notified: RunResult = serde_json::from_str(&project.read("../notified")).unwrap();
    assert_eq!(notified.reason, Some(Reason::NeedsHuman));
}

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

    let written: Vec<_> = fork.steps.iter().map(|it| it.argument("path")).collect();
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

    fork.is_refused(&["not empty"]);
}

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
        intruder.is_refused(&[&live, "still live"]);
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

/// The id of a run of two steps in the folder `sub`, which wrote "1" to `todo.txt` there.
fn run_in_subfolder(project: &Project) -> String {
    project.write("sub/todo.txt", "0");
    let run = project.run_script(&[todo("1"), say("Done.")]);
    run.flags("--workdir sub").result().run
}

#[test]
fn a_step_that_the_run_never_took_is_refused_with_the_range() {
    let project = Project::empty();
    let run = run_in_subfolder(&project);

    let restore = project.spinloop("restore --at 9").arg(run);

    restore.is_refused(&["no step 9", "0 to 2"]);
    assert_eq!(project.read("sub/todo.txt"), "1");
}

#[test]
fn a_prefix_that_fits_two_runs_is_refused() {
    let project = Project::empty();
    let run = run_in_subfolder(&project);
    let prefix = &run[..4];
    project.sh(&format!("cp -r ../data/runs/{run} ../data/runs/{prefix}x"));

    let replay = project.spinloop("replay").arg(prefix);

    replay.is_refused(&["ambiguous"]);
}

#[test]
fn a_workdir_that_has_moved_is_neither_changed_nor_made_again() {
    let project = Project::empty();
    let run = run_in_subfolder(&project);
    project.sh("mv sub moved");

    for line in ["restore --at 0", "fork --at 0", "resume"] {
        project.spinloop(line).arg(&run).is_refused(&["has moved"]);
    }

    assert_eq!(project.read("moved/todo.txt"), "1");
    assert!(!project.has("sub"));
}

fn run_in_worktree(project: &Project) -> Invocation<'_> {
    let run = project.run_script(&[todo("")]);
    run.gate(TODO).flags("--worktree")
}

#[test]
fn a_worktree_needs_a_repository() {
    run_in_worktree(&Project::todo("a\n")).is_refused(&["git repository"]);
}

#[test]
fn a_worktree_leaves_the_person_s_checkout_as_it_is() {
    let project = Project::todo("a\n");
    project.commit_all();

    run_in_worktree(&project).succeeds();

    assert_eq!(project.read("todo.txt"), "a\n");
    assert_eq!(project.sh("git status --short"), "");
}

#[test]
fn the_printed_commands_merge_a_worktree_and_drop_it() {
    let project = Project::todo("a\n");
    project.commit_all();
    project.sh("git config core.editor 'echo work >'");
    let printed = run_in_worktree(&project).succeeds().stdout;

    for label in ["merge", "drop"] {
        let mut lines = printed.lines();
        let command = lines.find_map(|line| line.trim().strip_prefix(label));
        project.sh(command.unwrap());
    }

    assert_eq!(project.read("todo.txt"), "");
    assert_eq!(project.sh("git branch").lines().count(), 1);
}
