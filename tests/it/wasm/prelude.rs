//! The functions that every script has, and the little of Node.js that it can ask for.

use super::javascript::{holds, javascript, project, run};
use super::{observed, project_with, run_program, with_quickjs};
use crate::support::{Project, lacks, say, shows, write};

/// Runs each script as a step of one run, and checks that it shows its words.
#[track_caller]
fn each_shows(project: &Project, scripts: &[(&str, &str)]) {
    let replies: Vec<_> = scripts.iter().map(|(code, _)| javascript(code)).collect();
    let run = project.run_script(&replies);
    let result = run.flags("--scripts --stall-patience 0").result();
    for (number, (_, words)) in (1..).zip(scripts) {
        shows(result.step(number).observation(), words);
    }
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn text_survives_a_round_trip_and_other_bytes_are_refused_or_copied() {
    let project = project();
    project.write("text", "\u{feff}é\r\n\u{fffd}\0😀");
    project.write("latin", b"caf\xe9 \xef\xbf\xbd");

    each_shows(
        &project,
        &[
            ("writeFile('text2', readFile('text'))", "[wrote text2]"),
            (
                "require('fs').copyFileSync('latin', 'latin2')",
                "[wrote latin2]",
            ),
            (
                "writeFile('x', readFile('latin'))",
                "latin: it is not UTF-8",
            ),
            (
                "require('fs').readFileSync('latin')",
                "latin: it is not UTF-8",
            ),
            ("writeFile('x', '😀'[0])", "half of a character"),
        ],
    );

    project.sh("cmp text text2 && cmp latin latin2");
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn the_options_of_fs_work_or_throw() {
    let project = project();
    let code = r#"
        const fs = require("fs");
        fs.writeFileSync("new", "YQ==", "base64");
        fs.writeFileSync("new", "b", { flag: "a" });
        print(fs.readFileSync("new", "utf8"), fs.readFileSync("new", { encoding: "base64" }));
        try { fs.readFileSync("none") } catch (error) { print(error.code) }
        try { fs.writeFileSync("new", "", { flag: "wx" }) } catch (error) { print(error.code) }"#;

    each_shows(
        &project,
        &[
            (code, "ab YWI=\nENOENT\nEEXIST"),
            (
                "require('fs').readFileSync('new', 'latin1')",
                "no encoding \"latin1\"",
            ),
            (
                "require('fs').writeFileSync('new', '', {mode: 1})",
                "no option \"mode\"",
            ),
        ],
    );
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn what_node_has_is_given_or_named_as_missing() {
    let imports = r#"// Count.
        import fs, { existsSync } from 'fs';
        import { readFile as read } from "node:fs/promises";
        import * as path from "path";
        console.table([existsSync("data"), await read("data/old/b.csv", "utf8")]);
        print((await fs.promises.stat("data")).isDirectory(), path.join("a", "../b", "c.d"));
        print(path.dirname("a/b/"), path.dirname("a"), path.basename("a/b.c", ".c"));
        print(path.extname("a.b.c"), `
import fs from 'fs';`);"#;
    let printed = "[true,\"jam,5\\n\"]\ntrue b/c.d\na . b\n.c \nimport fs from 'fs';";

    each_shows(
        &project(),
        &[
            (imports, printed),
            (
                "const { readFile } = require('fs')",
                "no fs.readFile here; use",
            ),
            ("import { watch } from 'fs'", "This is not Node.js"),
            ("import http from 'http'", "This is not Node.js"),
        ],
    );
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn an_absolute_path_is_taken_only_inside_the_project() {
    let project = project();
    let root = project.path("").canonicalize().unwrap();
    let root = root.display();

    each_shows(
        &project,
        &[
            (
                &format!("print(readFile('{root}/data/old/b.csv'))"),
                "jam,5",
            ),
            (&format!("writeFile('{root}/new/a', '')"), "[wrote new/a]"),
            (
                &format!("writeFile('{root}-other/a', '')"),
                "outside the project",
            ),
        ],
    );
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_rename_makes_its_folders_and_blames_only_a_missing_file() {
    each_shows(
        &project(),
        &[
            ("renameFile('data/a.csv', 'x/y/a.csv')", "[wrote x/y/a.csv]"),
            ("renameFile('none', 'z/none')", "none: No such file"),
        ],
    );
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_test_is_moved_by_copying_it_in_one_call_and_removing_it_in_the_next() {
    let project = project();
    project.write("tests/a.py", "assert one\n");
    let replies = [
        javascript("renameFile('tests/a.py', 'tests/b.py')"),
        javascript("writeFile('tests/b.py', readFile('tests/a.py'))"),
        javascript("removeFile('tests/a.py')"),
    ];

    let result = project
        .run_script(&replies)
        .gate("true")
        .flags("--scripts")
        .result();

    shows(result.step(1).observation(), "tests/a.py is protected");
    assert_eq!(project.sh("ls tests").trim(), "b.py");
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn an_ignored_folder_is_listed_only_when_it_is_named() {
    let project = project();
    project.write("old.log/deep/a", "");
    project.write("logs/b.log", "");
    let code = "print(listFiles('old.log'), listFiles('logs'), listFiles().length)";

    assert_eq!(observed(run(&project, code)), r#"["old.log/deep/a"] [] 3"#);
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_check_is_satisfied_by_removing_a_file_and_not_by_ignoring_it() {
    let tools = r#"tool write_file(path: string, text: string)
        tool run_javascript(code: string)
        tool clean() -> bool { script "clean.js" files read }"#;
    let attempts = [
        (write(".gitignore", "bad.txt"), false),
        (write(".gitignore", "src"), false),
        (javascript("removeFile('src/bad.txt')"), true),
    ];
    for (attempt, is_done) in attempts {
        let project = with_quickjs(project_with(tools, "clean()", &[]));
        project.write("clean.js", "print(!listFiles().includes('src/bad.txt'))");
        project.write("src/bad.txt", "x");

        let run = run_program(&project, &[attempt, say("Done.")]);

        assert_eq!(run.flags("--max-steps 2").result().done, is_done);
    }
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_script_that_does_not_say_true_or_false_has_not_answered() {
    assert!(holds("check(1)", "console.error('checking'); print(true)"));
    for script in [
        "print('checking'); print(false)",
        "print(0)",
        "print(undefined)",
        "",
        "print(require('fs').existsSync('granted-no-files'))",
    ] {
        assert!(!holds("check(1) || !check(1)", script), "{script}");
    }
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn the_arguments_are_on_standard_input_as_well() {
    let script = r#"import * as std from "qjs:std";
        const inputs = [std.in.readAsString(), require("fs").readFileSync(0, "utf8")];
        print(args.n === 7 && inputs.every((input) => JSON.parse(input).n === 7));"#;

    assert!(holds("check(7) && !check(8)", script));
}

#[test]
#[ignore = "needs QuickJS, which .ci/run builds"]
fn a_restore_does_not_disown_the_ignored_file_that_it_brings_back() {
    let project = project();
    project.write("old.log/a", "old");
    project.write("other.log/a", "old");
    run(&project, "writeFile('old.log/a', 'new')").result();

    let restore = project.spinloop("restore last --at 0").succeeds();

    assert_eq!(project.read("old.log/a"), "old");
    shows(&restore.stderr, "the rest of old.log");
    lacks(&restore.stderr, "the rest of other.log");
}
