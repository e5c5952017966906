//! Which histories the picker lists, and how its filter finds them.

use aws_lc_rs::digest::{SHA256, digest};
use serde_json::json;

use super::codex::packed;
use super::json_lines;
use super::recorded::{opencode_database, recording};
use crate::support::terminal::{CTRL_U, ENTER, LARGE, Terminal};
use crate::support::{Project, lacks, shows_all};

const HEADING: &str = "Other agents' histories of this folder";

fn workdir(project: &Project) -> String {
    let path = project.path("").canonicalize().unwrap();
    path.to_str().unwrap().to_owned()
}

fn browse(project: &Project) -> Terminal {
    let mut terminal = Terminal::open(project, LARGE, &["runs", "--browse"]);
    terminal.sees(HEADING);
    terminal
}

fn claude_name(folder: &str) -> String {
    folder.replace(|character: char| !character.is_ascii_alphanumeric(), "-")
}

/// A session in `cwd`, which is filed under `name` and opens with `words`.
fn write_claude(project: &Project, name: &str, cwd: &str, words: &str) {
    let message = json!({"role": "user", "content": words});
    let line = json!({"type": "user", "parentUuid": null, "cwd": cwd, "message": message});
    let file = format!("../home/.claude/projects/{name}/{words}.jsonl");
    project.write(&file, json_lines(&[line]));
}

/// A history of each CLI, which took place in `folder` and opens with `words`.
fn write_all_five(project: &Project, folder: &str, words: &str) {
    let moved = |name: &str| {
        let text = recording(name).replace("/project", folder);
        text.replace("Create hello.txt.", words)
    };
    write_claude(project, &claude_name(folder), folder, words);

    let message = json!({"type": "message", "role": "user", "content": words});
    let rollout = packed(&[
        json!({"type": "session_meta", "payload": {"cwd": folder}}),
        json!({"type": "response_item", "payload": message}),
    ]);
    project.write(
        &format!("../home/.codex/sessions/2026/01/01/{words}.jsonl.zst"),
        rollout,
    );

    let events = format!("../home/.copilot/session-state/{words}/events.jsonl");
    project.write(&events, moved("copilot/1.0.102.jsonl"));

    let gemini = format!("../home/.gemini/tmp/{words}");
    project.write(&format!("{gemini}/.project_root"), folder);
    project.write(
        &format!("{gemini}/chats/session-1.jsonl"),
        moved("gemini/0.72.0.jsonl"),
    );

    let database = "../home/.local/share/opencode/opencode.db";
    opencode_database(project, database, &moved("opencode/1.19.5.sql"));
}

#[test]
fn the_histories_of_all_five_clis_are_listed_once_each() {
    let project = Project::empty();
    write_all_five(&project, &workdir(&project), "Ours");

    let screen = browse(&project).text();

    shows_all(
        &screen,
        &[
            "Claude Code",
            "Codex",
            "Copilot CLI",
            "Gemini CLI",
            "OpenCode",
        ],
    );
    let rows = screen.lines().filter(|row| !row.contains(".jsonl"));
    assert_eq!(rows.filter(|row| row.contains("Ours")).count(), 5);
    lacks(&screen, "Look at");
}

#[test]
fn another_folder_s_histories_are_not_listed() {
    let project = Project::empty();
    let here = workdir(&project);
    write_all_five(&project, &format!("{here}/below"), "Theirs");
    write_claude(&project, &claude_name(&here), &here, "Ours");

    lacks(&browse(&project).text(), "Theirs");
}

#[test]
fn an_older_gemini_chat_is_found_by_the_hash_of_its_folder() {
    let project = Project::empty();
    let hash = digest(&SHA256, workdir(&project).as_bytes());
    let hash: String = hash
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let chat = format!("../home/.gemini/tmp/{hash}/chats/session-1.json");
    project.write(&chat, recording("gemini/0.21.3.json"));

    browse(&project)
        .sees("Gemini CLI")
        .sees("Create hello.txt.");
}

#[test]
fn the_filter_finds_later_words_and_enter_opens_that_history() {
    let project = Project::empty();
    write_all_five(&project, &workdir(&project), "Ours");
    let mut terminal = browse(&project);

    terminal
        .press("check the Spelling")
        .sees("check the Spelling");

    terminal
        .sees("Copilot CLI")
        .sees("Gemini CLI")
        .sees("OpenCode");
    lacks(&terminal.text(), "Claude Code");
    lacks(&terminal.text(), "Codex");
    terminal.press(CTRL_U).press("OpenCode").press(ENTER);
    terminal.sees("unverified").sees("hello.txt");
}

/// A project whose workdir is a link to `folder`, which is beside it.
fn project_in(folder: &str) -> Project {
    let project = Project::empty();
    let real = project.root().join(folder);
    std::fs::create_dir_all(&real).unwrap();
    std::fs::remove_dir(project.root().join("work")).unwrap();
    std::os::unix::fs::symlink(real, project.root().join("work")).unwrap();
    project
}

#[test]
fn a_path_over_200_characters_finds_its_own_history_and_not_its_sibling_s() {
    let project = project_in(&format!("{}/ours", "a".repeat(200)));
    let ours = workdir(&project);
    let theirs = ours.replace("/ours", "/theirs");
    let name = |hash: &str| format!("{}-{hash}", &claude_name(&ours)[..200]);
    write_claude(&project, &name("1x2y"), &ours, "Ours");
    write_claude(&project, &name("3z4w"), &theirs, "Theirs");

    lacks(&browse(&project).sees("Ours").text(), "Theirs");
}

#[test]
fn two_folders_that_share_a_name_in_claude_code_keep_their_histories_apart() {
    let project = project_in("日本");
    let ours = workdir(&project);
    let theirs = ours.replace("日本", "中国");
    write_claude(&project, &claude_name(&ours), &ours, "Ours");
    write_claude(&project, &claude_name(&theirs), &theirs, "Theirs");

    lacks(&browse(&project).sees("Ours").text(), "Theirs");
}
