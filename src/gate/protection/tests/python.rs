//! `pyproject.toml`, `setup.cfg` and `tox.ini`.

use super::work;

const TOML: &str = "pyproject.toml";
const PYPROJECT: &str = r#"[project]
dependencies = ["six"]  # for now

[tool.pytest.ini_options]
# Quietly.
addopts = "-q"
markers = ["slow"]

[tool.ruff]
line-length = 100
"#;

const CFG: &str = "setup.cfg";
const SETUP: &str = "\
[options]
install_requires =
    six
# and later
    attrs

[tool:pytest]
addopts =
    -q
    -ra

[flake8]
max-line-length = 100
";

#[test]
fn dependencies_and_markers_are_free() {
    let work = work("pytest", &[(TOML, PYPROJECT), (CFG, SETUP)])
        .replace(TOML, r#""six""#, r#""six", "attrs""#)
        .replace(TOML, r#""slow""#, r#""slow", "net""#)
        .replace(CFG, "    six\n", "    six>=1\n    idna\n");

    work.assert_free();
}

#[test]
fn a_setting_may_be_spelt_in_another_way() {
    let respelt = "[tool]\npytest.ini_options = { markers = ['slow'], addopts = '-q' }\n";

    let work = work("pytest", &[(TOML, PYPROJECT)]).write(TOML, respelt);

    work.assert_free();
}

#[test]
fn only_the_changed_setting_is_put_back_and_comments_stay() {
    let work = work("pytest", &[(TOML, PYPROJECT), (CFG, SETUP)])
        .replace(TOML, "-q", "-q --deselect a")
        .replace(TOML, "six", "attrs")
        .replace(CFG, "    -ra\n", "    -ra\n    -k a\n")
        .replace(CFG, "six", "idna");

    let parts = ["`tool.pytest.ini_options.addopts`", "`tool:pytest.addopts`"];
    assert_eq!(work.refused(), parts);
    assert_eq!(work.put_back(TOML), PYPROJECT.replace("six", "attrs"));
    assert_eq!(work.put_back(CFG), SETUP.replace("six", "idna"));
}

#[test]
fn a_table_that_was_removed_comes_back_beside_the_other_changes() {
    let work = work("pytest", &[(TOML, PYPROJECT), (CFG, SETUP)])
        .write(TOML, "[project]\nname = 'a'\n")
        .write(CFG, "[metadata]\nname = a\n");

    let toml = "[project]\nname = 'a'\n\n[tool.pytest.ini_options]\n\
        addopts = \"-q\"\nmarkers = [\"slow\"]\n";
    let cfg = "[metadata]\nname = a\n\n[tool:pytest]\naddopts =\n    -q\n    -ra\n";
    assert_eq!(work.put_back(TOML), toml);
    assert_eq!(work.put_back(CFG), cfg);
}

#[test]
fn a_new_table_is_left_out_of_the_original_run_even_if_it_is_empty() {
    for (path, table) in [
        (TOML, "[tool.pytest.ini_options]\n"),
        (CFG, "[tool:pytest]\n"),
    ] {
        for setting in ["", "addopts = '--ignore a'\n"] {
            let work = work("pytest", &[(path, "[a]\nb = 1\n")])
                .write(path, &format!("[a]\nb = 2\n{table}{setting}"));

            work.assert_swapped(path, "[a]\nb = 2\n");
        }
    }
}

#[test]
fn a_section_cannot_hide_behind_a_line_that_the_parser_would_join_to_it() {
    for line in ["c = \\", "c"] {
        let hidden = format!("{line}\n[tool:pytest]\naddopts = -k a\n");

        let work = work("pytest", &[(CFG, "[a]\nb = 1\n")]).append(CFG, &hidden);

        assert!(!work.original_tests()[CFG].contains("addopts"), "{line}");
    }
}

#[test]
fn a_linter_s_table_is_protected_only_where_the_gate_runs_that_linter() {
    let loosened = |gate| work(gate, &[(TOML, PYPROJECT)]).replace(TOML, "100", "999");

    loosened("pytest").assert_free();
    let refused = loosened("ruff check . && pytest").refused();
    assert_eq!(refused, ["`tool.ruff.line-length`"]);
}

#[test]
fn tox_s_commands_are_protected_under_tox_and_its_dependencies_never() {
    let files = [("tox.ini", "[testenv]\ndeps = six\ncommands = pytest -q\n")];
    let changing = |gate, old| work(gate, &files).replace("tox.ini", old, "x");

    assert_eq!(changing("tox", "-q").refused(), ["`testenv.commands`"]);
    changing("tox", "six").assert_free();
    changing("pytest", "-q").assert_free();
}
