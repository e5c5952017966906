//! Green does not cut the model off, and going on never costs a run its "done".

use super::fixture::shell::{self, GATE, RIGHT, add_setting, fix, spoil};
use super::fixture::{FINAL_ANSWER, assert_done, attempt};
use crate::support::server::{Server, chat};
use crate::support::{
    Evidence, Project, Reason, Reply, RunResult, ask_human, read, say, shows, write,
};

fn with_a_failing_test() -> Project {
    shell::project(&[], &["a"])
}

fn add_to_changes() -> Reply {
    write("CHANGES", "Fixed a.\n")
}

#[test]
fn the_part_of_the_goal_that_the_gate_cannot_see_is_done_too() {
    let project = Project::with(&[("a.txt", "wrong\n"), ("CHANGES", "")]);
    let replies = [fix("a"), add_to_changes(), say(FINAL_ANSWER)];

    let run = project.spinloop("run 'Fix a.txt, then add a line to CHANGES'");
    let result = run.replies(&replies).gate("grep -q right a.txt").result();

    assert_done(&result);
    assert_eq!(project.read("a.txt"), RIGHT);
    assert_eq!(project.read("CHANGES"), "Fixed a.\n");
}

#[test]
fn the_model_is_told_that_the_gate_is_green() {
    let project = with_a_failing_test();

    let result = attempt(&project, GATE, &[fix("a")]).result();

    let request = project.journal_of(&result.run).last_actor_request();
    shows(request, "The gate is green");
}

#[test]
fn after_green_an_empty_reply_counts_as_stopping() {
    let project = with_a_failing_test();
    let replies = [fix("a"), say(""), add_to_changes()];

    let result = project.run_script(&replies).gate(GATE).result();

    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert_eq!(result.steps.len(), 2);
}

#[test]
fn before_green_an_empty_reply_does_not() {
    let project = with_a_failing_test();

    let result = attempt(&project, GATE, &[say(""), fix("a")]).result();

    assert_done(&result);
    shows(
        project.journal_of(&result.run).last_actor_request(),
        "Your reply was empty",
    );
}

#[test]
fn a_model_that_breaks_the_gate_after_green_and_stops_has_to_go_on() {
    let project = with_a_failing_test();
    let work = [fix("a"), spoil("a", 1), say("Done, I think."), fix("a")];

    let result = attempt(&project, GATE, &work).result();

    assert_done(&result);
    assert_eq!(result.steps.len(), 5);
}

#[test]
fn stop_at_green_ends_the_run_at_the_first_green() {
    let project = with_a_failing_test();

    let run = attempt(&project, GATE, &[fix("a"), add_to_changes()]);
    let result = run.flags("--stop-at green").result();

    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert_eq!(result.steps.len(), 1);
    assert!(!project.has("CHANGES"));
}

#[test]
fn stop_at_green_does_not_end_on_a_gate_that_was_green_at_the_start() {
    let project = shell::project(&["a"], &[]);

    let run = attempt(&project, GATE, &[write("NOTES", ""), add_to_changes()]);

    assert_done(&run.flags("--stop-at green").result());
}

/// Turns the gate green, does more that keeps it green, and breaks it. Then come these replies.
fn green_twice_and_red_before(rest: &[Reply]) -> Vec<Reply> {
    [&[fix("a"), add_to_changes(), spoil("a", 1)], rest].concat()
}

/// Asserts that the run is done on the files of step 2, and that its ending names the cause.
#[track_caller]
fn assert_done_on_the_last_green_files(project: &Project, result: &RunResult, cause: &str) {
    assert_eq!(result.reason, Some(Reason::GoalMet), "{result:#?}");
    assert_eq!(result.evidence, Some(Evidence::Command));
    assert_eq!(project.read("a.txt"), RIGHT);
    assert_eq!(project.read("CHANGES"), "Fixed a.\n");
    assert!(result.step(3).reverted);
    shows(&result.detail, cause);
    shows(&result.detail, "green");
}

#[test]
fn the_step_limit_after_green_ends_as_done_on_the_last_green_files() {
    let project = with_a_failing_test();

    let run = project.run_script(&green_twice_and_red_before(&[]));
    let result = run.gate(GATE).flags("--max-steps 3").result();

    assert_done_on_the_last_green_files(&project, &result, "step");
}

#[test]
fn the_last_green_files_come_back_even_with_the_ratchet_off() {
    let project = with_a_failing_test();

    let run = project.run_script(&green_twice_and_red_before(&[]));
    let result = run.gate(GATE).flags("--max-steps 3 --ratchet off").result();

    assert_done_on_the_last_green_files(&project, &result, "step");
}

