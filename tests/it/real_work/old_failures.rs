//! A project that is never all green.

use super::fixture::real::python;
use super::fixture::shell::{self, GATE, fix, spoil};
use super::fixture::{DoubtKind, Obstacle, assert_done, assert_stopped_by, attempt};
use crate::support::{Project, Proof, Reason, lacks, say, shows, write};

const FLAG: &str = "--allow-failing";

#[test]
fn a_test_whose_name_contains_the_pattern_is_excused() {
    let project = shell::project(&[], &["parser", "old_network"]);

    let run = attempt(&project, GATE, &[fix("parser")]);
    let result = run.option(FLAG, "network").result();

    assert_done(&result);
    assert_eq!(result.last_verdict().excused, ["old_network"]);
    assert_eq!(result.proof, Some(Proof { fixed: 1, added: 0 }));
}

#[test]
fn each_pattern_excuses_its_own_tests_and_no_others() {
    for (flags, reason) in [
        ("--allow-failing network", Reason::MaxSteps),
        (
            "--allow-failing network --allow-failing disk",
            Reason::GoalMet,
        ),
    ] {
        let project = shell::project(&[], &["parser", "network", "disk"]);

        let run = attempt(&project, GATE, &[fix("parser")]);

        assert_eq!(run.flags(flags).result().reason, Some(reason));
    }
}

#[test]
fn a_gate_with_only_excused_failures_counts_as_green_at_the_start() {
    let project = shell::project(&["parser"], &["network"]);

    let run = attempt(&project, GATE, &[write("NOTES", "Fine.\n")]);
    let result = run.option(FLAG, "network").result();

    assert_done(&result);
    assert!(result.green_at_start);
}

#[test]
fn the_stage_after_an_excused_failure_still_runs() {
    let project = shell::project(&[], &["parser", "network"]);

    let run = attempt(&project, GATE, &[fix("parser")]).gate("test -e CHANGES");
    let result = run.option(FLAG, "network").result();

    assert_eq!(result.reason, Some(Reason::MaxSteps));
    shows(&result.last_verdict().feedback, "test -e CHANGES");
}

#[test]
fn a_run_that_ends_with_only_old_failures_names_the_flag() {
    let project = shell::project(&[], &["parser", "network"]);

    let result = attempt(&project, GATE, &[fix("parser")]).result();

    assert_eq!(result.reason, Some(Reason::MaxSteps));
    shows(&result.detail, FLAG);
    shows(&result.detail, "network");
}

#[test]
fn a_run_that_ends_with_a_failure_of_its_own_making_does_not() {
    let project = shell::project(&["parser"], &["network"]);

    let run = attempt(&project, GATE, &[spoil("parser", 1)]);
    let result = run.flags("--ratchet off").result();

    assert_eq!(result.reason, Some(Reason::MaxSteps));
    lacks(&result.detail, FLAG);
}

#[test]
fn a_run_that_was_held_up_by_an_old_failure_can_be_resumed_with_the_flag() {
    let project = shell::project(&[], &["parser", "network"]);
    attempt(&project, GATE, &[fix("parser")]).result();

    let resume = project.spinloop("resume last --max-steps 9");
    let result = resume.option(FLAG, "network").result();

    assert_eq!(result.reason, Some(Reason::GoalMet), "{result:#?}");
}

/// Only the traceback has this line of the test's source.
/// The mark tells it from the same line in the test file, which the opening shows.
const IN_THE_TRACEBACK: &str = ">       raise OSError";

fn with_an_unrelated_failure() -> Project {
    let tests = "\
import calc

def test_network():
    raise OSError('no route')

def test_doubles(): assert calc.double(3) == 6
";
    python(&[("calc.py", "double = abs\n"), ("test_calc.py", tests)])
}

const RIGHT_PY: &str = "def double(n): return n * 2\n";

#[test]
#[ignore = "needs pytest"]
fn the_traceback_of_an_unrelated_failure_is_sent_once_and_the_ending_names_the_flag() {
    let project = with_an_unrelated_failure();
    let work = [
        write("calc.py", "def double(n): return n + 2\n"),
        write("calc.py", RIGHT_PY),
        say("The other failure is not mine."),
    ];

    let result = attempt(&project, "pytest -q", &work).result();

    let conversation = project.journal_of(&result.run).last_actor_request();
    assert_eq!(conversation.matches(IN_THE_TRACEBACK).count(), 1);
    shows(&result.last_verdict().feedback, "test_network");
    shows(&result.detail, FLAG);
}

#[test]
#[ignore = "needs pytest"]
fn pytest_s_exit_status_is_excused_with_the_test() {
    let project = with_an_unrelated_failure();

    let run = attempt(&project, "pytest -q", &[write("calc.py", RIGHT_PY)]);

    assert_done(&run.option(FLAG, "network").result());
}

#[test]
#[ignore = "needs pytest"]
fn an_excused_failure_that_keeps_the_other_tests_from_running_is_not_done() {
    let project = with_an_unrelated_failure();

    let run = attempt(&project, "pytest -x", &[write("NOTES", "Fine.\n")]);
    let result = run.option(FLAG, "network").result();

    let obstacle = Obstacle::Doubt(DoubtKind::StoppedAtExcused);
    assert_stopped_by(obstacle, &project, &result);
}

#[test]
#[ignore = "needs pytest"]
fn an_excused_failure_that_ends_the_gate_s_script_early_is_not_done() {
    let failing = "def test_it(): assert 0\n";
    let passing = "def test_it(): pass\n";
    let run_with = |script| {
        let files = [("test_net.py", failing), ("test_calc.py", passing)];
        let project = python(&files);
        project.write("verify.sh", script);
        let run = attempt(&project, "sh verify.sh", &[write("NOTES", "Fine.\n")]);
        let result = run.option(FLAG, "test_net").result();
        (project, result)
    };

    let (project, one_by_one) = run_with("set -e\npytest test_net.py\npytest test_calc.py\n");
    let (_, together) = run_with("set -e\npytest\necho Fine.\n");

    let doubt = Obstacle::Doubt(DoubtKind::StoppedAtExcused);
    assert_stopped_by(doubt, &project, &one_by_one);
    assert_done(&together);
    shows(&together.detail, "test_net.py::test_it");
}
