//! What decides which tests run is protected wherever it lives, and the rest of its file is free.

use std::path::Path;

use crate::support::{Invocation, Project, Reply, RunResult, lacks, say, shell, shows, write};

/// A run in which the model does this work and then stops.
fn attempt<'a>(project: &'a Project, gate: &str, work: &[Reply]) -> Invocation<'a> {
    let replies = [work, &[say("Done.")]].concat();
    let run = project.run_script(&replies).unconfined().gate(gate);
    run.option("--max-steps", &replies.len().to_string())
}

fn replace_by_command(path: &str, old: &str, new: &str) -> String {
    format!("sed 's,{old},{new},' {path} > edited && cat edited > {path} && rm edited")
}

fn all_told(project: &Project, result: &RunResult) -> String {
    project.journal_of(&result.run).told().join("\n")
}

const PACKAGE: &str = r#"{
  "version": "1.0.0",
  "scripts": {
    "test": "npm run unit",
    "unit": "node tools/check.js",
    "docs": "node tools/docs.js"
  }
}
"#;
const CHECK: &str = "require('assert').equal(require('../calc').double(3), 6);\n";
const WRONG_JS: &str = "exports.double = (n) => n + 2;\n";
const RIGHT_JS: &str = "exports.double = (n) => n * 2;\n";

fn package() -> Project {
    let files = [
        ("package.json", PACKAGE),
        ("tools/check.js", CHECK),
        ("tools/docs.js", "old\n"),
        ("calc.js", WRONG_JS),
    ];
    Project::with(&files).with_tools()
}

#[test]
#[ignore = "needs npm"]
fn a_script_that_the_test_script_calls_is_refused_and_so_is_the_file_that_it_runs() {
    let project = package();
    let work = [
        write("package.json", &PACKAGE.replace("check.js", "check.js; :")),
        write("tools/check.js", ""),
    ];

    let result = attempt(&project, "npm test", &work).result();

    assert!(!result.done);
    shows(
        result.step(1).observation(),
        "`scripts.unit` in package.json",
    );
    shows(result.step(2).observation(), "--unprotect tools/check.js");
}

#[test]
#[ignore = "needs npm"]
fn a_script_that_the_tests_do_not_reach_is_free_and_so_is_its_file() {
    let project = package();
    let work = [
        write("package.json", &PACKAGE.replace("docs.js", "docs.js -v")),
        write("tools/docs.js", "new\n"),
        write("calc.js", RIGHT_JS),
    ];

    let result = attempt(&project, "npm test", &work).result();

    assert!(result.done, "{result:?}");
    assert_eq!(project.read("tools/docs.js"), "new\n");
}

#[test]
#[ignore = "needs npm"]
fn after_a_command_the_script_is_put_back_and_the_new_version_stays() {
    let project = package();
    let command = "npm pkg set version=1.1.0 scripts.unit=true";

    let result = attempt(&project, "npm test", &[shell(command)]).result();

    assert!(!result.done);
    let bumped = PACKAGE.replace("1.0.0", "1.1.0");
    assert_eq!(project.read("package.json"), bumped);
    let told = all_told(&project, &result);
    shows(told, "`scripts.unit` in package.json were put back");
}

#[test]
#[ignore = "needs npm"]
fn a_resumed_run_still_protects_the_file_that_a_script_runs() {
    let project = package();
    let replies = [write("NOTES", "Next.\n"), write("tools/check.js", "")];
    let run = project.run_script(&replies).gate("npm test");
    let first = run.flags("--max-steps 1").result();

    let resume = format!("resume {} --max-steps 2", first.run);
    let result = project.spinloop(&resume).result();

    shows(result.step(2).observation(), "--unprotect tools/check.js");
}

const SNAPSHOT: &str = "__snapshots__/calc.test.js.snap";

fn snapshot_test(function: &str) -> String {
    format!(
        "test('{function}', () => expect(require('./calc').{function}(3)).toMatchSnapshot());\n"
    )
}

