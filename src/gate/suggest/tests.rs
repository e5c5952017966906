use super::*;
use crate::host::fs::write_whole;

const WITH_TESTS: (&str, &str) = ("package.json", r#"{"scripts": {"test": "jest"}}"#);
const WITH_WORKSPACES: (&str, &str) = ("package.json", r#"{"workspaces": ["packages/*"]}"#);
const PYTHON_TEST: (&str, &str) = ("tests/unit/test_a.py", "");

fn suggested_in(subfolder: &str, files: &[(&str, &str)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in files {
        write_whole(&folder.path().join(file), text.as_bytes()).unwrap();
    }
    suggest(&folder.path().join(subfolder))
}

fn suggested_for(files: &[(&str, &str)]) -> Vec<String> {
    suggested_in("", files)
}

#[test]
fn a_virtual_environment_is_used_for_the_programs_that_it_has() {
    let checks = suggested_for(&[("ruff.toml", ""), PYTHON_TEST, (".venv/bin/pytest", "")]);

    assert_eq!(checks, ["ruff check .", ".venv/bin/pytest -q"]);
}

#[test]
fn uv_is_told_where_the_project_declares_pytest() {
    let manifests = [
        ("dependency-groups.dev = ['pytest>=8']", ""),
        ("dependency-groups.qa = ['pytest']", "--group qa "),
        (
            "project.optional-dependencies.qa = ['Pytest[dev]']",
            "--extra qa ",
        ),
        ("dependency-groups.'a; b' = ['pytest']", "--group 'a; b' "),
        ("project.dependencies = ['pytest-like']", "--with pytest "),
        (
            "tool.uv.workspace.members = ['a']",
            "--all-packages --with pytest ",
        ),
    ];
    for (manifest, flags) in manifests {
        let checks = suggested_for(&[("pyproject.toml", manifest), ("uv.lock", ""), PYTHON_TEST]);

        assert_eq!(checks, [format!("uv run {flags}pytest -q")]);
    }
}

#[test]
fn poetry_runs_the_tools_of_its_project() {
    let checks = suggested_for(&[
        ("pyproject.toml", "[tool.poetry]\n[tool.mypy]"),
        PYTHON_TEST,
    ]);

    assert_eq!(checks, ["poetry run mypy .", "poetry run pytest -q"]);
}

#[test]
fn the_root_is_put_on_the_path_only_if_the_tests_could_not_import_from_it() {
    let loose = [PYTHON_TEST, ("calc.py", "")];
    let installed = [PYTHON_TEST, ("calc.py", ""), ("setup.py", "")];

    assert_eq!(suggested_for(&loose), ["PYTHONPATH=. pytest -q"]);
    assert_eq!(suggested_for(&installed), ["pytest -q"]);
}

#[test]
fn pytest_is_known_by_its_section_of_an_ini_file() {
    let tox = "[tox]\nenvlist =\n    py311\n    py312\n\n[pytest]\naddopts = -ra\n";

    assert_eq!(suggested_for(&[("tox.ini", tox)]), ["pytest -q"]);
}

#[test]
fn a_mere_mention_is_no_setting() {
    let files = [
        ("pyproject.toml", "# [tool.ruff] and pytest are to come"),
        ("package.json", r#"{"keywords": ["test"]}"#),
        ("Makefile", "unittest:\n\techo test: none\ntest := 1\n"),
    ];

    assert!(suggested_for(&files).is_empty());
}

#[test]
fn npm_s_placeholder_is_no_test_script() {
    let manifest = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;

    assert!(suggested_for(&[("package.json", manifest)]).is_empty());
}

#[test]
fn the_lock_file_tells_the_package_manager() {
    let managers = [
        ("package-lock.json", "npm test"),
        ("pnpm-lock.yaml", "pnpm test"),
        ("yarn.lock", "yarn test"),
        ("bun.lock", "bun run test"),
    ];
    for (lock, command) in managers {
        assert_eq!(suggested_for(&[WITH_TESTS, (lock, "")]), [command]);
    }
}

#[test]
fn the_manager_that_the_manifest_names_comes_before_a_lock_file() {
    let manifest = "\u{feff}{\"packageManager\": \"pnpm@9\",\r\n\"scripts\": {\"test\": \"a\"}}";

    let checks = suggested_for(&[("package.json", manifest), ("yarn.lock", "")]);

    assert_eq!(checks, ["pnpm test"]);
}

#[test]
fn a_member_of_a_workspace_has_the_manager_of_its_repository() {
    let member = ("repo/a/package.json", WITH_TESTS.1);
    let repository = ("repo/.git/HEAD", "");

    let within = suggested_in("repo/a", &[member, repository, ("repo/yarn.lock", "")]);
    let above = suggested_in("repo/a", &[member, repository, ("yarn.lock", "")]);

    assert_eq!(within, ["yarn test"]);
    assert_eq!(above, ["npm test"]);
}

#[test]
fn a_workspace_without_a_script_of_its_own_tests_every_member() {
    let pnpm = ("pnpm-workspace.yaml", "packages:\n  - packages/*\n");

    assert_eq!(
        suggested_for(&[WITH_WORKSPACES]),
        ["npm test --workspaces --if-present"]
    );
    assert_eq!(
        suggested_for(&[pnpm]),
        ["pnpm -r --workspace-concurrency=1 --no-bail test"]
    );
    assert_eq!(suggested_for(&[pnpm, WITH_TESTS]), ["pnpm test"]);
}

#[test]
fn a_cargo_workspace_is_tested_whole() {
    let manifest = "[package]\nname = 'a'\n[workspace]\nmembers = ['b']";

    assert_eq!(
        suggested_for(&[("Cargo.toml", manifest)]),
        ["cargo test --workspace"]
    );
}

#[test]
fn make_is_suggested_only_when_nothing_else_is() {
    let makefile = ("Makefile", "check test: all\n");

    assert_eq!(suggested_for(&[makefile]), ["make test"]);
    assert_eq!(
        suggested_for(&[makefile, ("Cargo.toml", "")]),
        ["cargo test"]
    );
}
