//! A limit leaves the best state in the workdir, and `resume` goes on from the half-made work.

use super::fixture::FINAL_ANSWER;
use super::fixture::shell::{self, GATE, RIGHT, caller, fix, library, spoil};
use crate::support::{Project, Reason, RunResult, say};

/// Runs the rename until the function and three of its seven callers have the new name.
fn rename_up_to_a_limit(project: &Project) -> RunResult {
    let mut replies = shell::rename_greet();
    replies.push(say(FINAL_ANSWER));
    let run = project.run_script(&replies).gate(GATE);
    run.flags("--max-steps 4").result()
}

fn resume(project: &Project, max_steps: usize) -> RunResult {
    let line = format!("resume last --max-steps {max_steps}");
    project.spinloop(&line).result()
}

#[test]
fn a_limit_in_the_middle_of_a_rename_leaves_the_best_state() {
    let project = shell::callers_of_greet();

    let result = rename_up_to_a_limit(&project);

    assert_eq!(result.reason, Some(Reason::MaxSteps));
    assert_eq!(project.read("lib.sh"), library("greet"));
    assert_eq!(project.read("caller1.sh"), caller("greet"));
}

#[test]
fn resume_goes_on_from_the_half_made_rename() {
    let project = shell::callers_of_greet();
    rename_up_to_a_limit(&project);

    let result = resume(&project, 20);

    assert_eq!(result.reason, Some(Reason::GoalMet), "{result:#?}");
    assert_eq!(result.failures()[4..8], [3, 2, 1, 0].map(Some));
    assert!(result.reverted_steps().is_empty(), "{result:#?}");
    assert_eq!(project.read("lib.sh"), library("welcome"));
    assert_eq!(project.read("caller1.sh"), caller("welcome"));
}

#[test]
fn a_second_limit_leaves_the_best_state_again_and_loses_no_work() {
    let project = shell::callers_of_greet();
    rename_up_to_a_limit(&project);

    assert_eq!(resume(&project, 6).reason, Some(Reason::MaxSteps));
    assert_eq!(project.read("lib.sh"), library("greet"));
    assert_eq!(project.read("caller5.sh"), caller("greet"));

    assert_eq!(resume(&project, 20).reason, Some(Reason::GoalMet));
    assert_eq!(project.read("lib.sh"), library("welcome"));
}

#[test]
fn the_half_made_work_does_not_come_back_over_what_the_person_has_saved_since() {
    let project = shell::callers_of_greet();
    rename_up_to_a_limit(&project);
    project.write("caller1.sh", "# It no longer greets.\n");

    let result = resume(&project, 20);

    assert_eq!(result.reason, Some(Reason::GoalMet), "{result:#?}");
    assert_eq!(project.read("caller1.sh"), "# It no longer greets.\n");
    assert_eq!(project.read("caller2.sh"), caller("welcome"));
}

#[test]
fn work_that_the_ratchet_undid_on_its_merits_does_not_come_back() {
    let project = shell::project(&["a"], &["b"]);
    let run = project.run_script(&[spoil("a", 1), fix("b")]).gate(GATE);
    run.flags("--ratchet strict --max-steps 1").result();

    let result = resume(&project, 20);

    assert_eq!(result.reason, Some(Reason::GoalMet), "{result:#?}");
    assert_eq!(result.reverted_steps(), [1]);
    assert_eq!(project.read("a.txt"), RIGHT);
}

#[test]
fn a_run_that_fell_back_on_green_is_still_done_when_it_meets_a_second_limit() {
    let project = shell::project(&[], &["a"]);
    let replies = [fix("a"), spoil("a", 1), spoil("a", 2)];
    let run = project.run_script(&replies).gate(GATE);
    run.flags("--max-steps 2").result();

    let result = resume(&project, 3);

    assert_eq!(result.reason, Some(Reason::GoalMet), "{result:#?}");
    assert_eq!(project.read("a.txt"), RIGHT);
}
