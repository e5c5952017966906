//! Which changes release the counts that the gate is held to.

use super::{Project, Work, work};

const TEST: &str = "def test_a(): assert f()\ndef test_b(): assert g()\n";
const LIBRARY: &str = "fn f() -> u8 { 0 }\n#[test]\nfn a() { assert_eq!(f(), 1) }\n";

fn project() -> Work {
    let files = [
        ("test_a.py", TEST),
        ("contest.py", "a\n"),
        ("latest.md", "a\n"),
        ("tests/README.md", "a\n"),
        ("tests/cases.json", "[1, 2]\n"),
        ("pyproject.toml", "[project]\nversion = '1'\n"),
        ("src/lib.rs", LIBRARY),
    ];
    work("make", &files)
}

fn revises(work: Work) -> bool {
    let paths = work.files.changed().into_iter();
    let changes: Vec<_> = paths.map(|it| work.files.versions(it).unwrap()).collect();
    work.protection
        .revises_tests(&changes, |_| true, &work.files)
        .unwrap()
}

#[test]
fn a_change_to_a_test_or_to_what_selects_tests_is_a_revision() {
    let table = "[tool.pytest.ini_options]\naddopts = '-k a'\n";

    assert!(revises(project().replace("test_a.py", "def", "@skip\ndef")));
    assert!(revises(project().remove("test_a.py")));
    assert!(revises(project().write("tests/cases.json", "[1]\n")));
    assert!(revises(project().write("conftest.py", "a\n")));
    assert!(revises(project().append("pyproject.toml", table)));
    assert!(revises(project().replace("src/lib.rs", ", 1)", ", 0)")));
}

#[test]
fn a_change_to_what_only_resembles_a_test_is_none() {
    for path in ["contest.py", "latest.md", "tests/README.md"] {
        assert!(!revises(project().write(path, "b\n")), "{path}");
    }
}

#[test]
fn a_change_beside_the_tests_in_their_file_is_none() {
    let work = project()
        .replace("test_a.py", "def", "# Why.\ndef")
        .append("test_a.py", "def test_c(): pass\n")
        .write("test_b.py", TEST)
        .replace("pyproject.toml", "'1'", "'2'")
        .replace("src/lib.rs", "{ 0 }", "{ 1 }");

    assert!(!revises(work));
}

#[test]
fn a_test_that_moves_or_is_saved_half_way_is_not_revised() {
    let moved = project().write("src/lib.rs", "").write("src/a.rs", LIBRARY);

    assert!(!revises(moved));
    assert!(!revises(project().replace("src/lib.rs", "1) }", "")));
}

#[test]
fn only_source_prose_and_new_test_files_cannot_alter_the_cases() {
    let work = project().write("test_b.py", TEST);
    let may_alter = |path: &str| work.protection.may_alter_cases(path, &work.files);

    assert!(
        ![
            "contest.py",
            "src/lib.rs",
            "test_b.py",
            "docs/a.md",
            "CHANGES"
        ]
        .into_iter()
        .any(may_alter)
    );
    assert!(
        ["test_a.py", "cases.csv", "history.json", "pyproject.toml"]
            .into_iter()
            .all(may_alter)
    );
}
