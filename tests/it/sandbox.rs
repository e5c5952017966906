//! What an autonomous command cannot do. Where the system cannot confine, these check the refusal instead.

use crate::support::server::{KEY, Server, ok};
use crate::support::*;

/// Each command's observation, or `None` on a system without Landlock.
fn confined(project: &Project, commands: &[&str], args: &[&str]) -> Option<Vec<String>> {
    let script = project.script(
        &commands
            .iter()
            .map(|command| shell(command))
            .chain([say("Done.")])
            .collect::<Vec<_>>(),
    );
    let ran = project.cli(
        &[
            &["run", "Go.", "-m", &script, "--autonomous", "--json"],
            args,
        ]
        .concat(),
    );
    if ran.code == 2 {
        ran.refused(&["cannot confine", "--sandbox off"]);
        return None;
    }
    Some(
        each(&ran.result(), "observations/0")
            .iter()
            .map(|observation| observation.as_str().unwrap_or_default().to_owned())
            .collect(),
    )
}

#[test]
fn a_command_writes_only_in_the_workdir_and_its_own_temporary_folder() {
    let project = Project::with(&[
        ("../home/.ssh/id", "private"),
        ("../home/notes", "public"),
        ("../open/keep", ""),
    ]);
    let commands = [
        "echo a > inside && echo b > $TMPDIR/scratch && cat inside $TMPDIR/scratch ~/notes",
        "echo x > ../outside",
        "cat ~/.ssh/id",
        "cat $SPINLOOP_HOME/runs/*/events.jsonl",
        "for run in $SPINLOOP_HOME/runs/*; do echo '\"cancel\"' >> $run/inbox; done",
        "echo x > ../open/allowed",
    ];
    let Some(seen) = confined(&project, &commands, &["--allow-write", "../open"]) else {
        return;
    };
    assert_eq!(seen[0], "a\nb\npublic");
    seen[1..5]
        .iter()
        .for_each(|denied| shows(denied, "Permission denied"));
    shows(&seen[1], "--allow-write");
    assert!(!project.has("../outside") && project.has("../open/allowed"));
}

#[test]
fn a_command_has_no_tcp_unless_it_is_allowed() {
    let (project, server) = (Project::with(&[]), Server::new(|_| ok("")));
    let fetch = format!("git ls-remote {}/repo", server.url);
    let Some(seen) = confined(&project, &[&fetch], &[]) else {
        return;
    };
    if project.journals().contains("TCP connections") {
        return shows(project.journals(), "left open here");
    }
    shows(&seen[0], "--allow-net");
    assert!(server.all().is_empty());
    confined(&project, &[&fetch], &["--allow-net"]);
    assert!(!server.all().is_empty());
}

#[test]
fn resources_are_limited_by_the_config() {
    let project = Project::with(&[(
        "../data/config.toml",
        "[resources]\nmemory_mib = 512\ncpu_seconds = 7\nopen_files = 99\n",
    )]);
    let Some(seen) = confined(&project, &["ulimit -d; ulimit -t; ulimit -n"], &[]) else {
        return;
    };
    assert_eq!(seen[0], "524288\n7\n99\n");
}

#[test]
fn a_key_reaches_no_child_no_model_and_no_journal() {
    let project = Project::with(&[(".env", &format!("KEY={KEY}\n"))]).env("OPENAI_API_KEY", KEY);
    let replies = [shell("env > ../tool-env"), read(".env"), say("Done.")];
    let result = project.run(
        &replies,
        &[&UNCONFINED[..], &["--verify", "env > ../gate-env"]].concat(),
    );
    assert_eq!(
        result["steps"][1]["observations"][0],
        "KEY=[redacted secret]\n"
    );
    assert!(
        ![
            project.read("../tool-env"),
            project.read("../gate-env"),
            project.journal(&result)
        ]
        .iter()
        .any(|text| text.contains(KEY))
    );

    project.run(
        &replies,
        &[&UNCONFINED[..], &["--pass-env", "OPENAI_API_KEY"]].concat(),
    );
    shows(project.read("../tool-env"), KEY);
}

#[test]
#[ignore = "needs pytest and npm"]
fn pytest_and_npm_work_in_the_sandbox() {
    let files = [
        (
            "test_a.py",
            "def test_a(tmp_path): (tmp_path / 'x').touch()",
        ),
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("a.test.js", "require('node:test')('a', () => {})"),
    ];
    let seen = confined(
        &Project::with(&files).with_tools(),
        &["pytest -q", "npm test"],
        &[],
    )
    .unwrap();
    shows(&seen[0], "1 passed");
    shows(&seen[1], "pass 1");
}