#[test]
fn a_stall_after_green_ends_as_done_on_the_last_green_files() {
    let project = with_a_failing_test();
    let replies = green_twice_and_red_before(&vec![read("a.txt"); 10]);

    let result = project.run_script(&replies).gate(GATE).result();

    assert_done_on_the_last_green_files(&project, &result, "nothing new");
}

#[test]
fn an_unattended_question_after_green_ends_as_done_on_the_last_green_files() {
    let project = with_a_failing_test();
    let replies = green_twice_and_red_before(&[ask_human("Which colour?")]);

    let result = project.run_script(&replies).gate(GATE).result();

    assert_done_on_the_last_green_files(&project, &result, "Which colour?");
}

/// The server answers any further request with an error that is not tried again.
fn served(project: Project, replies: &[Reply]) -> Project {
    let responses: Vec<_> = replies.iter().map(chat).collect();
    project.served_by(&Server::answering(responses))
}

#[test]
fn a_model_error_after_green_ends_as_done_on_the_last_green_files() {
    let project = served(with_a_failing_test(), &green_twice_and_red_before(&[]));

    let result = project.run_model("litellm:gpt-4o").gate(GATE).result();

    assert_done_on_the_last_green_files(&project, &result, "no more replies");
}

#[test]
fn the_budget_after_green_ends_as_done_on_the_last_green_files() {
    let more_files: Vec<_> = (0..10).map(|name| write(&name.to_string(), "")).collect();
    let replies = green_twice_and_red_before(&more_files);
    let project = served(with_a_failing_test(), &replies);

    let run = project.run_model("litellm:gpt-4o").gate(GATE);
    let result = run.flags("--budget 0.03").result();

    assert_done_on_the_last_green_files(&project, &result, "budget");
}

#[test]
fn a_limit_that_falls_on_green_files_leaves_them_and_exits_with_0() {
    let project = with_a_failing_test();

    let run = project.run_script(&[fix("a"), add_to_changes()]).gate(GATE);
    let result = run.flags("--max-steps 2 --json").succeeds().result();

    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert!(result.reverted_steps().is_empty());
}

#[test]
fn a_gate_that_was_green_at_the_start_makes_no_such_ending_done() {
    let endings = [
        (Vec::new(), "--max-steps 1", Reason::MaxSteps),
        (vec![read("a.txt"); 20], "", Reason::Stalled),
        (vec![ask_human("Which colour?")], "", Reason::NeedsHuman),
        (Vec::new(), "", Reason::Error),
    ];
    for (rest, flags, reason) in endings {
        let replies = [vec![add_to_changes()], rest].concat();
        let project = served(shell::project(&["a"], &[]), &replies);

        let run = project.run_model("litellm:gpt-4o").gate(GATE);

        assert_eq!(run.flags(flags).result().reason, Some(reason));
    }
}

#[test]
fn nor_does_breaking_such_a_gate_and_mending_it() {
    let project = shell::project(&["a"], &[]);

    let run = project.run_script(&[spoil("a", 1), fix("a")]).gate(GATE);
    let result = run.flags("--max-steps 2").result();

    assert_eq!(result.reason, Some(Reason::MaxSteps));
}

#[test]
fn a_green_that_the_original_tests_overturn_is_nothing_to_fall_back_on() {
    let project = with_a_failing_test();
    let all_pass = add_setting("sh() { true; }\n");

    let run = project.run_script(&[all_pass, add_to_changes()]).gate(GATE);
    let result = run.flags("--max-steps 2").result();

    assert_eq!(result.passes()[0], Some(true));
    assert_eq!(result.reason, Some(Reason::MaxSteps));
}

#[test]
fn a_green_that_a_person_has_yet_to_review_is_nothing_to_fall_back_on() {
    let project = with_a_failing_test();

    let run = project.run_script(&[fix("a"), add_to_changes()]).gate(GATE);
    let result = run.flags("--human-gate --max-steps 2").result();

    assert_eq!(result.reason, Some(Reason::MaxSteps));
}

#[test]
fn a_program_with_until_ends_as_soon_as_that_holds() {
    let program = r#"
        task { "Fix a.txt." }
        tools {
            tool write_file(path: string, content: string) -> bool
            tool read_file(path: string) -> string
        }
        until { contains(read_file("a.txt"), "right") }"#;
    let project = Project::with(&[("p.loop", program), ("a.txt", "wrong\n")]);

    let run = project.spinloop("run p.loop");
    let result = run.replies(&[fix("a"), add_to_changes()]).result();

    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert_eq!(result.steps.len(), 1);
}
