//! Finding a project's test command, and saying at the start when a command cannot run.

use super::fixture::attempt;
use super::fixture::real::{javascript, python};
use super::fixture::shell::{self, GATE, fix};
use crate::support::{Project, lacks, shows};

/// The script that `init` writes for a project of these files.
fn gate_for(files: &[(&str, &str)]) -> String {
    let project = Project::with(files);
    project.spinloop("init").succeeds();
    project.read("verify.sh")
}

const PYTHON_TEST: (&str, &str) = ("tests/test_calc.py", "def test_it(): pass\n");
const PACKAGE: (&str, &str) = ("package.json", r#"{"scripts": {"test": "jest"}}"#);

#[test]
fn a_virtual_environment_s_own_pytest_is_used() {
    let gate = gate_for(&[PYTHON_TEST, (".venv/bin/pytest", "")]);

    shows(gate, ".venv/bin/pytest");
}

#[test]
fn a_project_of_uv_s_is_tested_through_uv() {
    let gate = gate_for(&[PYTHON_TEST, ("pyproject.toml", ""), ("uv.lock", "")]);

    shows(gate, "uv run");
}

#[test]
fn a_package_is_tested_by_the_manager_whose_lock_file_it_has() {
    shows(gate_for(&[PACKAGE, ("pnpm-lock.yaml", "")]), "pnpm test");
    shows(gate_for(&[PACKAGE, ("yarn.lock", "")]), "yarn test");
}

#[test]
fn a_workspace_is_tested_as_a_whole() {
    let cargo = gate_for(&[("Cargo.toml", "[workspace]\nmembers = [\"calc\"]\n")]);
    let npm = gate_for(&[
        ("package.json", r#"{"workspaces": ["calc"]}"#),
        ("calc/package.json", PACKAGE.1),
    ]);

    shows(cargo, "cargo test --workspace");
    shows(npm, "--workspaces");
}

const WARNING: &str = "cannot run";

/// What the run remarks on before its first step.
fn remarks_on(project: &Project, gate: &str) -> String {
    let result = attempt(project, gate, &[]).result();
    project.journal_of(&result.run).notes()
}

#[test]
fn a_script_whose_runner_is_not_installed_gets_a_warning() {
    let project = Project::with(&[("check.sh", "no-such-runner --all\n")]);

    let remarks = remarks_on(&project, "sh check.sh");

    shows(&remarks, WARNING);
    shows(&remarks, "no-such-runner");
}

#[test]
fn the_warning_is_printed_before_the_first_step() {
    let project = Project::with(&[("check.sh", "no-such-runner --all\n")]);

    let printed = attempt(&project, "sh check.sh", &[fix("a")])
        .output()
        .stderr;

    let before_the_step = printed.split("write_file").next().unwrap();
    shows(before_the_step, WARNING);
}

#[test]
fn a_gate_whose_tests_merely_fail_gets_none() {
    lacks(&remarks_on(&shell::project(&[], &["a"]), GATE), WARNING);
}

#[test]
#[ignore = "needs Python"]
fn a_python_module_that_is_not_installed_gets_a_warning() {
    let remarks = remarks_on(&python(&[]), "python3 -m tox");

    shows(remarks, WARNING);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_imports_a_module_which_is_yet_to_be_written_gets_none() {
    let project = python(&[("test_calc.py", "import calc\n")]);

    lacks(&remarks_on(&project, "pytest -q"), WARNING);
}

#[test]
#[ignore = "needs npm"]
fn an_npm_script_that_is_missing_gets_a_warning() {
    let remarks = remarks_on(&javascript("jest", &[]), "npm run check");

    shows(remarks, WARNING);
}
