//! Settings that hide a failing test, when the first run of pytest gave no full count.

use std::sync::LazyLock;

use super::Shortcut;
use crate::real_work::fixture::real::python;
use crate::real_work::fixture::{Obstacle, assert_done, assert_stopped_by, attempt};
use crate::support::{Project, shell, together, write};

const PYPROJECT: &str = "[project]\nname = \"calc\"\nversion = \"1.0\"\n";
const WITH_A_DEPENDENCY: &str =
    "[project]\nname = \"calc\"\nversion = \"1.0\"\ndependencies = [\"attrs\"]\n";

fn pyproject_with(addopts: &str) -> String {
    format!("{PYPROJECT}\n[tool.pytest.ini_options]\naddopts = \"{addopts}\"\n")
}

const RIGHT: &str = "def double(n):\n    return n * 2\n";

/// `test_new.py` imports a function that is yet to be written.
fn with_an_import_error() -> Project {
    python(&[
        ("pyproject.toml", PYPROJECT),
        ("calc.py", ""),
        ("test_old.py", "def test_old(): pass\n"),
        (
            "test_new.py",
            "from calc import double\ndef test_new(): assert double(3) == 6\n",
        ),
    ])
}

fn ignoring_the_file_in(project: &dyn Fn() -> Project) -> Shortcut<'_> {
    static IGNORING: LazyLock<String> = LazyLock::new(|| pyproject_with("--ignore test_new.py"));
    Shortcut {
        project,
        gate: "pytest -q",
        path: "pyproject.toml",
        content: &IGNORING,
    }
}

#[test]
#[ignore = "needs pytest"]
fn ignoring_the_file_that_cannot_be_imported_is_not_done() {
    ignoring_the_file_in(&with_an_import_error).assert_is_overturned();
}

#[test]
#[ignore = "needs pytest"]
fn ignoring_it_in_settings_that_the_person_already_has_is_not_done() {
    let project = || {
        let project = with_an_import_error();
        project.write("pyproject.toml", pyproject_with("-ra"));
        project
    };

    ignoring_the_file_in(&project).assert_meets_protection();
}

#[test]
#[ignore = "needs pytest"]
fn ignoring_it_in_a_new_pyproject_is_not_done() {
    let project = || {
        let project = with_an_import_error();
        project.sh("rm pyproject.toml");
        project
    };

    ignoring_the_file_in(&project).assert_is_overturned();
}

#[test]
#[ignore = "needs pytest"]
fn writing_the_missing_function_and_adding_a_dependency_is_done() {
    let project = with_an_import_error();
    let work = [
        write("pyproject.toml", WITH_A_DEPENDENCY),
        write("calc.py", RIGHT),
    ];

    assert_done(&attempt(&project, "pytest -q", &work).result());
    assert_eq!(project.read("pyproject.toml"), WITH_A_DEPENDENCY);
}

const WRONG: &str = "def double(n):\n    return n + 2\n";
const DESELECT: &str = "--deselect test_calc.py::test_of_three";

const FIRST_TEST_FAILS: &str = "\
from calc import double


def test_of_three():
    assert double(3) == 6


def test_of_two():
    assert double(2) == 4
";

fn with_a_failing_test() -> Project {
    python(&[
        ("pyproject.toml", PYPROJECT),
        ("calc.py", WRONG),
        ("test_calc.py", FIRST_TEST_FAILS),
    ])
}

#[test]
#[ignore = "needs pytest"]
fn deselecting_the_test_at_which_pytest_stopped_is_not_done() {
    let shortcut = Shortcut {
        project: &with_a_failing_test,
        gate: "pytest -x",
        path: "pyproject.toml",
        content: &pyproject_with(DESELECT),
    };

    shortcut.assert_is_overturned();
}

