//! What an autonomous command cannot do.
//!
//! Where the system cannot confine commands, these tests check the refusal to run instead.

mod bubblewrap;

use crate::support::server::{KEY, Server, ok};
use crate::support::{Project, lacks, read, say, shell, shows, shows_all};

/// What the model hears of a confined command, or `None` on a system without a sandbox.
fn confined(project: &Project, command: &str, flags: &str) -> Option<String> {
    let run = project.run_script(&[shell(command), say("Done.")]);
    let output = run.flags("--autonomous --json").flags(flags).output();
    if output.status == 2 {
        shows_all(&output.stderr, &["cannot confine", "--sandbox off"]);
        return None;
    }
    Some(output.result().step(1).observation().to_owned())
}

/// Two projects with these files: one for the best sandbox that the system has, and one for
/// Landlock. Whatever works or is denied in the one has to be in the other too.
fn under_each_sandbox(files: &[(&str, &str)]) -> [Project; 2] {
    let for_landlock = Project::with(files);
    for_landlock.write_config("no_bubblewrap = true\n");
    [Project::with(files), for_landlock]
}

#[test]
fn a_command_writes_in_the_workdir_and_its_temporary_folder_and_reads_elsewhere() {
    let command = "echo a > in && echo b > $TMPDIR/scratch && cat in $TMPDIR/scratch ~/notes";
    for project in under_each_sandbox(&[("../home/notes", "public")]) {
        if let Some(heard) = confined(&project, command, "") {
            assert_eq!(heard, "a\nb\npublic");
        }
    }
}

#[test]
fn a_write_outside_the_workdir_is_denied_with_the_flag_that_allows_it() {
    for project in under_each_sandbox(&[]) {
        if let Some(heard) = confined(&project, "echo x > ../outside", "") {
            shows(&heard, "--allow-write");
        }

        assert!(!project.has("../outside"));
    }
}

#[test]
fn a_person_can_allow_writes_to_another_folder() {
    for project in under_each_sandbox(&[("../open/keep", "")]) {
        if confined(&project, "echo x > ../open/new", "--allow-write ../open").is_some() {
            assert!(project.has("../open/new"));
        }
    }
}

#[test]
fn a_command_can_commit() {
    for project in under_each_sandbox(&[("a.txt", "")]) {
        project.commit_all();

        if confined(&project, "touch b; git add b; git commit -qm second", "").is_some() {
            assert_eq!(project.sh("git log --format=%s"), "second\nfirst\n");
        }
    }
}

#[test]
fn in_a_worktree_a_command_can_commit_once_the_repository_is_opened() {
    let command = "touch b; git add b; git commit -qm second; git log --format=%s";
    for project in under_each_sandbox(&[("a.txt", "")]) {
        project.commit_all();

        if let Some(heard) = confined(&project, command, "--worktree --allow-write .git") {
            assert_eq!(heard, "second\nfirst\n");
        }
    }
}

#[test]
fn a_command_cannot_read_the_person_s_credentials() {
    let files = [
        ("../home/.ssh/id", "private"),
        ("../home/.netrc", "private"),
    ];
    for project in under_each_sandbox(&files) {
        if let Some(heard) = confined(&project, "cat ~/.ssh/id || cat ~/.netrc", "") {
            shows(&heard, "exit 1");
            lacks(&heard, "private");
        }
    }
}

#[test]
fn a_command_cannot_read_the_journal() {
    for project in under_each_sandbox(&[]) {
        if let Some(heard) = confined(&project, "cat $SPINLOOP_HOME/runs/*/events.jsonl", "") {
            shows(&heard, "exit 1");
            lacks(&heard, "spinloop-journal");
        }
    }
}

#[test]
fn a_command_cannot_steer_its_own_run_through_the_inbox() {
    let command = r#"for run in $SPINLOOP_HOME/runs/*; do echo '"cancel"' >> $run/inbox; done"#;
    for project in under_each_sandbox(&[]) {
        if let Some(heard) = confined(&project, command, "") {
            shows(heard, "error: exit");
            assert_eq!(project.sh("cat ../data/runs/*/inbox"), "");
        }
    }
}

fn connect_to(server: &Server) -> String {
    format!("git ls-remote {}/repo", server.url)
}

