//! A red that follows a green is run once more before the model is told that it is not done.

use super::fixture::shell::{self, GATE, fix, gate_runs, spoil};
use super::fixture::{assert_done, attempt};
use crate::support::{Project, Reason, lacks, say, shows, write};

const NOT_DONE: &str = "You are not done";

/// The test `moody` fails in the gate's run of this number, and in no other.
fn with_a_test_that_fails_in_run(number: usize, failing: &[&str]) -> Project {
    let project = shell::project(&["steady"], failing);
    let test = format!("test $(grep -c . ../gate-runs) != {number}\n");
    project.write("tests/moody.sh", test);
    project
}

#[test]
fn a_gate_that_is_red_once_by_chance_runs_again_when_the_model_stops() {
    let project = with_a_test_that_fails_in_run(2, &[]);

    let result = attempt(&project, GATE, &[write("NOTES", "Fine.\n")]).result();

    assert_done(&result);
    assert_eq!(result.passes(), [Some(false), Some(true)]);
    lacks(&project.journal_text(&result.run), NOT_DONE);
}

#[test]
fn it_runs_again_too_when_the_chance_falls_on_the_stop_itself() {
    let project = with_a_test_that_fails_in_run(2, &[]);

    let run = attempt(&project, GATE, &[write("NOTES", "Fine.\n")]);
    let result = run.flags("--verify-when finish").result();

    assert_done(&result);
    assert_eq!(gate_runs(&project), 3);
}

#[test]
fn a_test_that_flips_on_the_same_files_is_marked_flaky() {
    let project = with_a_test_that_fails_in_run(3, &["a"]);

    let result = attempt(&project, GATE, &[fix("a"), write("NOTES", "Fine.\n")]).result();

    assert_done(&result);
    assert_eq!(result.last_verdict().flaky, ["moody"]);
}

#[test]
fn a_test_that_flips_with_the_files_is_not() {
    let project = shell::project(&["a"], &[]);

    let result = attempt(&project, GATE, &[spoil("a", 1), fix("a")]).result();

    assert!(result.last_verdict().flaky.is_empty());
}

#[test]
fn a_real_failure_is_run_once_more_and_no_oftener() {
    let project = shell::project(&["a"], &[]);

    let result = attempt(&project, GATE, &[spoil("a", 1), say("Done.")]).result();

    assert_eq!(result.reason, Some(Reason::MaxSteps));
    shows(
        project.journal_of(&result.run).last_actor_request(),
        NOT_DONE,
    );
    // At the start, after the edit, and at the first of the two stops.
    assert_eq!(gate_runs(&project), 3);
}

#[test]
fn a_gate_that_has_been_red_all_along_is_not_run_again() {
    let project = shell::project(&[], &["a"]);

    attempt(&project, GATE, &[spoil("a", 1)]).result();

    assert_eq!(gate_runs(&project), 2);
}

#[test]
fn a_red_by_chance_just_before_a_limit_costs_no_work() {
    let project = with_a_test_that_fails_in_run(3, &["a"]);
    let replies = [fix("a"), write("NOTES", "Fine.\n")];

    let run = project.run_script(&replies).gate(GATE);
    let result = run.flags("--max-steps 2").result();

    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert!(project.has("NOTES"));
}
