//! The ratchet and the stall check.

use serde_json::{Value, json};

use crate::support::*;

fn lines(count: usize) -> Value {
    todo(&"x\n".repeat(count))
}

#[test]
fn the_patient_ratchet_lets_a_change_pass_through_two_broken_steps() {
    let result = Project::todo("x\nx\n").run(
        &[
            lines(3),
            lines(4),
            lines(1),
            lines(2),
            lines(3),
            lines(4),
            lines(0),
        ],
        &["--verify", TODO],
    );
    assert_eq!(
        each(&result, "reverted"),
        [false, false, false, true, true, true, false]
    );
    assert_eq!(result["reason"], "goal_met");
}

#[test]
fn the_model_is_told_what_was_undone_and_why() {
    let project = Project::todo("x\n");
    let result = project.run(
        &[lines(3)],
        &["--verify", TODO, "--ratchet", "strict", "--max-steps", "2"],
    );
    shows(
        project.journal(&result),
        "worse (from 1 failing to 3 failing). Undone: todo.txt.",
    );
    project.cli(&["restore", "last", "--at", "1", "--unreverted"]);
    assert_eq!(project.read("todo.txt"), "x\nx\nx\n");
}

#[test]
fn a_limit_leaves_the_best_state_and_the_later_work_restorable() {
    for (ratchet, left) in [("patient", "x\n"), ("off", "x\nx\nx\n")] {
        let project = Project::todo("x\nx\n");
        project.run(
            &[lines(1), lines(3)],
            &["--verify", TODO, "--max-steps", "2", "--ratchet", ratchet],
        );
        assert_eq!(project.read("todo.txt"), left);
        project.cli(&["restore", "last", "--at", "2"]);
        assert_eq!(project.read("todo.txt"), "x\nx\nx\n");
    }
}

#[test]
fn a_flaky_failure_costs_no_work() {
    let flaky =
        format!("if rm ../flake 2>/dev/null; then echo SPINLOOP_FAILS=9; exit 1; fi; {TODO}");
    let args = [
        &UNCONFINED[..],
        &[
            "--verify",
            &flaky,
            "--ratchet",
            "strict",
            "--max-steps",
            "1",
        ],
    ]
    .concat();
    let project = Project::todo("x\nx\n");
    let result = project.run(&[shell("echo x > todo.txt; touch ../flake")], &args);
    assert_eq!(
        (&result["steps"][0]["reverted"], project.read("todo.txt")),
        (&json!(false), "x\n".into())
    );
}

#[test]
fn without_a_measure_nothing_is_reverted_and_the_run_says_why() {
    let project = Project::todo("x\n");
    let result = project.run(
        &[lines(5)],
        &[
            "--verify",
            "test ! -s todo.txt",
            "--ratchet",
            "strict",
            "--max-steps",
            "1",
        ],
    );
    assert_eq!(result["steps"][0]["reverted"], false);
    shows(project.journal(&result), "no count to compare");
}

#[test]
fn repeating_and_flipping_get_one_nudge_and_then_stall_but_reading_around_does_not() {
    let flips = (0..20).map(|at| write("f", ["A", "B"][at % 2])).collect();
    for replies in [vec![read("todo.txt"); 20], flips] {
        let project = Project::todo("x\n");
        let result = project.run(&replies, &["--verify", TODO]);
        assert_eq!(
            (
                &result["reason"],
                project
                    .journal(&result)
                    .matches(r#""kind":"nudged""#)
                    .count()
            ),
            (&json!("stalled"), 1)
        );
    }
    let reads: Vec<_> = (0..10)
        .map(|at| read(&format!("file{at}")))
        .chain([lines(0)])
        .collect();
    assert_eq!(
        Project::todo("x\n").run(&reads, &["--verify", TODO])["reason"],
        "goal_met"
    );
}

#[test]
#[ignore = "needs pytest"]
fn pytest_s_broken_import_is_worse_and_the_reverted_source_is_what_runs() {
    let tests = "from calc import *\ndef test_a(): assert a() == 1\ndef test_b(): assert b() == 1\ndef test_c(): assert c() == 1\n";
    let calc = |a, b, c| format!("def a(): return {a}\ndef b(): return {b}\ndef c(): return {c}\n");
    let project =
        Project::with(&[("calc.py", &calc(1, 0, 0)), ("test_calc.py", tests)]).with_tools();
    let replies = [
        write("calc.py", "import nope"),
        write("calc.py", &calc(0, 1, 0)),
        write("test_new.py", "def test_new(): assert False"),
        write("test_new.py", ""),
        write("calc.py", &calc(1, 1, 1)),
    ];
    // `env -u` lets Python write its bytecode, as it does under a gate that sets its own environment.
    let result = project.run(
        &replies,
        &[
            "--verify",
            "env -u PYTHONDONTWRITEBYTECODE pytest -q",
            "--ratchet",
            "strict",
        ],
    );
    assert_eq!(each(&result, "reverted"), [true, true, false, false, false]);
    assert_eq!(
        each(&result, "verdict/failures"),
        [json!(null), json!(2), json!(3), json!(2), json!(0)]
    );
}