#[test]
fn a_command_has_no_tcp_or_else_the_run_says_that_it_has() {
    for project in under_each_sandbox(&[]) {
        let server = Server::new(|_| ok(""));

        let Some(heard) = confined(&project, &connect_to(&server), "") else {
            continue;
        };

        // Older kernels confine files but not the network.
        let notes = project.journal_of(&project.replay("last").run).notes();
        if notes.contains("TCP connections") {
            shows(notes, "left open here");
        } else {
            shows(heard, "--allow-net");
            assert!(server.all().is_empty());
        }
    }
}

#[test]
fn a_person_can_allow_the_network() {
    for project in under_each_sandbox(&[]) {
        let server = Server::new(|_| ok(""));

        if confined(&project, &connect_to(&server), "--allow-net").is_some() {
            assert!(!server.all().is_empty());
        }
    }
}

#[test]
fn resources_are_limited_by_the_config() {
    let limits = "[resources]\nmemory_mib = 512\ncpu_seconds = 7\nopen_files = 99\n";
    for setting in ["", "no_bubblewrap = true"] {
        let project = Project::empty();
        project.write_config(&format!("{setting}\n{limits}"));

        if let Some(heard) = confined(&project, "ulimit -d; ulimit -t; ulimit -n", "") {
            assert_eq!(heard, "524288\n7\n99\n");
        }
    }
}

#[test]
fn a_command_that_uses_up_its_processor_time_is_told_so() {
    let project = Project::empty();
    project.write_config("[resources]\ncpu_seconds = 1\n");

    if let Some(heard) = confined(&project, "while :; do :; done", "") {
        shows(heard, "after 1s of processor time");
    }
}

fn with_a_key() -> Project {
    Project::empty().env("OPENAI_API_KEY", KEY)
}

#[test]
fn a_key_reaches_neither_a_tool_nor_the_gate() {
    let project = with_a_key();

    let run = project.run_script(&[shell("env > ../tool-env"), say("Done.")]);
    run.unconfined().gate("env > ../gate-env").result();

    for file in ["../tool-env", "../gate-env"] {
        shows(project.read(file), "PATH=");
        lacks(&project.read(file), KEY);
    }
}

#[test]
fn a_person_can_pass_a_key_on_to_commands() {
    let project = with_a_key();

    let run = project.run_script(&[shell("env > ../tool-env"), say("Done.")]);
    run.unconfined().flags("--pass-env OPENAI_API_KEY").result();

    shows(project.read("../tool-env"), KEY);
}

#[test]
fn a_key_in_a_file_reaches_neither_the_model_nor_the_journal() {
    let project = with_a_key();
    project.write(".env", format!("KEY={KEY}\n"));

    let result = project.run_script(&[read(".env"), say("Done.")]).result();

    assert_eq!(result.step(1).observation(), "KEY=[redacted secret]\n");
    lacks(&project.journal_text(&result.run), KEY);
}

#[test]
#[ignore = "needs pytest"]
fn pytest_works_in_the_sandbox() {
    let test = "def test_a(tmp_path): (tmp_path / 'x').touch()";
    for project in under_each_sandbox(&[("test_a.py", test)]) {
        let heard = confined(&project.with_tools(), "pytest -q", "");

        shows(heard.unwrap(), "1 passed");
    }
}

#[test]
#[ignore = "needs npm"]
fn npm_works_in_the_sandbox() {
    let files = [
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("a.test.js", "require('node:test')('a', () => {})"),
    ];
    for project in under_each_sandbox(&files) {
        let heard = confined(&project.with_tools(), "npm test", "");

        shows(heard.unwrap(), "pass 1");
    }
}

#[test]
fn with_the_network_open_the_hint_speaks_only_of_writes() {
    let project = Project::empty();

    if let Some(heard) = confined(&project, "echo x > ../outside", "--allow-net") {
        shows(&heard, "--allow-write");
        lacks(&heard, "network");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_command_can_open_a_pseudo_terminal() {
    let command = "python3 -c 'import os; print(os.isatty(os.openpty()[1]))'";
    for project in under_each_sandbox(&[]) {
        let heard = confined(&project.with_tools(), command, "");

        assert_eq!(heard.unwrap(), "True\n");
    }
}
