//! `Cargo.toml`, of a crate and of a workspace.

use super::{Work, work};

const PATH: &str = "Cargo.toml";
const MANIFEST: &str = r#"[package]
version = "1.0.0"

[lib]
doctest = false

[[test]]
name = "it"
path = "checks/it.rs"

[dependencies]
log = "0.4"

[workspace]
members = ["a", "crates/*"]
"#;

fn workspace() -> Work {
    let files = [
        (PATH, MANIFEST),
        ("src/lib.rs", "fn f() {}\n"),
        ("a/Cargo.toml", "[package]\n"),
        ("crates/b/Cargo.toml", "[package]\n"),
    ];
    work("cargo test --workspace", &files)
}

fn bumped() -> String {
    MANIFEST.replace("1.0.0", "1.1.0")
}

#[test]
fn what_drops_no_test_is_free() {
    let work = workspace()
        .replace(PATH, "1.0.0", "1.1.0")
        .replace(PATH, "log = ", "regex = \"1\"\nlog = ")
        .replace(PATH, "doctest = false", "")
        .replace(PATH, r#""a", "crates/*""#, r#""crates/b", "./a/", "c""#)
        .append(PATH, "exclude = [\"target\"]\n[[bin]]\nname = \"x\"\n")
        .write("c/Cargo.toml", "[lib]\ndoctest = false\n");

    work.assert_free();
}

#[test]
fn a_new_setting_that_drops_tests_is_left_out_of_the_original_run() {
    for (line, setting) in [
        ("[package]\n", "autotests = false\n"),
        ("[lib]\n", "test = false\n"),
        ("[lib]\n", "harness = false\n"),
        ("[workspace]\n", "exclude = [\"crates/b\"]\n"),
        ("[workspace]\n", "default-members = [\"a\"]\n"),
        ("\"0.4\"\n", "[[test]]\nname = \"t\"\ntest = false\n"),
    ] {
        let work =
            workspace()
                .write(PATH, &bumped())
                .replace(PATH, line, &format!("{line}{setting}"));

        work.assert_swapped(PATH, &bumped());
    }
}

#[test]
fn a_test_target_is_put_back_as_a_whole() {
    let work = workspace().write(PATH, &bumped()).replace(
        PATH,
        "it.rs\"\n",
        "other.rs\"\nharness = false\n",
    );

    assert_eq!(work.refused(), ["`test.it`"]);
    assert_eq!(work.put_back(PATH), bumped());
}

#[test]
fn a_test_target_may_spell_out_the_path_that_it_had_anyway() {
    let work = work("cargo test", &[(PATH, "[[test]]\nname = 'a'\n")]);

    work.append(PATH, "path = 'tests/a.rs'\n").assert_free();
}

#[test]
fn a_dropped_member_comes_back_beside_a_new_one() {
    let work = workspace().replace(PATH, r#""a", "crates/*""#, r#""crates/*", "c""#);

    assert_eq!(work.refused(), ["`workspace.members`"]);
    assert!(work.put_back(PATH).contains(r#"["crates/*", "c", "a"]"#));
}

#[test]
fn a_member_may_leave_the_list_when_its_crate_has_moved() {
    let work = workspace()
        .remove("a/Cargo.toml")
        .write("crates/a/Cargo.toml", "[package]\n")
        .replace(PATH, r#""a", "#, "");

    work.assert_free();
}

#[test]
fn a_runner_for_the_test_binaries_is_left_out_of_the_original_run() {
    let path = ".cargo/config.toml";

    let work = workspace().write(path, "[target.'cfg(unix)']\nrunner = 'true'\n");

    work.assert_swapped(path, "");
}

#[test]
fn the_original_source_keeps_a_new_dependency_but_gets_a_removed_one_back() {
    let tested = || workspace().write("src/lib.rs", "fn g() {}\n#[test]\nfn a() {}\n");

    let added = tested().append(PATH, "[dev-dependencies]\ninsta = \"1\"\n");
    let removed = tested().replace(PATH, "log = \"0.4\"", "");

    assert!(!added.original_source().contains_key(PATH));
    assert_eq!(removed.original_source()[PATH], MANIFEST);
}
