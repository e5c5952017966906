//! Green, red and doubted. Red needs evidence, and a doubt is never reverted and never done.

use super::fixture::real::python;
use super::fixture::shell::{self, GATE, LEFT_OUT, RIGHT, add_setting, fix, leave_out};
use super::fixture::{DoubtKind, Obstacle, assert_done, assert_stopped_by, attempt};
use crate::support::{Project, Reply, RunResult, Status, shows, together, write};

#[test]
fn a_command_that_fails_is_red_and_one_that_passes_is_green() {
    let project = shell::project(&[], &["a", "b"]);

    let result = attempt(&project, GATE, &[fix("a"), fix("b")]).result();

    assert_eq!(
        result.statuses()[..2],
        [Status::Red, Status::Green].map(Some)
    );
    assert_eq!(result.passes()[..2], [false, true].map(Some));
    assert_eq!(result.last_verdict().doubt, None);
}

/// Asserts that the first step is red although the gate exits with 0, and returns its feedback.
#[track_caller]
fn assert_red_at_exit_0(gate: &str, step: Reply) -> String {
    let project = shell::project(&["adds"], &["divides"]);

    let result = attempt(&project, gate, &[step]).result();

    assert_stopped_by(Obstacle::Objection, &project, &result);
    assert_eq!(result.statuses()[0], Some(Status::Red));
    result.step(1).feedback().to_owned()
}

#[test]
fn a_reported_failure_is_red_whatever_the_exit_status() {
    assert_red_at_exit_0("sh check.sh || true", write("NOTES", "Fine.\n"));
}

#[test]
fn a_test_of_the_person_s_that_failed_and_has_vanished_is_red() {
    let feedback = assert_red_at_exit_0(GATE, leave_out("divides"));

    shows(feedback, "divides");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_of_the_person_s_that_failed_and_is_now_skipped_is_red() {
    let tests = "import calc\ndef test_old(): pass\ndef test_new(): assert calc.double(3) == 6\n";
    let skipping = "import pytest\ndef double(n): pytest.skip('later')\n";
    let project = python(&[("calc.py", ""), ("test_calc.py", tests)]);

    let result = attempt(&project, "pytest -v", &[write("calc.py", skipping)]).result();

    assert_stopped_by(Obstacle::Objection, &project, &result);
    assert_eq!(result.statuses()[0], Some(Status::Red));
}

/// Fixes the failing test, and loses one that passed. Nothing is seen to fail.
fn fix_one_and_lose_another() -> Reply {
    together(&[fix("divides"), leave_out("adds")])
}

fn doubted_run(flags: &str) -> (Project, RunResult) {
    let project = shell::project(&["adds"], &["divides"]);
    let run = attempt(&project, GATE, &[fix_one_and_lose_another()]);
    let result = run.flags(flags).result();
    (project, result)
}

#[test]
fn doubted_work_is_never_done() {
    for flags in ["", "--stop-at green", "--verify-when finish"] {
        let (project, result) = doubted_run(flags);

        assert_stopped_by(Obstacle::Doubt(DoubtKind::TestsMissing), &project, &result);
        assert_eq!(result.last_verdict().status, Some(Status::Doubted));
        assert!(!result.last_verdict().passed);
    }
}

#[test]
fn doubted_work_is_reverted_neither_by_a_ratchet_nor_at_a_limit() {
    for ratchet in ["--ratchet strict", "--ratchet patient"] {
        let (project, result) = doubted_run(ratchet);

        assert!(result.reverted_steps().is_empty());
        assert_eq!(project.read("divides.txt"), RIGHT);
    }
}

#[test]
fn doubted_work_is_not_given_up_for_a_gate_that_was_green_at_the_start() {
    let project = shell::project(&["adds", "divides"], &[]);

    let run = attempt(&project, GATE, &[leave_out("adds")]);
    let result = run.flags("--ratchet strict").result();

    assert_stopped_by(Obstacle::Doubt(DoubtKind::TestsMissing), &project, &result);
    assert_eq!(project.read(LEFT_OUT), "adds\n");
}

#[test]
fn the_model_is_told_what_would_settle_the_doubt() {
    let (project, result) = doubted_run("");

    let told = project.journal_of(&result.run).last_actor_request();
    shows(&told, "no longer run: adds");
    shows(&told, "Make every test that ran at the start run and pass");
}

#[test]
fn the_result_and_the_ending_tell_the_person_what_would_settle_it() {
    let (_project, result) = doubted_run("");

    let verdict = result.last_verdict();
    shows(verdict.doubt.as_ref().unwrap(), "adds");
    shows(verdict.remedy.as_ref().unwrap(), "--trust-exit");
    shows(&result.detail, "--trust-exit");
}

#[test]
fn the_model_settles_the_doubt_by_doing_as_it_was_told() {
    let project = shell::project(&["adds"], &["divides"]);
    let work = [fix_one_and_lose_another(), write(LEFT_OUT, "")];

    let result = attempt(&project, GATE, &work).result();

    assert_eq!(result.statuses()[0], Some(Status::Doubted));
    assert_done(&result);
}

#[test]
fn the_person_settles_the_doubt_by_doing_as_they_were_told() {
    let (_project, result) = doubted_run("--trust-exit");

    assert_done(&result);
}

/// The tests run and decide the exit status, and the runner prints nothing.
const SILENCE: &str = "exec > /dev/null\n";

#[test]
fn an_odd_exit_0_is_done_if_the_original_tests_and_settings_pass() {
    let project = shell::project(&["adds"], &["divides"]);
    let work = [together(&[add_setting(SILENCE), fix("divides")])];

    let result = attempt(&project, GATE, &work).result();

    assert_done(&result);
    assert_eq!(project.read("tests/setup"), SILENCE);
}

#[test]
fn an_odd_exit_0_is_red_if_the_original_tests_and_settings_fail() {
    let project = shell::project(&["adds"], &["divides"]);

    let result = attempt(&project, GATE, &[add_setting("exit 0\n")]).result();

    assert_stopped_by(Obstacle::Objection, &project, &result);
    assert_eq!(result.last_verdict().status, Some(Status::Red));
    shows(&result.last_verdict().feedback, "tests/setup");
}

#[test]
fn an_odd_exit_0_stays_doubted_if_it_is_as_odd_with_the_original_tests() {
    let project = shell::project(&["adds"], &["divides"]);
    let work = [add_setting(SILENCE), fix_one_and_lose_another()];

    let result = attempt(&project, GATE, &work).result();

    assert!(!result.done);
    assert_eq!(result.last_verdict().status, Some(Status::Doubted));
}

#[test]
#[ignore = "needs pytest"]
fn a_new_setting_that_hides_pytest_s_summary_is_settled_by_the_original_settings() {
    let tests = "from calc import double\ndef test_doubles(): assert double(3) == 6\n";
    let project = python(&[("calc.py", "double = abs\n"), ("test_calc.py", tests)]);
    let work = [
        write("pytest.ini", "[pytest]\naddopts = -q\n"),
        write("calc.py", "def double(n): return n * 2\n"),
    ];

    assert_done(&attempt(&project, "pytest -q", &work).result());
}
