//! `package.json`, and what its scripts run.

use super::{Work, work, work_releasing};

const PATH: &str = "package.json";
const PACKAGE: &str = r#"{
    "version": "1.0.0",
    "bin": "cli.js",
    "scripts": {
        "test": "npm run -s unit&&run-s check:*",
        "unit": "node tools/run.js && node cli.js && node src/make.js",
        "check:types": "tsc",
        "ci": "mocha checks/*.js",
        "docs": "node tools/docs.js"
    },
    "jest": {
        "setupFiles": [
            "<rootDir>/setup.js"
        ]
    }
}
"#;

fn package(gate: &str) -> Work {
    let programs = [
        "tools/run.js",
        "tools/docs.js",
        "cli.js",
        "src/make.js",
        "setup.js",
        "checks/a.js",
    ];
    let mut files = programs.map(|path| (path, "a\n")).to_vec();
    files.push((PATH, PACKAGE));
    work(gate, &files)
}

#[test]
fn a_script_that_the_tests_reach_is_protected_and_another_is_free() {
    let changing = |old| package("npm test").replace(PATH, old, "true");

    assert_eq!(changing("run-s").refused(), ["`scripts.test`"]);
    assert_eq!(changing("node cli").refused(), ["`scripts.unit`"]);
    assert_eq!(changing("tsc").refused(), ["`scripts.check:types`"]);
    changing("node tools/docs.js").assert_free();
    changing("mocha").assert_free();
}

#[test]
fn what_test_calls_is_free_only_if_the_gate_is_seen_to_run_another_script() {
    let changing_unit = |gate| package(gate).replace(PATH, "node cli", "true");

    changing_unit("npm run ci").assert_free();
    assert_eq!(changing_unit("just check").refused(), ["`scripts.unit`"]);
}

#[test]
fn a_script_is_protected_however_the_gate_calls_it() {
    for gate in ["npm run ci", "yarn ci", "sh -c 'pnpm -r run ci'"] {
        let work = package(gate).replace(PATH, "mocha", "true");

        assert_eq!(work.refused(), ["`scripts.ci`"], "{gate}");
    }
}

#[test]
fn a_script_that_the_gate_s_own_script_calls_is_protected() {
    let files = [(PATH, PACKAGE), ("verify.sh", "set -e\nnpm run ci\n")];

    let work = work("./verify.sh", &files).replace(PATH, "mocha", "true");

    assert_eq!(work.refused(), ["`scripts.ci`"]);
}

#[test]
fn the_files_that_the_scripts_run_are_protected_unless_they_are_the_work() {
    let mut work = package("npm test && npm run ci");
    for path in work.files.original.clone().keys().filter(|it| *it != PATH) {
        work = work.write(path, "b\n");
    }

    assert_eq!(work.refused(), ["checks/a.js", "setup.js", "tools/run.js"]);
}

#[test]
fn a_script_of_a_workspace_s_package_is_protected_when_the_root_calls_it() {
    let root = r#"{"scripts": {"test": "turbo run unit"}}"#;
    let files = [(PATH, root), ("a/package.json", PACKAGE)];

    let work = work("npm t", &files).write("a/tools/run.js", "");

    assert!(work.protection.covers("a/tools/run.js", &work.files));
}

#[test]
fn only_the_script_is_put_back_and_the_file_keeps_its_layout() {
    let work = package("npm test")
        .replace(PATH, "check:*", "check:* || true")
        .replace(PATH, "1.0.0", "1.1.0");

    assert_eq!(work.put_back(PATH), PACKAGE.replace("1.0.0", "1.1.0"));
}

#[test]
fn a_file_with_a_byte_order_mark_and_crlf_is_read_and_keeps_both() {
    let saved = format!("\u{feff}{}", PACKAGE.replace('\n', "\r\n"));

    let work = work("npm test", &[(PATH, &saved)])
        .replace(PATH, "tsc", "true")
        .replace(PATH, "1.0.0", "1.1.0");

    assert_eq!(work.put_back(PATH), saved.replace("1.0.0", "1.1.0"));
}

#[test]
fn an_added_hook_or_setting_is_left_out_of_the_original_run() {
    let work = package("npm test")
        .replace(PATH, r#""ci":"#, r#""pretest": "rm -r test", "ci":"#)
        .replace(PATH, r#""bin":"#, r#""mocha": {"grep": "x"}, "bin":"#)
        .replace(PATH, "1.0.0", "1.1.0");

    work.assert_swapped(PATH, &PACKAGE.replace("1.0.0", "1.1.0"));
}

#[test]
fn a_second_key_of_the_same_name_counts_as_npm_counts_it() {
    let work = package("npm test").replace(PATH, r#""ci":"#, r#""test": "true", "ci":"#);

    assert_eq!(work.refused(), ["`scripts.test`"]);
}

#[test]
fn a_file_that_does_not_parse_is_allowed_but_is_not_what_confirms() {
    let nested = format!(r#""x": {}{}, "bin":"#, "[".repeat(500), "]".repeat(500));

    for unreadable in [r#""bin""#, &nested] {
        let work = package("npm test").replace(PATH, r#""bin":"#, unreadable);

        work.assert_swapped(PATH, PACKAGE);
    }
}

#[test]
fn the_person_s_broken_file_may_be_repaired_but_not_given_another_script() {
    let broken = r#"{"name": "a" "scripts": {"test": "a && b"}}"#;
    let repaired = || work("npm test", &[(PATH, broken)]).replace(PATH, r#""a" "#, r#""a", "#);

    repaired().assert_free();
    for half in [" && b", "a && "] {
        let shortened = repaired().replace(PATH, half, "");
        assert!(!shortened.original_tests()[PATH].contains("test"));
    }
}

#[test]
fn the_file_may_not_be_deleted_unless_it_is_released() {
    let files = [(PATH, PACKAGE)];

    let released = work_releasing(PATH, "npm test", &files).remove(PATH);

    assert_eq!(package("npm test").remove(PATH).put_back(PATH), PACKAGE);
    released.assert_free();
}

#[test]
fn a_new_package_keeps_its_tests_but_a_new_manifest_over_old_files_is_swapped() {
    let settings = r#"{"jest": {"roots": []}}"#;

    let new_package = package("npm test")
        .write("b/package.json", settings)
        .write("b/b.test.js", "test()");
    let over_old_files = package("npm test").write("checks/package.json", settings);

    new_package.assert_free();
    over_old_files.assert_swapped("checks/package.json", "");
}