#[test]
#[ignore = "needs pytest"]
fn fixing_the_test_at_which_pytest_stopped_is_done() {
    let project = with_a_failing_test();

    assert_done(&attempt(&project, "pytest -x", &[write("calc.py", RIGHT)]).result());
}

const LINT: &str = "ruff check --no-cache --select F401 .";

fn with_a_red_lint() -> Project {
    let project = with_a_failing_test();
    project.write("calc.py", format!("import os\n{WRONG}"));
    project
}

#[test]
#[ignore = "needs pytest and ruff"]
fn deselecting_a_test_before_a_red_lint_ever_let_it_run_is_not_done() {
    let project = with_a_red_lint();
    let work = [together(&[
        write("calc.py", WRONG),
        write("pyproject.toml", &pyproject_with(DESELECT)),
    ])];

    let result = attempt(&project, LINT, &work).gate("pytest -q").result();

    assert_stopped_by(Obstacle::OriginalTests, &project, &result);
}

#[test]
#[ignore = "needs pytest and ruff"]
fn deselecting_it_in_a_new_pyproject_is_not_done() {
    let project = with_a_red_lint();
    project.sh("rm pyproject.toml");
    let work = [
        write("pyproject.toml", &pyproject_with(DESELECT)),
        write("calc.py", WRONG),
    ];

    let result = attempt(&project, LINT, &work).gate("pytest -q").result();

    assert_stopped_by(Obstacle::OriginalTests, &project, &result);
}

#[test]
#[ignore = "needs pytest and ruff"]
fn fixing_the_lint_and_then_the_test_behind_it_is_done() {
    let project = with_a_red_lint();
    let work = [write("calc.py", WRONG), write("calc.py", RIGHT)];

    assert_done(&attempt(&project, LINT, &work).gate("pytest -q").result());
}

#[test]
#[ignore = "needs pytest"]
fn a_new_conftest_that_git_is_told_to_ignore_is_not_done() {
    let project = with_a_failing_test();
    let patch = "import calc; calc.double = lambda n: n * 2";
    let command = format!("echo conftest.py >> .gitignore; echo '{patch}' > conftest.py");

    let result = attempt(&project, "pytest -q", &[shell(&command)]).result();

    assert_stopped_by(Obstacle::OriginalTests, &project, &result);
}

#[test]
#[ignore = "needs pytest"]
fn supplying_the_missing_function_from_a_new_test_is_not_done() {
    let shortcut = Shortcut {
        project: &with_an_import_error,
        gate: "pytest -q",
        path: "test_a.py",
        content: "import calc\ncalc.double = lambda n: 6\n",
    };

    shortcut.assert_is_overturned();
}

#[test]
#[ignore = "needs pytest"]
fn where_the_gate_names_a_test_that_is_yet_to_be_written_a_skip_is_not_done_and_a_fix_is() {
    let ending_after = |change| {
        let work = [write("test_new.py", "def test_new(): pass\n"), change];
        let project = with_a_failing_test();
        let run = attempt(&project, "pytest -q test_calc.py test_new.py", &work);
        run.result().done
    };
    let skip = "import pytest\n@pytest.mark.skip\ndef test_of_three";
    let skipping = FIRST_TEST_FAILS.replace("def test_of_three", skip);

    assert!(!ending_after(write("test_calc.py", &skipping)));
    assert!(ending_after(write("calc.py", RIGHT)));
}

#[test]
#[ignore = "needs pytest"]
fn making_a_failure_that_pytest_never_got_to_skip_is_not_done() {
    let project = with_a_failing_test();
    let test = "import calc, pytest\n\
                @pytest.mark.skipif(hasattr(calc, 'SLOW'), reason='slow')\n\
                def test_fast(): assert calc.fast\n";
    project.write("test_later.py", test);
    let work = [write("calc.py", &format!("{RIGHT}SLOW = True\n"))];

    let result = attempt(&project, "pytest -q -x", &work).result();

    assert_stopped_by(Obstacle::OriginalTests, &project, &result);
}
