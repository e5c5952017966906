//! Only the gate says done, and it changes nothing that the agent has left.

use super::stage::{Ended, Stage, after_a_call, prompt};
use crate::support::{Project, Reason, lacks, say, shell, shows, shows_all};

const TEST: &str = "grep -q fixed code.txt\n";

fn after(flags: &str, work: &[(&str, &str)]) -> Ended {
    let project = Project::with(&[("code.txt", "broken"), ("tests/check.sh", TEST)]);
    let stage = Stage::open_in(project, &format!("--verify 'sh tests/check.sh' {flags}"));
    stage.call(&prompt("Fix it."), &shell("edit"));
    for (path, text) in work {
        stage.project.write(path, text);
    }
    stage.call(&after_a_call("Fix it.", ""), &say("Done: all tests pass."));
    stage.end()
}

fn explanation_of(ended: &Ended) -> String {
    ended.project.spinloop("explain last").output().stdout
}

#[test]
fn work_that_passes_is_done() {
    let ended = after("", &[("code.txt", "fixed")]);

    assert_eq!(ended.result.reason, Some(Reason::GoalMet));
    shows(&ended.stderr, "done: verified by a command");
    lacks(&explanation_of(&ended), "says that it is done");
}

#[test]
fn work_that_fails_is_not_done_whatever_the_model_says_and_is_left_in_place() {
    let ended = after("", &[("code.txt", "worse")]);

    assert!(!ended.result.done);
    assert_eq!(ended.project.read("code.txt"), "worse");
    shows(&ended.stderr, "the gate is red on the final files");
    shows(
        explanation_of(&ended),
        "the model says that it is done, and the gate",
    );
}

#[test]
fn a_weakened_test_is_not_done_and_is_not_put_back() {
    let ended = after("", &[("tests/check.sh", "true\n")]);

    assert!(!ended.result.done);
    assert_eq!(ended.project.read("tests/check.sh"), "true\n");
    shows_all(
        &ended.result.detail,
        &["changes to tests/check.sh", "--unprotect"],
    );
}

#[test]
fn a_test_that_may_be_changed_can_be() {
    let ended = after(
        "--unprotect tests/check.sh",
        &[("tests/check.sh", "true\n")],
    );

    assert!(ended.result.done);
}

#[test]
fn a_project_s_own_gate_is_used_and_its_reviews_are_said_to_be_left_out() {
    let project = Project::with(&[("spinloop.toml", "verify = ['test -f a']\nhuman_gate = true")]);

    let output = project
        .spinloop("watch --trust-project -- touch a")
        .succeeds();

    shows(output.stderr, "none of its reviews");
    assert!(project.replay("last").done);
}
