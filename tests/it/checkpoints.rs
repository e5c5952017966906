//! Undo never destroys work, and checkpoints never harm the repository.

use serde_json::json;

use crate::support::*;

const STRICT: [&str; 7] = [
    "--verify",
    TODO,
    "--ratchet",
    "strict",
    "--autonomous",
    "--sandbox",
    "off",
];
const FINGERPRINT: &str = "find .git -type f | sort | xargs cksum";

#[test]
fn a_revert_leaves_staged_unstaged_and_untracked_work_and_the_repository_as_they_were() {
    let project = Project::with(&[
        ("todo.txt", "a\n"),
        ("staged", "0"),
        ("unstaged", "0"),
        (".gitattributes", "* filter=spy"),
    ]);
    project.commit_all();
    project.sh(
        "echo 1 > staged; git add staged; echo 2 > staged; echo 1 > unstaged; echo 1 > untracked",
    );
    project.sh(
        "git config filter.spy.clean 'touch ../filtered; cat'; git config core.hooksPath ../hooks",
    );
    for hook in [
        "../hooks/pre-commit",
        "../hooks/post-checkout",
        "../hooks/reference-transaction",
    ] {
        project.write(hook, "#!/bin/sh\ntouch ../filtered");
        project.chmod(hook, 0o755);
    }
    let before = project.sh(FINGERPRINT);
    let project = project
        .env("GIT_DIR", "/nowhere")
        .env("GIT_INDEX_FILE", "/nowhere/index");

    let result = project.run(
        &[shell(
            "rm staged unstaged untracked; mkdir new; echo x > new/file; echo b >> todo.txt",
        )],
        &STRICT,
    );

    assert_eq!(result["steps"][0]["reverted"], true);
    assert_eq!(
        ["staged", "unstaged", "untracked", "todo.txt"].map(|file| project.read(file)),
        ["2\n", "1\n", "1\n", "a\n"]
    );
    assert!(!project.has("new") && !project.has("../filtered"));
    assert_eq!(project.sh(FINGERPRINT), before);
}

#[test]
fn changing_an_ignore_rule_never_gets_data_deleted() {
    for (rule, step) in [
        ("data/\n", ": > .gitignore; echo 2 > data/new"),
        ("", "echo data/ > .gitignore"),
    ] {
        let project = Project::with(&[
            ("todo.txt", "a\n"),
            (".gitignore", rule),
            ("data/set", "precious"),
        ]);
        let result = project.run(&[shell(&format!("{step}; echo b >> todo.txt"))], &STRICT);
        assert_eq!(result["steps"][0]["reverted"], true);
        project.cli(&["restore", "last", "--at", "0"]);
        assert_eq!(
            [project.read("data/set"), project.read(".gitignore")],
            ["precious", rule]
        );
    }
}

#[test]
fn ignored_data_that_a_step_moves_into_sight_is_not_deleted_by_the_revert() {
    let project = Project::with(&[
        ("todo.txt", "a\n"),
        (".gitignore", "data/\n"),
        ("data/set", "precious"),
    ]);
    until("the data's growing older than the run", || {
        project
            .path("data/set")
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
            .elapsed()
            .unwrap()
            .as_millis()
            > 50
    });
    project.run(&[shell("mv data data2; echo b >> todo.txt")], &STRICT);
    assert_eq!(
        [project.read("data2/set"), project.read("todo.txt")],
        ["precious", "a\n"]
    );
}

#[test]
fn files_come_back_byte_for_byte_with_mode_and_target_and_a_fresh_time() {
    let project = Project::with(&[
        (".gitattributes", "* text=auto"),
        ("crlf", "a\r\nb\r\n"),
        ("my café", "é"),
        ("key", "k"),
        ("run", "r"),
        ("dir/x", "x"),
    ]);
    project.sh("chmod 600 key; chmod 755 run; ln -s run link; touch -t 200001010000 crlf; echo .env > .gitignore; echo secret > .env");
    project.commit_all();
    let listing = "ls -lR | awk '{print $1, $9, $10, $11}'; cksum crlf my* key run dir/x .env";
    let before = project.sh(listing);
    let damage = "rm -r my* dir link; echo f > dir; ln -s key link; chmod 644 key run; echo > crlf; mv run r2; mkdir run; touch run/in";
    project.run(
        &[shell(damage), write(".env", "lost"), say("Done.")],
        &UNCONFINED,
    );
    assert_ne!(project.read(".env"), "secret\n");

    // The checkpoints borrowed the repository's blobs, and must outlive it.
    project.sh("rm -rf .git");
    assert_eq!(project.cli(&["restore", "last", "--at", "0"]).code, 0);
    assert_eq!(project.sh(listing), before);
    assert_eq!(project.sh("find crlf -mtime -1"), "crlf\n");
}

#[test]
fn a_restore_records_what_it_overwrites_and_so_can_be_undone() {
    let project = Project::todo("0");
    project.run(&[todo("1"), todo("2"), say("Done.")], &[]);
    project.write("todo.txt", "mine, never recorded");
    project.write("other", "mine too");

    let restored = project.cli(&["restore", "last", "--at", "0"]);
    assert_eq!(
        [project.read("todo.txt"), project.read("other")],
        ["0", "mine too"]
    );
    project.cli(&["restore", "last", "--at", "1"]);
    assert_eq!(project.read("todo.txt"), "1");
    let undo: Vec<_> = restored
        .out
        .rsplit_once("spinloop-tui ")
        .unwrap()
        .1
        .split_whitespace()
        .collect();
    project.cli(&undo);
    assert_eq!(project.read("todo.txt"), "mine, never recorded");
}

