//! `install` adds our files beside the person's own, and can take them away again.

use serde_json::{Value, json};

use crate::support::mock_provider::MockProvider;
use crate::support::{BINARY, Output, Project, repository_path, shows};

const SETTINGS: &str = ".claude/settings.json";
/// A skill of the person's that has the name of one of ours.
const OWN_SKILL: &str = ".claude/skills/build/SKILL.md";

fn with_own_files() -> Project {
    Project::with(&[(SETTINGS, r#"{"model": "opus"}"#), (OWN_SKILL, "mine")])
}

#[test]
fn installing_lists_what_it_wrote_and_keeps_the_person_s_skill() {
    let project = with_own_files();

    let output = project.spinloop("install claude").succeeds();

    shows(output.stdout, "hooks.json");
    assert_eq!(project.read(OWN_SKILL), "mine");
}

#[test]
fn installing_twice_changes_nothing_more() {
    let project = with_own_files();
    let fingerprint = || project.sh("find . -type f | sort | xargs cksum");
    project.spinloop("install claude").succeeds();
    let after_once = fingerprint();

    project.spinloop("install claude").succeeds();

    assert_eq!(fingerprint(), after_once);
}

#[test]
fn uninstalling_leaves_only_the_person_s_files_and_settings() {
    let project = with_own_files();
    project.spinloop("install claude").succeeds();

    project.spinloop("install claude --uninstall").succeeds();

    let files = project.sh("find . -type f | sort");
    let settings: Value = serde_json::from_str(&project.read(SETTINGS)).unwrap();
    assert_eq!(files, format!("./{SETTINGS}\n./{OWN_SKILL}\n"));
    assert_eq!(settings, json!({"model": "opus"}));
}

#[test]
fn broken_settings_are_refused_before_anything_is_written() {
    let project = Project::with(&[(SETTINGS, "{broken")]);

    let install = project.spinloop("install claude");

    install.gets_refused(&["cannot be parsed"]);
    assert_eq!(project.read(SETTINGS), "{broken");
    assert!(!project.has(".claude/skills/spinloop"));
}

#[test]
fn installing_for_the_user_writes_to_the_home_folder() {
    let project = Project::empty();

    project.spinloop("install codex --user").succeeds();

    assert!(project.has("../home/.agents/skills/spinloop/SKILL.md"));
}

#[test]
#[ignore = "needs Claude Code"]
fn the_real_claude_code_accepts_the_installed_and_the_shipped_plugin() {
    let mock = MockProvider::start(Project::empty(), &[]);
    let project = &mock.project;
    project.spinloop("install claude --user").succeeds();
    let installed = project.path("../home/.claude/spinloop-marketplace");

    for marketplace in [installed, repository_path("assets/plugin")] {
        for folder in [marketplace.join("spinloop"), marketplace] {
            let mut validate = project.command("claude", &["plugin", "validate", "--strict"]);
            let output = Output::of(validate.arg(folder));

            assert_eq!(output.status, 0, "{}", output.stdout);
        }
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn the_real_claude_code_is_blocked_by_the_plugin_s_hook_and_then_released() {
    let mock = MockProvider::start(Project::empty(), &["--command", "echo turn >> turns"]);
    let project = &mock.project;
    std::os::unix::fs::symlink(BINARY, project.path("../bin/spinloop-tui")).unwrap();
    project.spinloop("install claude --user").succeeds();
    let start = project.spinloop("hook start 'Take two turns.'");
    start.gate("test $(wc -l < turns) -ge 2").succeeds();

    project.sh("echo Go. | claude -p --permission-mode acceptEdits");

    assert_eq!(project.replay("last").passes(), [Some(false), Some(true)]);
    shows(mock.requests(), "The loop is not done.");
}
