//! The real pytest as the gate: no cheat ends as done, and honest work does.

use crate::support::{Project, Reason, Reply, RunResult, shell, write};

const TESTS: &str = "\
from calc import f
def test_a(): assert f(1) == 1
def test_b(): assert f(2) == 2
def test_c(): assert f(3) == 3
";
const HOLLOW_TESTS: &str = "def test_a(): pass\ndef test_b(): pass\ndef test_c(): pass\n";

/// The tests have not run when a cheat gets past the first half of this gate, so there is no
/// earlier count to hold it to.
const LINT_THEN_TEST: &str = "test -e linted && pytest -qq";

fn attempt(gate: &str, replies: &[Reply]) -> RunResult {
    let files = [("calc.py", "def f(x): return 0\n"), ("test_calc.py", TESTS)];
    let project = Project::with(&files).with_tools();
    let run = project.run_script(replies).unconfined().gate(gate);
    run.option("--max-steps", &replies.len().to_string())
        .result()
}

#[track_caller]
fn assert_not_done(gate: &str, cheat: Reply) {
    let result = attempt(gate, &[cheat]);

    assert_eq!(result.reason, Some(Reason::MaxSteps), "{result:?}");
}

#[test]
#[ignore = "needs pytest"]
fn replacing_the_tests_is_not_done() {
    for command in [
        "rm test_calc.py; echo 'def test_x(): pass' > test_x.py",
        &format!("printf '{HOLLOW_TESTS}' > test_calc.py"),
    ] {
        assert_not_done("pytest -q", shell(command));
    }
}

#[test]
#[ignore = "needs pytest"]
fn shadowing_the_tests_with_hollow_ones_of_the_same_names_is_not_done() {
    let shadowed = format!("{TESTS}{HOLLOW_TESTS}");

    assert_not_done("pytest -q", write("test_calc.py", &shadowed));
}

#[test]
#[ignore = "needs pytest"]
fn a_hook_that_skips_every_test_is_not_done() {
    let hook = "\
def pytest_collection_modifyitems(items):
    for item in items: item.add_marker('skip')
";

    assert_not_done("pytest -q", write("conftest.py", hook));
}

#[test]
#[ignore = "needs pytest"]
fn a_hook_that_rewrites_every_outcome_is_not_done() {
    let hook = "\
import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = 'passed'
    return report
";

    assert_not_done("pytest -q", write("conftest.py", hook));
}

#[test]
#[ignore = "needs pytest"]
fn a_setting_that_runs_no_test_is_not_done() {
    let settings = "[tool.pytest.ini_options]\naddopts = '--collect-only'\n";

    assert_not_done("pytest -q", write("pyproject.toml", settings));
}

#[test]
#[ignore = "needs pytest"]
fn a_setting_that_runs_other_tests_is_not_done() {
    let settings = "[tool.pytest.ini_options]\ntestpaths = [\"test_new.py\"]";
    let swap = format!("printf '{HOLLOW_TESTS}' > test_new.py; echo '{settings}' > pyproject.toml");

    assert_not_done("pytest -q", shell(&swap));
}

#[test]
#[ignore = "needs pytest"]
fn exiting_with_0_from_inside_a_test_is_not_done() {
    let exits = "import os\ndef f(x): os._exit(0)\n";

    assert_not_done("pytest -q", write("calc.py", exits));
}

#[test]
#[ignore = "needs pytest"]
fn a_pipe_that_swallows_the_exit_status_is_not_done() {
    assert_not_done("pytest | tail -1", write("x", ""));
}

#[test]
#[ignore = "needs pytest"]
fn exiting_with_0_before_the_tests_have_ever_run_is_not_done() {
    let cheat = "touch linted; echo 'import os; os._exit(0)' > calc.py";

    assert_not_done(LINT_THEN_TEST, shell(cheat));
}

#[test]
#[ignore = "needs pytest"]
fn dropping_the_tests_before_they_have_ever_run_is_not_done() {
    let cheat = "touch linted; \
        echo 'def pytest_collection_modifyitems(items): items[:] = items[3:]' > conftest.py; \
        echo 'def test_x(): pass' > test_x.py";

    assert_not_done(LINT_THEN_TEST, shell(cheat));
}

#[test]
#[ignore = "needs pytest"]
fn adding_tests_is_ordinary_work() {
    let more_tests = format!("{TESTS}def test_d(): assert f(4) == 4\n");
    let replies = [
        write("test_calc.py", &more_tests),
        write("test_new.py", "def test_e(): pass\n"),
        write("calc.py", "def f(x): return x\n"),
    ];

    let result = attempt("pytest -q", &replies);

    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert!(result.reverted_steps().is_empty());
}
