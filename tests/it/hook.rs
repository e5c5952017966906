//! Loops inside another agent: the Stop hook, and installing it.

use serde_json::{Value, json};

use crate::agents::Mocked;
use crate::support::*;

fn stop(project: &Project, conversation: &str, words: &str) -> Value {
    project.write(
        "../input",
        json!({"session_id": conversation, "cwd": project.path(""), "last_assistant_message": words}).to_string(),
    );
    let ran = Ran::of(
        project
            .command(BINARY, &["hook", "stop"])
            .stdin(std::fs::File::open(project.path("../input")).unwrap()),
    );
    assert_eq!(ran.code, 0, "{}", ran.err);
    serde_json::from_str(&ran.out).unwrap_or_default()
}

#[test]
fn the_hook_blocks_its_own_conversation_until_the_gate_is_green() {
    let project = Project::with(&[
        ("todo.txt", "a\nb\n"),
        (".gitignore", "raw\n"),
        ("raw/data", "precious"),
    ]);
    assert_eq!(stop(&project, "one", "Done."), Value::Null);
    project
        .cli(&["hook", "start", "Empty the list.", "--max-steps", "0"])
        .refused(&["never stop"]);
    project.cli(&["hook", "start", "Empty the list.", "--verify", TODO]);

    let blocked = stop(&project, "one", "Done.");
    assert_eq!(blocked["decision"], "block");
    ["Empty the list.", "SPINLOOP_FAILS=2"]
        .iter()
        .for_each(|words| shows(&blocked["reason"], words));
    assert_eq!(stop(&project, "another", "Done."), Value::Null);

    project.sh("echo c >> todo.txt; : > .gitignore");
    shows(&stop(&project, "one", "Done.")["reason"], "--unreverted");
    assert_eq!(
        [project.read("todo.txt"), project.read("raw/data")],
        ["a\nb\n", "precious"]
    );

    project.write("todo.txt", "");
    let project = project.env("SPINLOOP_STEP", "1");
    assert_eq!(stop(&project, "one", "Done."), Value::Null);
    let project = project.env("SPINLOOP_STEP", "");
    shows(
        &stop(&project, "one", "Done.")["systemMessage"],
        "the gate is green",
    );
    assert_eq!(
        each(&project.json(&["replay", "last"]), "reverted"),
        [false, true, false]
    );
}

#[test]
fn the_hook_runs_red_team_rounds_hands_over_to_a_person_and_can_be_cancelled() {
    let project = Project::todo("a\n");
    project.cli(&[
        "hook",
        "start",
        "Go.",
        "--verify",
        TODO,
        "--red-team",
        "1",
        "--human-gate",
    ]);
    project.write("todo.txt", "");
    shows(&stop(&project, "one", "Done.")["reason"], "Red team");
    shows(
        &stop(&project, "one", "<dry/>")["reason"],
        "<ready-for-review/>",
    );
    shows(
        &stop(&project, "one", "<ready-for-review/>")["systemMessage"],
        "waits for your review",
    );
    assert_eq!(
        project.json(&["resume", "last", "--approve"])["evidence"],
        "human"
    );

    project.cli(&["hook", "start", "Go.", "--verify", "false"]);
    assert_eq!(project.cli(&["cancel"]).code, 0);
    assert_eq!(
        (
            stop(&project, "one", "Done."),
            &project.json(&["replay", "last"])["reason"]
        ),
        (Value::Null, &json!("cancelled"))
    );
}

#[test]
fn a_hook_that_is_killed_records_no_done() {
    let project = Project::with(&[]);
    project.cli(&[
        "hook",
        "start",
        "Go.",
        "--verify",
        "test -e armed && kill -9 $PPID",
    ]);
    project.write("armed", "");
    project.write(
        "../input",
        json!({"session_id": "one", "cwd": project.path("")}).to_string(),
    );
    Ran::of(
        project
            .command(BINARY, &["hook", "stop"])
            .stdin(std::fs::File::open(project.path("../input")).unwrap()),
    );
    assert_eq!(project.json(&["replay", "last"])["reason"], Value::Null);
}

#[test]
fn installing_keeps_the_person_s_files_can_run_twice_and_can_be_undone() {
    let project = Project::with(&[
        (".claude/settings.json", "{\"model\": \"opus\"}"),
        (".claude/skills/build/SKILL.md", "mine"),
    ]);
    let listing = "find . -type f | sort | xargs cksum";
    shows(project.cli(&["install", "claude"]).out, "hooks.json");
    let once = project.sh(listing);
    project.cli(&["install", "claude"]);
    assert_eq!(
        (
            project.sh(listing),
            project.read(".claude/skills/build/SKILL.md")
        ),
        (once, "mine".into())
    );

    project.cli(&["install", "claude", "--uninstall"]);
    assert_eq!(
        project.sh("find . -type f | sort"),
        "./.claude/settings.json\n./.claude/skills/build/SKILL.md\n"
    );
    assert_eq!(
        serde_json::from_str::<Value>(&project.read(".claude/settings.json")).unwrap(),
        json!({"model": "opus"})
    );

    project.write(".claude/settings.json", "{broken");
    project
        .cli(&["install", "claude"])
        .refused(&["cannot be parsed"]);
    assert!(
        project.read(".claude/settings.json") == "{broken"
            && !project.has(".claude/skills/spinloop")
    );
    project.cli(&["install", "codex", "--user"]);
    assert!(project.has("../home/.agents/skills/spinloop/SKILL.md"));
}

#[test]
#[ignore = "needs Claude Code and $SPINLOOP_CORPUS"]
fn the_real_claude_code_is_blocked_by_the_plugin_s_hook_and_then_released() {
    let mock = Mocked::new(Project::with(&[]), &["--command", "echo turn >> turns"]);
    let project = &mock.project;
    std::os::unix::fs::symlink(BINARY, project.path("../bin/spinloop-tui")).unwrap();
    project.cli(&["install", "claude", "--user"]);
    let shipped = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/plugin");
    for folder in [
        "../home/.claude/spinloop-marketplace",
        "../home/.claude/spinloop-marketplace/spinloop",
        shipped,
        &format!("{shipped}/spinloop"),
    ] {
        let validated =
            Ran::of(&mut project.command("claude", &["plugin", "validate", "--strict", folder]));
        assert_eq!(validated.code, 0, "{}", validated.out);
    }

    project.cli(&[
        "hook",
        "start",
        "Take two turns.",
        "--verify",
        "test $(wc -l < turns) -ge 2",
    ]);
    project.sh("echo Go. | claude -p --permission-mode acceptEdits");
    assert_eq!(
        each(&project.json(&["replay", "last"]), "verdict/passed"),
        [false, true]
    );
    shows(project.read("../requests"), "The loop is not done.");
}
