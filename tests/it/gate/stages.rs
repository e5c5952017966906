//! When the gate's commands run, and in which order.

use crate::support::{Project, Reason, TODO, read, say, shows, todo, write};

#[test]
fn stages_run_in_order_and_stop_at_the_first_red() {
    let project = Project::todo("a\n");

    project
        .run_script(&[todo("")])
        .gate(&format!("echo first >> ../log; {TODO}"))
        .gate("echo second >> ../log")
        .succeeds();

    // The gate ran at the start, when it was red, and after the step.
    assert_eq!(project.read("../log"), "first\nfirst\nsecond\n");
}

#[test]
fn the_gate_is_skipped_after_a_step_that_changed_nothing() {
    let project = Project::todo("a\n");
    let replies = [read("todo.txt"), todo("a\n"), todo("")];

    let run = project.run_script(&replies);
    let result = run.gate(&format!("echo ran >> ../log; {TODO}")).result();

    assert_eq!(result.passes(), [None, None, Some(true), None]);
    assert_eq!(project.read("../log"), "ran\nran\n");
}

#[test]
fn a_deferred_gate_runs_before_a_limit_ends_the_run() {
    let project = Project::todo("a\nb\n");

    let run = project.run_script(&[todo("a\n"), todo("")]).gate(TODO);
    let result = run.flags("--verify-when finish --max-steps 2").result();

    assert_eq!(result.passes(), [None, Some(true)]);
    assert_eq!(result.reason, Some(Reason::GoalMet));
}

#[test]
fn a_deferred_gate_runs_when_the_model_stops() {
    let project = Project::todo("a\n");

    let run = project.run_script(&[todo(""), say("Done.")]).gate(TODO);
    let result = run.flags("--verify-when finish").result();

    assert_eq!(result.passes(), [None, Some(true)]);
}

#[test]
fn a_stage_that_times_out_is_red_and_says_so() {
    let project = Project::empty();

    let run = project.run_script(&[write("x", "")]).gate("sleep 999");
    let result = run.flags("--verify-timeout 0.1s --max-steps 1").result();

    assert_eq!(result.passes(), [Some(false)]);
    shows(result.step(1).feedback(), "timed out");
}

#[test]
fn on_a_gate_that_starts_green_an_idle_model_is_asked_again_and_the_result_is_flagged() {
    let project = Project::todo("");
    let replies = [say("Nothing to do."), say("Really.")];

    let result = project.run_script(&replies).gate(TODO).result();

    assert!(result.done);
    assert!(result.green_at_start);
    assert_eq!(result.steps.len(), 2);
}

#[test]
fn on_a_gate_that_starts_green_a_busy_model_goes_on_until_it_stops() {
    let project = Project::todo("");
    let replies = [write("a", ""), write("b", ""), say("Done.")];

    let result = project.run_script(&replies).gate(TODO).result();

    assert_eq!(result.steps.len(), 3);
}