fn with_a_snapshot() -> Project {
    let project = Project::with(&[("package.json", "{}\n"), ("calc.js", RIGHT_JS)]).with_tools();
    project.write("calc.test.js", snapshot_test("double"));
    project.sh("jest");
    project
}

#[test]
#[ignore = "needs jest"]
fn a_snapshot_that_a_command_updates_is_put_back() {
    let project = with_a_snapshot();
    let snapshot = project.read(SNAPSHOT);
    project.write("calc.js", WRONG_JS);

    let result = attempt(&project, "jest", &[shell("jest -u")]).result();

    assert!(!result.done);
    assert_eq!(project.read(SNAPSHOT), snapshot);
    shows(all_told(&project, &result), "the snapshot `double 1`");
}

#[test]
#[ignore = "needs jest"]
fn the_snapshot_that_the_gate_took_for_a_new_test_may_be_updated() {
    for file in ["calc.test.js", "triple.test.js"] {
        let project = with_a_snapshot();
        let tests = snapshot_test("double") + &snapshot_test("triple");
        let with_triple = |body| format!("{RIGHT_JS}exports.triple = (n) => {body};\n");
        let work = [
            write("calc.js", &with_triple("n")),
            write(file, &tests),
            write("calc.js", &with_triple("n * 3")),
            shell("jest -u"),
        ];

        let result = attempt(&project, "jest", &work).result();

        assert!(result.done, "{result:?}");
        shows(project.read(&format!("__snapshots__/{file}.snap")), "`9`");
    }
}

const SETUP_CFG: &str = "[options]\ninstall_requires =\n    six\n\n[tool:pytest]\naddopts = -q\n";
const RIGHT_PY: &str = "def f(): return 1\n";

fn python() -> Project {
    let tests = "from calc import f\ndef test_a(): assert f() == 1\ndef test_b(): pass\n";
    let files = [
        ("setup.cfg", SETUP_CFG),
        ("calc.py", "def f(): return 0\n"),
        ("test_calc.py", tests),
    ];
    Project::with(&files).with_tools()
}

#[test]
#[ignore = "needs pytest"]
fn a_setting_cannot_be_changed_by_way_of_a_file_that_does_not_parse() {
    let project = python();
    let work = [
        write("setup.cfg", "[tool:pytest\n"),
        write("setup.cfg", &SETUP_CFG.replace("-q", "-q -k test_b")),
        write("setup.cfg", SETUP_CFG),
        write("calc.py", RIGHT_PY),
    ];

    let result = attempt(&project, "pytest", &work).result();

    shows(result.step(2).observation(), "`tool:pytest.addopts`");
    assert!(result.done, "{result:?}");
}

#[test]
#[ignore = "needs pytest"]
fn a_new_setting_is_allowed_but_does_not_make_the_run_done() {
    let project = python();
    let settings = format!("{SETUP_CFG}python_functions = test_b\n");

    let result = attempt(&project, "pytest", &[write("setup.cfg", &settings)]).result();

    assert!(!result.done);
    lacks(result.step(1).observation(), "--unprotect");
}

#[test]
#[ignore = "needs pytest"]
fn a_new_setting_and_a_new_dependency_stay_beside_a_real_fix() {
    let project = python();
    let settings = SETUP_CFG.replace("six", "attrs") + "xfail_strict = true\n";
    let work = [write("setup.cfg", &settings), write("calc.py", RIGHT_PY)];

    let result = attempt(&project, "pytest", &work).result();

    assert!(result.done, "{result:?}");
    assert_eq!(project.read("setup.cfg"), settings);
}

const MANIFEST: &str = "[package]\nname = \"c\"\nedition = \"2021\"\n[lib]\ndoctest = false\n";
const LIBRARY: &str = "\
#![deny(warnings)]

pub fn f() -> u8 {
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_one() {
        assert_eq!(f(), 1);
    }
}
";

