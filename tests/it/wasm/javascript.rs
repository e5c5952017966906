//! Scripts on the real QuickJS: the model's own, and a program's.

use serde_json::json;
use spinloop::Loop;

use super::{observed, project_with, until_holds, with_quickjs};
use crate::support::{
    Invocation, Project, Reply, TODO, call, lacks, say, shows, shows_all, utf16_with_bom,
};

pub fn javascript(code: &str) -> Reply {
    call("run_javascript", json!({"code": code}))
}

pub fn project() -> Project {
    let project = Project::with(&[
        ("data/a.csv", "tea,2\ncafé,3\n"),
        ("data/old/b.csv", "jam,5\n"),
        ("data/skipped.log", ""),
        (".gitignore", "*.log"),
    ]);
    project.commit_all();
    with_quickjs(project)
}

pub fn run<'a>(project: &'a Project, code: &str) -> Invocation<'a> {
    project.run_script(&[javascript(code)]).flags("--scripts")
}

/// Whether a condition holds that calls this script as `check(n)`.
pub fn holds(until: &str, script: impl AsRef<[u8]>) -> bool {
    let tool = r#"tool check(n: int) -> bool { script "check.js" }"#;
    let project = with_quickjs(project_with(tool, until, &[]));
    project.write("check.js", script);
    until_holds(&project, "")
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn the_model_counts_across_files_with_nobody_to_ask() {
    let code = r#"
        const totals = new Map();
        for (const path of listFiles("data")) {
            for (const row of readFile(path).trim().split("\n")) {
                const [name, count] = row.split(",");
                totals.set(name, Number(count));
            }
        }
        print(listFiles("./data/"), totals);"#;

    assert_eq!(
        observed(run(&project(), code)),
        r#"["data/a.csv","data/old/b.csv"] {"tea":2,"café":3,"jam":5}"#
    );
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn the_model_transforms_files_and_is_told_which() {
    let project = project();
    let code = r#"
        writeFile("out/new/a.csv", readFile("data/a.csv").toUpperCase());
        removeFile("data/a.csv");
        renameFile("data/old/b.csv", "b.csv");"#;

    let observation = observed(run(&project, code));

    let report = "[wrote b.csv, out/new/a.csv]\n[removed data/a.csv, data/old/b.csv]";
    assert_eq!(observation, report);
    assert_eq!(project.read("out/new/a.csv"), "TEA,2\nCAFÉ,3\n");
    project.spinloop("restore last --at 0").succeeds();
    assert_eq!(project.sh("git status --short"), "");
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_file_can_give_way_to_a_folder_of_its_name() {
    let project = project();
    let code = "removeFile('data/a.csv'); writeFile('data/a.csv/tea', '2')";

    run(&project, code).result();

    assert_eq!(project.read("data/a.csv/tea"), "2");
    project.spinloop("restore last --at 0").succeeds();
    assert_eq!(project.sh("git status --short"), "");
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn one_protected_file_holds_back_all_that_a_script_wrote() {
    let project = project();
    let code = "writeFile('a', 'x'); writeFile('data/a.csv', 'x'); writeFile('z', 'x')";

    let observation = observed(run(&project, code).flags("--protect data"));

    shows_all(&observation, &["no file was changed", "a.csv is protected"]);
    assert_eq!(project.sh("git status --short"), "");
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_script_s_work_turns_the_gate_green() {
    let project = with_quickjs(Project::todo("a\n"));
    let replies = [javascript("writeFile('todo.txt', '')"), say("Done.")];

    let run = project.run_script(&replies).gate(TODO);

    assert!(run.flags("--scripts").result().done);
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn the_habits_of_node_mostly_work() {
    let code = r#"
        const fs = require("node:fs");
        fs.appendFileSync("data/old/b.csv", "figs,1\n");
        const entries = fs.readdirSync("data", { withFileTypes: true });
        console.log(entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name));
        console.log(fs.existsSync("none"), fs.readFileSync("data/old/b.csv", "utf8").length);"#;

    shows(observed(run(&project(), code)), "[\"old\"]\nfalse 13\n");
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_folder_of_more_entries_than_one_buffer_holds_is_listed_whole() {
    let project = project();
    for number in 0..500 {
        project.write(&format!("many/a-rather-long-name-{number}"), "");
    }

    let code = "print(new Set(require('fs').readdirSync('many')).size)";

    assert_eq!(observed(run(&project, code)), "500");
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn an_exception_names_the_script_s_own_line_and_undoes_its_writes() {
    let project = project();

    let observation = observed(run(&project, "writeFile('new', 'x');\nreadFile('none');"));

    shows_all(
        &observation,
        &["error: exit 1", "none: No such file", "(code.js:2:"],
    );
    lacks(&observation, "prelude");
    assert!(!project.has("new"));
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn nothing_outside_the_project_s_files_is_in_reach() {
    let project = project().env("SOME_SETTING", "x");
    project.write("../outside", "secret");
    project.sh("ln -s .. up");
    let attempts = [
        ("readFile('../outside')", "is outside the workdir"),
        ("readFile('up/outside')", "is outside the workdir"),
        ("writeFile('/tmp/x', '')", "paths are relative"),
        ("writeFile('.git/hooks/x', '')", "is inside .git"),
        (
            "print(std.open('.git/HEAD', 'r'))",
            "null\n[`.git/HEAD` is inside .git",
        ),
        ("readFile('data')", "it is a folder"),
        ("print(typeof fetch, typeof os.exec)", "undefined undefined"),
        ("print(std.getenviron())", "{}"),
        ("require('child_process')", "there is no module"),
    ];

    let replies = attempts.map(|(code, _)| javascript(code));
    let run = project.run_script(&replies);
    let result = run.flags("--scripts --stall-patience 0").result();

    for (number, (_, words)) in (1..).zip(attempts) {
        shows(result.step(number).observation(), words);
    }
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_script_that_spins_or_sleeps_times_out() {
    for code in [
        "for (;;) {}",
        "os.sleep(1e9)",
        "os.setTimeout(() => {}, 1e9)",
    ] {
        let observation = observed(run(&project(), code).flags("--tool-timeout 1s"));

        shows(observation, "error: it timed out");
    }
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn running_out_of_memory_cannot_be_caught_and_taken_for_success() {
    let project = project();
    project.write_config("[resources]\nmemory_mib = 16");

    let observation = observed(run(&project, "try { new ArrayBuffer(1 << 25) } catch {}"));

    shows(observation, "error: it ran out of memory at 16 MiB");
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn deep_recursion_works_and_endless_recursion_is_an_error() {
    let project = project();
    let depth = "const depth = (n) => n === 0 ? 0 : depth(n - 1) + 1;";
    let recurse = |from: i32| observed(run(&project, &format!("{depth} print(depth({from}))")));

    assert_eq!(recurse(2000), "2000");
    shows_all(&recurse(-1), &["error:", "stack"]);
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_script_body_answers_a_condition_and_its_exception_does_not() {
    assert!(holds("check(2) && !check(3)", "print(args.n % 2 === 0)"));
    assert!(holds("!check(2)", "std.exit(1)"));
    assert!(!holds("check(2) || !check(2)", "misspelt(args.n)"));
    assert!(!holds(
        "check(2) || !check(2)",
        "print(listFiles().length > 0)"
    ));
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_script_body_means_the_same_however_it_was_saved() {
    let script = "#!/usr/bin/env qjs\r\nprint(`é\r\n`.length === args.n)\r\n";

    assert!(holds("check(2) && !check(3)", format!("\u{feff}{script}")));
    assert!(holds("check(2) && !check(3)", utf16_with_bom(script)));
}

#[tokio::test]
#[ignore = "needs QuickJS, which .ci/run builds"]
async fn a_library_loop_has_scripts_and_they_have_files_only_if_its_model_has() {
    for has_file_tools in [true, false] {
        let project = project();
        let mut builder = Loop::new("Write.").scripts().max_steps(1);
        if !has_file_tools {
            builder = builder.without_file_tools();
        }
        let model = project.script(&[javascript("writeFile('new', 'x')")]);

        let builder = builder.model(model).workdir(project.path(""));
        builder.home(project.path("../data")).run().await.unwrap();

        assert_eq!(project.has("new"), has_file_tools);
    }
}
