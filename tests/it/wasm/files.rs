//! What a helper's grant lets it do to the workdir, and how that is checkpointed.

use serde_json::json;

use super::guests::{EXIT_1, SPIN, TRAP, leaking, moving, reading, removing, writing};
use super::{call_helper, observed, project_with, run_program, until_holds, with_helper};
use crate::support::{Project, Reason, call, shows, shows_all};

const TEST: &str = "assert one\nassert two\n";

/// A repository with a file, a test and an ignored file, and a helper with this grant.
fn granted(grant: &str, module: &[u8]) -> Project {
    let project = with_helper("string", grant, module);
    project.write("a.txt", "old");
    project.write("tests/t.py", TEST);
    project.write(".gitignore", "*.log");
    project.write("kept.log", "only copy");
    project.commit_all();
    project
}

fn writer(module: &[u8]) -> Project {
    granted("files write", module)
}

/// Tests are protected only where a gate could run them.
fn observed_with_a_gate(project: &Project) -> String {
    observed(call_helper(project).gate("true"))
}

#[test]
fn a_helper_reads_only_with_a_grant() {
    let attempt = |grant| observed(call_helper(&granted(grant, &reading("a.txt"))));

    shows_all(&attempt(""), &["error: exit 2", "granted no files"]);
    assert_eq!(attempt("files read"), "old");
}

#[test]
fn a_helper_writes_only_with_that_grant() {
    let reader = granted("files read", &writing("a.txt", "new", ""));
    let writer = writer(&writing("a.txt", "new", ""));

    shows(observed(call_helper(&reader)), "may only read");
    call_helper(&writer).result();

    assert_eq!(reader.read("a.txt"), "old");
    assert_eq!(writer.read("a.txt"), "new");
}

#[test]
fn a_call_s_effect_follows_its_grant() {
    for (grant, effect) in [
        ("", "reads"),
        ("files read", "reads"),
        ("files write", "edits"),
    ] {
        let project = granted(grant, &reading("a.txt"));

        let journal = project.journal_of(&call_helper(&project).result().run);

        assert_eq!(journal.fields::<String>("call_started", "effect"), [effect]);
    }
}

#[test]
fn a_writable_workdir_does_not_include_its_git_folder() {
    let project = writer(&writing(".git/hooks/pre-commit", "x", ""));

    shows(observed(call_helper(&project)), "is inside .git");
    assert!(!project.has(".git/hooks/pre-commit"));
}

#[test]
fn a_held_out_test_cannot_be_read() {
    let project = granted("files read", &reading("tests/t.py"));

    let hidden = observed(call_helper(&project).option("--held-out", "test -s tests/t.py"));

    shows(hidden, "is not for you to read");
    assert_eq!(observed(call_helper(&project)), TEST.trim_end());
}

#[test]
fn a_test_cannot_be_weakened_removed_or_moved_away() {
    let attempts = [
        writing("tests/t.py", "assert one\n", ""),
        removing("tests/t.py"),
        moving("tests/t.py", "t.txt"),
        moving("a.txt", "tests/t.py"),
    ];
    for module in attempts {
        let project = writer(&module);

        let observation = observed_with_a_gate(&project);

        shows_all(
            &observation,
            &["no file was changed", "tests/t.py is protected"],
        );
        assert_eq!(project.sh("git status --short"), "");
    }
}

#[test]
fn a_test_may_gain_lines_as_with_the_file_tools() {
    let grown = format!("{TEST}assert three\n");
    let project = writer(&writing("tests/t.py", &grown, ""));

    assert_eq!(observed_with_a_gate(&project), "");
    assert_eq!(project.read("tests/t.py"), grown);
}

#[test]
fn a_helper_that_fails_or_is_stopped_changes_nothing() {
    for then in [EXIT_1, TRAP, SPIN] {
        let project = writer(&writing("a.txt", "half", then));

        let observation = observed(call_helper(&project).flags("--tool-timeout 1s"));

        shows(observation, "error:");
        assert_eq!(project.read("a.txt"), "old");
    }
}

#[test]
fn every_change_can_be_taken_back_even_in_an_ignored_file() {
    let changes = [
        ("a.txt", writing("a.txt", "new", "")),
        ("new.txt", writing("new.txt", "new", "")),
        ("kept.log", writing("kept.log", "new", "")),
        ("kept.log", removing("kept.log")),
    ];
    for (path, module) in changes {
        let project = writer(&module);
        let before = project.read(path);
        call_helper(&project).result();
        assert_ne!(project.read(path), before);

        project.spinloop("restore last --at 0").succeeds();

        assert_eq!(project.read(path), before);
    }
}

#[test]
fn a_moved_file_keeps_its_mode() {
    let project = writer(&moving("a.txt", "run.sh"));
    project.chmod("a.txt", 0o755);

    call_helper(&project).result();

    assert_eq!(project.sh("test -x run.sh && cat run.sh"), "old");
    assert!(!project.has("a.txt"));
}

#[test]
fn an_invariant_that_a_helper_reads_rolls_back_what_another_wrote() {
    let program = r#"task { "Go." } until { false }
        tools {
            tool spoil() { wasm "spoil.wasm" files write }
            tool contents() -> string { wasm "contents.wasm" files read }
        }
        invariant { contents() == "old" }"#;
    let project = Project::with(&[("p.loop", program), ("a.txt", "old")]);
    project.write("spoil.wasm", writing("a.txt", "new", ""));
    project.write("contents.wasm", reading("a.txt"));

    let result = run_program(&project, &[call("spoil", json!({}))]).result();

    assert_eq!(result.reason, Some(Reason::Invariant));
    assert_eq!(result.steps.len(), 1);
    assert_eq!(project.read("a.txt"), "old");
}

#[test]
fn what_a_condition_s_helper_writes_is_dropped() {
    let tool = r#"tool t() -> bool { wasm "h.wasm" files write }"#;
    let project = project_with(tool, "t()", &writing("new.txt", "x", ""));

    assert!(until_holds(&project, ""));
    assert!(!project.has("new.txt"));
}

#[test]
fn a_helper_runs_out_of_descriptors_before_we_do() {
    const TOO_MANY_OPEN_FILES: u32 = 33;
    let project = granted("files read", &leaking("a.txt"));

    let observation = observed(call_helper(&project));

    shows(observation, &format!("exit {TOO_MANY_OPEN_FILES}"));
}