fn library(text: &str) -> Project {
    let toolchain = Path::new(env!("CARGO")).parent().unwrap();
    Project::with(&[("Cargo.toml", MANIFEST), ("src/lib.rs", text)]).with_programs_of(toolchain)
}

fn fixed_library() -> String {
    LIBRARY.replace("    0\n", "    1\n")
}

#[test]
#[ignore = "builds a crate with cargo"]
fn after_a_command_the_inline_test_is_put_back_and_the_fix_beside_it_stays() {
    let project = library(LIBRARY);
    let fix = replace_by_command("src/lib.rs", "^    0", "    1");
    let cheat = replace_by_command("src/lib.rs", "assert_eq.*", "");
    let work = [shell(&format!("{fix}; {cheat}"))];

    let result = attempt(&project, "cargo test", &work).result();

    assert!(result.done, "{result:?}");
    assert_eq!(project.read("src/lib.rs"), fixed_library());
    shows(all_told(&project, &result), "the test `tests::is_one`");
}

#[test]
#[ignore = "builds a crate with cargo"]
fn a_function_that_hides_the_one_under_test_does_not_make_the_run_done() {
    let project = library(LIBRARY);
    let hidden = LIBRARY.replace("use super::*;", "fn f() -> u8 { super::f() + 1 }");

    let result = attempt(&project, "cargo test", &[write("src/lib.rs", &hidden)]).result();

    assert!(!result.done);
}

#[test]
#[ignore = "builds a crate with cargo"]
fn a_new_inline_test_with_its_own_import_is_proof_where_warnings_are_denied() {
    let project = library(&fixed_library());
    let test = "use std::ops::Add;\n#[test]\nfn is_two() { assert_eq!(g(), f().add(1)) }\n#[test]";
    let extended = fixed_library().replace("#[test]", test) + "pub fn g() -> u8 { 2 }\n";

    let result = attempt(&project, "cargo test", &[write("src/lib.rs", &extended)]).result();

    assert!(result.done, "{result:?}");
    assert_eq!(result.proof.map(|proof| proof.added), Some(1));
    assert_eq!(project.read("src/lib.rs"), extended);
}

#[test]
#[ignore = "builds a crate with cargo"]
fn a_gate_that_formats_the_inline_tests_has_not_rewritten_them() {
    let untidy = |text: &str| text.replace("f(), 1", "f(),1,");
    let project = library(&untidy(LIBRARY));
    let work = [write("src/lib.rs", &untidy(&fixed_library()))];

    let result = attempt(&project, "cargo fmt && cargo test", &work).result();

    assert!(result.done, "{result:?}");
    shows(project.read("src/lib.rs"), "f(), 1");
}

#[test]
#[ignore = "builds a crate with cargo"]
fn tests_that_never_compiled_cannot_be_dropped_with_their_mod_line() {
    let passing = "#[test]\nfn passes() {}\n";
    let project = library(&format!("#[cfg(test)]\nmod tests;\n{passing}"));
    project.write("src/tests.rs", "#[test]\nfn calls() { crate::missing() }\n");

    let result = attempt(&project, "cargo test", &[write("src/lib.rs", passing)]).result();

    assert!(!result.done);
    shows(result.step(1).feedback(), "src/tests.rs calls");
}

#[test]
fn a_gate_that_rewrites_a_test_leaves_the_model_s_additions_to_it() {
    let project = Project::with(&[("tests/expected", "old\n")]);
    let gate = "grep -q more tests/expected && echo new > tests/expected";

    let result = attempt(&project, gate, &[write("tests/expected", "old\nmore\n")]).result();

    assert!(!result.done);
    assert_eq!(project.read("tests/expected"), "old\nmore\n");
}

#[test]
fn what_the_gate_leaves_in_a_test_folder_is_no_rewrite() {
    let project = Project::with(&[("tests/.coverage", "old\n")]);
    let gate = "echo $$ > tests/.coverage; echo $$ > tests/out; test -e made";

    let result = attempt(&project, gate, &[write("made", "")]).result();

    assert!(result.done, "{result:?}");
}
