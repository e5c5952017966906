//! What an autonomous command cannot do.
//!
//! Where the system cannot confine commands, these tests check the refusal to run instead.

use crate::support::server::{KEY, Server, ok};
use crate::support::{Project, lacks, read, say, shell, shows, shows_all};

/// What the model hears of a confined command, or `None` on a system without Landlock.
fn confined(project: &Project, command: &str, flags: &str) -> Option<String> {
    let run = project.run_script(&[shell(command), say("Done.")]);
    let output = run.flags("--autonomous --json").flags(flags).output();
    if output.status == 2 {
        shows_all(&output.stderr, &["cannot confine", "--sandbox off"]);
        return None;
    }
    Some(output.result().step(1).observation().to_owned())
}

#[track_caller]
fn assert_denied(project: &Project, command: &str) {
    if let Some(heard) = confined(project, command, "") {
        shows(heard, "Permission denied");
    }
}

#[test]
fn a_command_writes_in_the_workdir_and_its_temporary_folder_and_reads_elsewhere() {
    let project = Project::with(&[("../home/notes", "public")]);
    let command = "echo a > in && echo b > $TMPDIR/scratch && cat in $TMPDIR/scratch ~/notes";

    if let Some(heard) = confined(&project, command, "") {
        assert_eq!(heard, "a\nb\npublic");
    }
}

#[test]
fn a_write_outside_the_workdir_is_denied_with_the_flag_that_allows_it() {
    let project = Project::empty();

    if let Some(heard) = confined(&project, "echo x > ../outside", "") {
        shows_all(&heard, &["Permission denied", "--allow-write"]);
    }

    assert!(!project.has("../outside"));
}

#[test]
fn a_person_can_allow_writes_to_another_folder() {
    let project = Project::with(&[("../open/keep", "")]);

    if confined(&project, "echo x > ../open/new", "--allow-write ../open").is_some() {
        assert!(project.has("../open/new"));
    }
}

#[test]
fn a_command_cannot_read_the_person_s_ssh_keys() {
    let project = Project::with(&[("../home/.ssh/id", "private")]);

    assert_denied(&project, "cat ~/.ssh/id");
}

#[test]
fn a_command_cannot_read_the_journal() {
    assert_denied(&Project::empty(), "cat $SPINLOOP_HOME/runs/*/events.jsonl");
}

#[test]
fn a_command_cannot_steer_its_own_run_through_the_inbox() {
    let command = r#"for run in $SPINLOOP_HOME/runs/*; do echo '"cancel"' >> $run/inbox; done"#;

    assert_denied(&Project::empty(), command);
}

fn connect_to(server: &Server) -> String {
    format!("git ls-remote {}/repo", server.url)
}

#[test]
fn a_command_has_no_tcp_or_else_the_run_says_that_it_has() {
    let project = Project::empty();
    let server = Server::new(|_| ok(""));

    let Some(heard) = confined(&project, &connect_to(&server), "") else {
        return;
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

#[test]
fn a_person_can_allow_the_network() {
    let server = Server::new(|_| ok(""));

    if confined(&Project::empty(), &connect_to(&server), "--allow-net").is_some() {
        assert!(!server.all().is_empty());
    }
}

#[test]
fn resources_are_limited_by_the_config() {
    let project = Project::empty();
    project.write_config("[resources]\nmemory_mib = 512\ncpu_seconds = 7\nopen_files = 99\n");

    if let Some(heard) = confined(&project, "ulimit -d; ulimit -t; ulimit -n", "") {
        assert_eq!(heard, "524288\n7\n99\n");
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
    let project = Project::with(&[("test_a.py", test)]).with_tools();

    shows(confined(&project, "pytest -q", "").unwrap(), "1 passed");
}

#[test]
#[ignore = "needs npm"]
fn npm_works_in_the_sandbox() {
    let files = [
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("a.test.js", "require('node:test')('a', () => {})"),
    ];
    let project = Project::with(&files).with_tools();

    shows(confined(&project, "npm test", "").unwrap(), "pass 1");
}

#[test]
fn with_the_network_open_the_hint_speaks_only_of_writes() {
    let project = Project::empty();

    if let Some(heard) = confined(&project, "echo x > ../outside", "--allow-net") {
        shows(&heard, "--allow-write");
        lacks(&heard, "TCP");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_command_can_open_a_pseudo_terminal() {
    let project = Project::empty().with_tools();
    let command = "python3 -c 'import os; print(os.isatty(os.openpty()[1]))'";

    if let Some(heard) = confined(&project, command, "") {
        assert_eq!(heard, "True\n");
    }
}
