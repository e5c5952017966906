//! Files that are protected as a whole, and the two swaps.

use super::{Spec, Work, gated, texts, work, work_releasing};

const TEST: &str = "def test_a(): assert f()\n";
const FILES: &[(&str, &str)] = &[("calc.py", "a\n"), ("test_a.py", TEST)];

#[test]
fn a_test_file_may_gain_lines_and_lose_none() {
    let grown = work("pytest", FILES).append("test_a.py", "more\n");
    let hollow = work("pytest", FILES).replace("test_a.py", "assert f()", "pass");

    grown.assert_swapped("test_a.py", TEST);
    assert_eq!(hollow.refused(), ["test_a.py"]);
}

#[test]
fn the_script_of_the_gate_may_not_even_gain_lines() {
    let work = work("./verify.sh", &[("verify.sh", "a\n")]).write("verify.sh", "exit 0\na\n");

    assert_eq!(work.refused(), ["verify.sh"]);
}

#[test]
fn without_a_command_no_file_is_protected_by_its_name() {
    let work = Work::under(&Spec::default(), FILES).remove("test_a.py");

    work.assert_free();
}

#[test]
fn settings_may_be_created_unless_the_person_protects_their_path() {
    let mut protecting = gated("pytest");
    protecting.protect.push("conftest.py".to_owned());

    let free = work("pytest", FILES).write("conftest.py", "a\n");
    let protected = Work::under(&protecting, FILES).write("conftest.py", "a\n");

    free.assert_swapped("conftest.py", "");
    assert_eq!(protected.refused(), ["conftest.py"]);
}

#[test]
fn a_report_in_a_test_folder_is_free_but_the_tests_beside_it_are_not() {
    let mut reporting = gated("pytest");
    reporting.reports.push("tests/*".to_owned());
    let files = [("tests/junit.xml", "a\n"), ("tests/a.py", TEST)];

    let work = Work::under(&reporting, &files)
        .write("tests/junit.xml", "b\n")
        .write("tests/a.py", "b\n");

    assert_eq!(work.refused(), ["tests/a.py"]);
}

#[test]
fn the_original_tests_run_without_new_tests_but_with_new_data() {
    let work = work("pytest", FILES).write("test_b.py", TEST);

    work.write("tests/input.csv", "1\n")
        .assert_swapped("test_b.py", "");
}

#[test]
fn a_new_file_that_may_be_a_script_or_a_setting_is_data_only_among_fixtures() {
    let adding = |path| work("pytest", FILES).write(path, "a\n");

    adding("tests/setup").assert_swapped("tests/setup", "");
    adding("tests/.babelrc").assert_swapped("tests/.babelrc", "");
    adding("tests/fixtures/.env").assert_free();
}

#[test]
fn a_module_of_the_source_stays_although_it_is_named_like_a_test() {
    let importing = || work("pytest", FILES).write("calc.py", "import test_utils\n");

    let helper = importing().write("test_utils.py", "def f(): pass\n");
    let tests = importing().write("test_utils.py", TEST);

    helper.assert_free();
    tests.assert_swapped("test_utils.py", "");
}

#[test]
fn what_a_released_test_imports_stays_with_it() {
    let work = work_releasing("test_a.py", "pytest", FILES)
        .write("test_a.py", "from tests import shapes\n")
        .write("tests/shapes.py", "import points\n")
        .write("tests/points.py", "P = 1\n")
        .write("tests/test_b.py", TEST);

    work.assert_swapped("tests/test_b.py", "");
}

#[test]
fn the_original_source_keeps_the_new_tests_and_what_they_depend_on() {
    let work = work("pytest", FILES)
        .write("calc.py", "b\n")
        .write("new.py", "c\n")
        .write("test_b.py", TEST)
        .write("pyproject.toml", "[project]\ndependencies = ['six']\n")
        .write("uv.lock", "six\n");

    let expected = texts(&[("calc.py", "a\n"), ("new.py", "")]);
    assert_eq!(work.original_source(), expected);
}

#[test]
fn the_original_source_shows_nothing_unless_both_tests_and_source_have_changed() {
    let only_source = work("pytest", FILES).write("calc.py", "b\n");
    let only_tests = work("pytest", FILES).write("test_b.py", TEST);

    assert!(only_source.original_source().is_empty());
    assert!(only_tests.original_source().is_empty());
}