#[test]
fn a_subfolder_with_nested_repositories_gets_checkpoints_and_nothing_outside_is_touched() {
    let project = Project::with(&[
        ("outside", "o"),
        ("sub/todo.txt", "a\n"),
        ("sub/nested/file", "n"),
    ]);
    project.commit_all();
    project.sh("git init -q sub/nested; git init -q sub/empty");
    let step = shell("echo x > nested/file; echo y > ../outside; echo b >> todo.txt");
    project.run(&[step], &[&STRICT[..], &["--workdir", "sub"]].concat());
    assert_eq!(
        ["sub/nested/file", "sub/todo.txt", "outside"].map(|file| project.read(file)),
        ["n", "a\n", "y\n"]
    );
    assert!(
        project.has("sub/nested/.git/HEAD")
            && project.has("sub/empty/.git/HEAD")
            && !project.has("sub/.git")
    );
}

#[test]
fn what_is_too_large_is_skipped_with_a_note_and_never_deleted() {
    let project = Project::with(&[("todo.txt", "a\n"), ("node_modules/pkg/index.js", "x")]);
    std::fs::File::create(project.path("huge"))
        .unwrap()
        .set_len(2 << 30)
        .unwrap();
    let result = project.run(
        &[
            shell("echo y > node_modules/new; echo b >> todo.txt"),
            write("huge", ""),
        ],
        &STRICT,
    );
    project.cli(&["restore", "last", "--at", "0"]);
    ["skipped by checkpoints", "node_modules", "huge"]
        .iter()
        .for_each(|words| shows(project.journal(&result), words));
    assert!(
        project.has("node_modules/new")
            && project.path("huge").metadata().unwrap().len() == 2 << 30
    );
}

#[test]
fn a_missing_or_damaged_store_is_an_error_and_changes_no_file() {
    for damage in [
        "rm -r ../data/checkpoints",
        "for f in ../data/checkpoints/*/store.git/objects/*/*; do rm -f $f; echo x > $f; done",
    ] {
        let project = Project::todo("0");
        project.run(&[write("a", "new"), todo("1"), say("Done.")], &[]);
        project.sh(&damage.replace("objects/*/*", "objects/??/*"));
        let ran = project.cli(&["restore", "last", "--at", "0"]);
        assert_eq!(
            (ran.code, project.read("a"), project.read("todo.txt")),
            (4, "new".into(), "1".into())
        );
        shows(ran.err, "missing or damaged");
    }
}

#[test]
fn an_agent_s_own_commits_stay_when_its_step_is_reverted() {
    let project = Project::todo("a\n");
    project.commit_all();
    project.run(
        &[shell(
            "echo b >> todo.txt; git -c user.name=t -c user.email=t@example.com commit -qam worse",
        )],
        &STRICT,
    );
    assert_eq!(
        [project.read("todo.txt"), project.sh("git log --format=%s")],
        ["a\n", "worse\nfirst\n"]
    );
}

#[test]
fn none_of_the_person_s_bytes_is_lost_in_any_mix_of_edits_and_reverts() {
    let files = ["a", "b", "dir/c"];
    for seed in 0..6 {
        let (mut random, project) = (
            fastrand::Rng::with_seed(seed),
            Project::with(&[("todo.txt", "x\nx\nx\n"), ("a", "person 0")]),
        );
        let step = |at: usize| {
            let edit = match random.bool() {
                true => {
                    json!({"name": "write_file", "arguments": {"path": files[random.usize(..3)], "content": format!("model {at}")}})
                }
                false => {
                    json!({"name": "shell", "arguments": {"command": format!("rm -f {}", files[random.usize(..3)])}})
                }
            };
            json!({"tool_calls": [edit, todo(&format!("{at}\n").repeat(random.usize(1..6)))["tool_calls"][0]]})
        };
        let script: Vec<_> = (0..8).map(step).collect();
        project.run(&script, &[&STRICT[..], &["--max-steps", "1"]].concat());
        let mut written = Vec::new();
        for step in 2..=8 {
            let (file, text) = (files[random.usize(..3)], format!("person {step}"));
            project.write(file, &text);
            let result = project.json(&["resume", "last", "--max-steps", &step.to_string()]);
            let touched = script[step - 1].to_string().contains(&format!("{file}\""));
            assert!(
                project.read(file) == text
                    || touched && result["steps"][step - 1]["reverted"] == false,
                "seed {seed}, step {step}"
            );
            written.push(text);
        }
        // Even what the model overwrote for good is in the record.
        let journal = project.journals();
        written.iter().for_each(|text| shows(&journal, text));
    }
}

#[test]
fn pruning_frees_old_runs_and_their_checkpoints() {
    let project = Project::todo("0");
    project.run(&[todo("1"), say("Done.")], &[]);
    assert_eq!(
        project
            .json(&["runs", "--prune", "1d"])
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(project.json(&["runs", "--prune", "0s"]), json!([]));
    assert_eq!(
        project.sh("find ../data -name store.git -o -name events.jsonl"),
        ""
    );
}
