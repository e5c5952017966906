//! `restore` brings back exactly what was there, or changes nothing.

use crate::support::{ListedRun, Project, say, shell, shows, todo, write};

/// A project whose finished run changed `todo.txt` from "0" to "1" and then to "2".
fn counted_to_two() -> Project {
    let project = Project::todo("0");
    let replies = [todo("1"), todo("2"), say("Done.")];
    project.run_script(&replies).result();
    project
}

#[test]
fn files_come_back_byte_for_byte_with_mode_and_target_and_a_fresh_time() {
    let project = Project::with(&[
        (".gitattributes", "* text=auto"),
        (".gitignore", ".env\n"),
        (".env", "secret\n"),
        ("crlf", "a\r\nb\r\n"),
        ("my café", "é"),
        ("key", "k"),
        ("run", "r"),
        ("dir/x", "x"),
    ]);
    project.sh("chmod 600 key; chmod 755 run; ln -s run link; touch -t 200001010000 crlf");
    project.commit_all();
    let listing = "ls -lR | awk '{print $1, $9, $10, $11}'; cksum crlf my* key run dir/x .env";
    let before = project.sh(listing);
    let damage = "rm -r my* dir link; echo f > dir; ln -s key link; chmod 644 key run; \
        echo > crlf; mv run r2; mkdir run; touch run/in";
    let replies = [shell(damage), write(".env", "lost"), say("Done.")];
    project.run_script(&replies).unconfined().result();
    assert_eq!(project.read(".env"), "lost");
    // The checkpoints borrowed the repository's blobs, and must outlive it.
    project.sh("rm -rf .git");

    project.spinloop("restore last --at 0").succeeds();

    assert_eq!(project.sh(listing), before);
    // With its old time, a build tool would take the file for unchanged.
    assert_eq!(project.sh("find crlf -mtime -1"), "crlf\n");
}

#[test]
fn a_file_that_the_run_never_touched_is_left_alone() {
    let project = counted_to_two();
    project.write("other", "mine");

    project.spinloop("restore last --at 0").succeeds();

    assert_eq!(project.read("todo.txt"), "0");
    assert_eq!(project.read("other"), "mine");
}

#[test]
fn a_restore_prints_the_command_that_brings_back_what_it_overwrote() {
    let project = counted_to_two();
    project.write("todo.txt", "mine, never recorded");

    let printed = project.spinloop("restore last --at 0").succeeds().stdout;
    project.spinloop("restore last --at 1").succeeds();
    assert_eq!(project.read("todo.txt"), "1");
    let (_, undo) = printed.rsplit_once("spinloop-tui ").unwrap();
    project.spinloop(undo).succeeds();

    assert_eq!(project.read("todo.txt"), "mine, never recorded");
}

#[track_caller]
fn assert_nothing_is_restored_after(damage: &str) {
    let project = Project::todo("0");
    let replies = [write("a", "new"), todo("1"), say("Done.")];
    project.run_script(&replies).result();
    project.sh(damage);

    let output = project.spinloop("restore last --at 0").output();

    assert_eq!(output.status, 4);
    shows(output.stderr, "missing or damaged");
    assert_eq!(project.read("a"), "new");
    assert_eq!(project.read("todo.txt"), "1");
}

#[test]
fn a_missing_store_is_an_error_and_changes_no_file() {
    assert_nothing_is_restored_after("rm -r ../data/checkpoints");
}

#[test]
fn a_damaged_store_is_an_error_and_changes_no_file() {
    assert_nothing_is_restored_after(
        "for f in ../data/checkpoints/*/store.git/objects/??/*; do rm -f $f; echo x > $f; done",
    );
}

#[test]
fn pruning_keeps_a_recent_run() {
    let left: Vec<ListedRun> = counted_to_two().spinloop("runs --prune 1d").json();

    assert_eq!(left.len(), 1);
}

#[test]
fn pruning_frees_an_old_run_and_its_checkpoints() {
    let project = counted_to_two();

    let left: Vec<ListedRun> = project.spinloop("runs --prune 0s").json();

    assert_eq!(left, []);
    let stored = project.sh("find ../data -name store.git -o -name events.jsonl");
    assert_eq!(stored, "");
}
