//! The ratchet and the stall check.

use crate::support::{Invocation, Project, Reason, Reply, TODO, read, shell, shows, todo, write};

fn list_of(failures: usize) -> String {
    "x\n".repeat(failures)
}

/// A run whose steps leave these numbers of failures in turn.
fn run_through<'a>(project: &'a Project, failures: &[usize]) -> Invocation<'a> {
    let step = |failures: &usize| todo(&list_of(*failures));
    let replies: Vec<_> = failures.iter().map(step).collect();
    project.run_script(&replies).gate(TODO)
}

#[test]
fn the_patient_ratchet_allows_two_worse_steps_and_undoes_three() {
    let project = Project::todo(&list_of(2));

    let result = run_through(&project, &[3, 4, 1, 2, 3, 4, 0]).result();

    assert_eq!(result.reverted_steps(), [4, 5, 6]);
    assert_eq!(result.reason, Some(Reason::GoalMet));
}

#[test]
fn the_model_is_told_what_was_undone_and_why() {
    let project = Project::todo(&list_of(1));

    let run = run_through(&project, &[3]);
    let result = run.flags("--ratchet strict --max-steps 2").result();

    shows(
        project.journal_of(&result.run).last_actor_request(),
        "worse (from 1 failing to 3 failing). Undone: todo.txt.",
    );
}

#[test]
fn a_person_can_bring_back_a_reverted_step() {
    let project = Project::todo(&list_of(1));
    let run = run_through(&project, &[3]);
    run.flags("--ratchet strict --max-steps 2").result();

    let restore = project.spinloop("restore last --at 1 --unreverted");
    restore.succeeds();

    assert_eq!(project.read("todo.txt"), list_of(3));
}

#[test]
fn a_limit_leaves_the_best_state_and_the_later_work_restorable() {
    let project = Project::todo(&list_of(2));

    let run = run_through(&project, &[1, 3]);
    run.flags("--max-steps 2 --ratchet patient").result();
    assert_eq!(project.read("todo.txt"), list_of(1));

    project.spinloop("restore last --at 2").succeeds();
    assert_eq!(project.read("todo.txt"), list_of(3));
}

#[test]
fn with_the_ratchet_off_a_limit_leaves_the_last_state() {
    let project = Project::todo(&list_of(2));

    let run = run_through(&project, &[1, 3]);
    run.flags("--max-steps 2 --ratchet off").result();
    assert_eq!(project.read("todo.txt"), list_of(3));

    project.spinloop("restore last --at 2").succeeds();
    assert_eq!(project.read("todo.txt"), list_of(3));
}

#[test]
fn a_flaky_failure_costs_no_work() {
    let project = Project::todo(&list_of(2));
    let fails_once = "if rm ../flake 2>/dev/null; then echo SPINLOOP_FAILS=9; exit 1; fi";

    let result = project
        .run_script(&[shell("echo x > todo.txt; touch ../flake")])
        .unconfined()
        .gate(&format!("{fails_once}; {TODO}"))
        .flags("--ratchet strict --max-steps 1")
        .result();

    assert!(!result.step(1).reverted);
    assert_eq!(project.read("todo.txt"), list_of(1));
}

#[test]
fn without_a_measure_nothing_is_reverted_and_the_run_says_why() {
    let project = Project::todo(&list_of(1));

    let result = project
        .run_script(&[todo(&list_of(5))])
        .gate("test ! -s todo.txt")
        .flags("--ratchet strict --max-steps 1")
        .result();

    assert!(!result.step(1).reverted);
    let notes = project.journal_of(&result.run).notes();
    shows(notes, "no count to compare");
}

#[track_caller]
fn assert_two_fresh_starts_and_then_a_stall(replies: &[Reply]) {
    let project = Project::todo(&list_of(1));

    let result = project.run_script(replies).gate(TODO).result();

    let journal = project.journal_of(&result.run);
    let mut remedies = journal.kinds();
    remedies.retain(|kind| ["nudged", "restarted"].contains(kind));
    assert_eq!(
        remedies.join(" "),
        "nudged restarted nudged restarted nudged"
    );
    assert_eq!(result.reason, Some(Reason::Stalled));
}

#[test]
fn repeating_a_call_ends_stalled() {
    assert_two_fresh_starts_and_then_a_stall(&vec![read("todo.txt"); 20]);
}

#[test]
fn flipping_a_file_back_and_forth_ends_stalled() {
    let flips = ["A", "B"].repeat(15);
    let replies: Vec<_> = flips.iter().map(|text| write("file", text)).collect();

    assert_two_fresh_starts_and_then_a_stall(&replies);
}

#[test]
fn reading_around_is_no_stall() {
    let project = Project::todo(&list_of(1));
    let mut replies: Vec<_> = (0..10).map(|number| read(&format!("{number}"))).collect();
    replies.push(todo(""));

    assert!(project.run_script(&replies).gate(TODO).result().done);
}

const PYTESTS: &str = "\
from calc import *
def test_a(): assert a() == 1
def test_b(): assert b() == 1
def test_c(): assert c() == 1
";

/// A module that passes the named tests. Every version has the same size, so that Python could
/// mistake one's cached bytecode for another's.
fn calc_passing(tests: &str) -> String {
    let function =
        |name: char| format!("def {name}(): return {}\n", u8::from(tests.contains(name)));
    "abc".chars().map(function).collect()
}

#[test]
#[ignore = "needs pytest"]
fn pytest_s_broken_import_is_worse_and_the_reverted_source_is_what_runs() {
    let files = [("calc.py", &*calc_passing("a")), ("test_calc.py", PYTESTS)];
    let project = Project::with(&files).with_tools();
    let replies = [
        write("calc.py", "import nope"),
        write("calc.py", &calc_passing("b")),
        write("test_new.py", "def test_new(): assert False"),
        write("test_new.py", ""),
        write("calc.py", &calc_passing("abc")),
    ];
    // `env -u` lets Python write its bytecode, as under a gate that sets its own environment.
    let gate = "env -u PYTHONDONTWRITEBYTECODE pytest -q";

    let run = project.run_script(&replies).gate(gate);
    let result = run.flags("--ratchet strict").result();

    assert_eq!(result.reverted_steps(), [1, 2]);
    // The last step is the final answer, which needs no verdict of its own.
    let failures = [None, Some(2), Some(3), Some(2), Some(0), None];
    assert_eq!(result.failures(), failures);
}
