//! Files that look like a format that we read, and are another tool's.

use serde_json::{Value, json};

use super::{json_lines, tools_called};
use crate::support::{Project, repository_path};

#[track_caller]
fn assert_refused(records: &[Value], words: &str) {
    let project = Project::with(&[("file", &json_lines(records))]);

    project
        .spinloop("replay ./file")
        .gets_refused(&["is not a trace", words]);
}

fn chat(question: &str, reply: &str, answer: &str) -> Value {
    json!([
        {"role": "user", "content": [{"type": "text", "text": question}]},
        {"role": "assistant", "content": reply},
        {"role": "user", "content": answer},
    ])
}

#[test]
fn both_of_cline_s_lists_are_refused_by_name() {
    let shown = json!([{"ts": 1, "type": "say", "say": "api_req_started", "text": "{}"}]);
    let sent = chat("<task>Fix it.</task>", "```bash\nls\n```", "a.py");

    assert_refused(&[shown], "Cline");
    assert_refused(&[sent], "Cline");
}

#[test]
fn a_chat_that_only_mentions_a_command_is_not_mini_swe_agent_s() {
    let messages = chat("How?", "```bash\nls\n```", "Thanks.");

    assert_refused(&[json!({"messages": messages})], "chat messages");
    assert_refused(&[messages], "chat messages");
}

#[test]
fn a_chat_whose_commands_get_return_codes_is_mini_swe_agent_s() {
    let messages = chat("Fix it.", "```bash\nls\n```", "<returncode>0</returncode>");
    let project = Project::with(&[("file.json", &messages.to_string())]);

    assert_eq!(tools_called(&project.replay("file.json")), ["bash"]);
}

#[test]
fn aider_s_history_is_refused_by_name() {
    let history = "\n# aider chat started at 2026-01-01 10:00:00\n\n#### Fix it.\n";
    let project = Project::with(&[("chat.md", history)]);

    project.spinloop("replay chat.md").gets_refused(&["aider"]);
}

#[test]
fn qwen_code_s_history_is_not_claude_code_s() {
    let message = json!({"role": "user", "parts": [{"text": "Fix it."}]});

    assert_refused(
        &[json!({"type": "user", "parentUuid": null, "message": message})],
        "Qwen Code",
    );
}

#[test]
fn openhands_events_are_not_swe_agent_s() {
    let events = json!([{"source": "agent", "action": "run", "args": {"command": "ls"}}]);

    assert_refused(&[json!({"history": events})], "OpenHands");
    assert_refused(&[json!({"trajectory": events})], "OpenHands");
}

#[test]
fn steps_alone_make_neither_a_result_nor_atif() {
    let step = json!({"step_number": 1, "model_output": "Hm.", "tool_calls": []});

    assert_refused(&[json!({"steps": [step]})], "smolagents");
    assert_refused(&[json!({"steps": [{"source": "a.csv"}]})], "replay reads");
}

#[test]
fn what_gemini_cli_prints_is_not_codex_s_history() {
    let printed = [
        json!({"type": "init", "session_id": "s"}),
        json!({"type": "message", "role": "user", "content": "Fix it."}),
    ];

    assert_refused(&printed, "what Gemini CLI prints");
}

#[test]
fn what_the_other_clis_print_is_told_from_their_histories() {
    for cli in ["claude", "codex", "copilot", "opencode"] {
        let printed = repository_path(&format!("tests/fixtures/captures/{cli}/success.jsonl"));
        let project = Project::empty();

        project
            .spinloop("replay")
            .arg(printed)
            .gets_refused(&["prints, not its history"]);
    }
}
