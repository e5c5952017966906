//! What a command destroys beyond the checkpoints is named.

use crate::support::{Project, say, shell, shows, write};

fn repository() -> Project {
    let project = Project::with(&[
        (".gitignore", ".env*\ndata\ntarget\n*.log\n"),
        (".env", "TOKEN=1\n"),
        ("data/a.csv", "1"),
        ("data/b.csv", "2"),
        ("target/CACHEDIR.TAG", ""),
        ("__pycache__/m.pyc", ""),
        ("gate.log", ""),
    ]);
    project.commit_all();
    project.sh("git init -q nested; printf 'a\\0' > data/a.o");
    project
}

fn destroyed_by(command: &str) -> Vec<String> {
    let project = repository();
    let run = project.run_script(&[shell(command), say("Done.")]);
    run.unconfined().result().destroyed
}

#[test]
fn the_timeline_the_ending_and_a_restore_say_what_git_clean_has_taken() {
    let project = repository();
    project.sh("rm -rf nested");
    let run = project.run_script(&[shell("git clean -fdx"), say("Done.")]);

    let output = run.unconfined().output();

    let lost = ".env, data, gate.log";
    shows(output.stderr, &format!("{lost}: the old contents are gone"));
    shows(output.stdout, &format!("no checkpoint: {lost}\n"));
    let restored = project.spinloop("restore last --at 0").succeeds();
    shows(restored.stderr, &format!("can bring back {lost}"));
    assert_eq!(restored.stdout, "no file was changed\n");
}

#[test]
fn a_repository_a_file_in_an_ignored_folder_and_overwritten_contents_are_named() {
    assert_eq!(destroyed_by("rm -rf .git"), [".git"]);
    assert_eq!(destroyed_by("rm -rf .git; git init -q ."), [".git"]);
    assert_eq!(destroyed_by("rm data/a.csv"), ["data/a.csv"]);
    assert_eq!(destroyed_by("echo TOKEN=22 > .env"), [".env"]);
    assert_eq!(destroyed_by("echo 0 > data/a.csv"), ["data/a.csv"]);
    assert_eq!(destroyed_by("rm -rf nested"), ["nested/.git"]);
}

#[test]
fn nothing_is_named_that_was_only_moved_or_that_tools_make() {
    for command in [
        "mv .env .env.old",
        "echo MORE=1 >> .env; printf 'b\\0' > data/a.o",
        "rm -r target __pycache__",
        "git commit -q --allow-empty -m more; touch data/c.csv",
    ] {
        assert!(destroyed_by(command).is_empty(), "{command}");
    }
}

#[test]
fn nor_is_the_gate_s_own_log_or_an_ignored_file_that_a_tool_has_recorded() {
    let project = repository();
    let replies = [write(".env", ""), shell("rm .env"), say("Done.")];
    let run = project.run_script(&replies).unconfined();

    let result = run.gate("echo . >> gate.log; test ! -e .env").result();

    assert!(result.done);
    assert!(result.destroyed.is_empty());
}
