//! Claude Code.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::{AgentCli, Circumstances, Linger, OwnPaths, Permission, cache_folder, user_folder};
use crate::agent_cli::transcript::{AgentTranscript, Recognition};
use crate::agent_cli::{Trouble, billing, limit_reset};
use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{Effort, InnerKind, Spec, Usage};
use crate::host::{self, Job};

pub const CLI: AgentCli = AgentCli {
    name: "claude",
    skills_folder: ".claude",
    takes_plugin: true,
    npm_package: "@anthropic-ai/claude-code",
    login_help: "run `claude` and type /login, or pass a key with --pass-env ANTHROPIC_API_KEY",
    arguments: &[
        "-p",
        "--output-format",
        "stream-json",
        "--verbose",
        "--settings",
        r#"{"showThinkingSummaries":true}"#,
    ],
    permission_arguments,
    effort_arguments: |effort| ["--effort", effort.max(Effort::Low).name()].map(String::from),
    complete_job,
    own_paths,
    decode,
    linger: Linger::FromResult,
    read_usage_file: None,
    key_source,
    check_model: None,
};

/// The settings that make it bill a key or a cloud account.
const KEY_SIGNS: [&str; 5] = [
    r#""ANTHROPIC_API_KEY""#,
    r#""ANTHROPIC_AUTH_TOKEN""#,
    r#""apiKeyHelper""#,
    r#""primaryApiKey""#,
    r#""CLAUDE_CODE_USE_"#,
];

/// Its two sets of names for the tokens that go in, are read from the cache, are written to it,
/// and come out.
const NAMES_IN_USAGE: [&str; 4] = [
    "input_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "output_tokens",
];
const NAMES_BY_MODEL: [&str; 4] = [
    "inputTokens",
    "cacheReadInputTokens",
    "cacheCreationInputTokens",
    "outputTokens",
];

/// Keeps an absurd wait from overflowing the clock that it is added to.
const MAX_RETRY_DELAY_MS: f64 = 1e9;

fn permission_arguments(permission: Permission) -> &'static [&'static str] {
    match permission {
        Permission::ReadOnly => &["--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob"],
        Permission::Edit => &["--permission-mode", "acceptEdits"],
        Permission::Bypass => &["--permission-mode", "bypassPermissions"],
    }
}

fn complete_job(job: Job, circumstances: &Circumstances) -> Job {
    if !circumstances.is_confined {
        return job;
    }
    // As root, it allows its bypass mode only when told that something else confines it.
    job.env("IS_SANDBOX", "1")
        .env("CLAUDE_CODE_TMPDIR", circumstances.temp_dir)
}

fn config_folder() -> PathBuf {
    user_folder("CLAUDE_CONFIG_DIR", ".claude")
}

fn account_file() -> PathBuf {
    host::home().unwrap_or_default().join(".claude.json")
}

fn own_paths() -> OwnPaths {
    OwnPaths {
        folders: vec![config_folder(), cache_folder().join("claude-cli-nodejs")],
        files: vec![account_file()],
    }
}

fn key_source(run: &Spec) -> Option<String> {
    let mut files = Vec::new();
    for folder in [config_folder(), run.workdir.join(".claude")] {
        files.push(folder.join("settings.json"));
        files.push(folder.join("settings.local.json"));
    }
    files.push(account_file());
    billing::passed_key(run, is_key_variable).or_else(|| billing::file_with_key(&files, &KEY_SIGNS))
}

/// True for `ANTHROPIC_API_KEY`, `ANTHROPIC_AUTH_TOKEN` and the switches to a cloud account.
fn is_key_variable(name: &str) -> bool {
    name.starts_with("ANTHROPIC_A") || name.starts_with("CLAUDE_CODE_USE_")
}

fn decode(event: &Value, transcript: &mut AgentTranscript) -> Recognition {
    match text(&event["type"]) {
        "system" => return read_system_event(event, transcript),
        "assistant" | "user" => {
            for block in list(&event["message"]["content"]) {
                read_block(block, transcript);
            }
        }
        "result" => read_result(event, transcript),
        "rate_limit_event" => {
            let limit = &event["rate_limit_info"];
            let stops_the_work = limit["status"] == "rejected" && limit["isUsingOverage"] != true;
            let reset = if stops_the_work {
                limit["resetsAt"].as_i64()
            } else {
                None
            };
            transcript.limit_lifts_in = reset.and_then(limit_reset::at_epoch_second);
        }
        _ => return Recognition::Unknown,
    }
    Recognition::Known
}

fn read_system_event(event: &Value, transcript: &mut AgentTranscript) -> Recognition {
    match text(&event["subtype"]) {
        "permission_denied" => transcript.show(InnerKind::Denied, text(&event["message"])),
        "api_retry" => read_retry(event, transcript),
        "task_started" => transcript
            .background_tasks
            .push(text(&event["task_id"]).to_owned()),
        "task_notification" => transcript
            .background_tasks
            .retain(|id| event["task_id"] != **id),
        "init" | "thinking_tokens" | "status" | "task_progress" | "task_updated" => {}
        _ => return Recognition::Unknown,
    }
    Recognition::Known
}

fn read_retry(event: &Value, transcript: &mut AgentTranscript) {
    let status = &event["error_status"];
    if status == 401 {
        transcript.trouble = Some(Trouble::LoggedOut);
        return;
    }
    let words = format!("retry {} after status {status}", event["attempt"]);
    transcript.show(InnerKind::Notice, &words);
    let delay_ms = event["retry_delay_ms"].as_f64().unwrap_or(0.0);
    let delay = Duration::from_millis(delay_ms.min(MAX_RETRY_DELAY_MS) as u64);
    transcript.retries_in = Some(delay);
}

fn read_block(block: &Value, transcript: &mut AgentTranscript) {
    match text(&block["type"]) {
        "text" => transcript.show_message(text(&block["text"])),
        "thinking" => transcript.show(InnerKind::Thought, text(&block["thinking"])),
        "tool_use" => transcript.show_call(text(&block["name"]), &block["input"]),
        "tool_result" => transcript.show(InnerKind::Observation, &content(&block["content"])),
        _ => {}
    }
}

fn read_result(event: &Value, transcript: &mut AgentTranscript) {
    transcript.has_result = transcript.background_tasks.is_empty() || event["is_error"] == true;
    match event["modelUsage"].as_object().filter(|it| !it.is_empty()) {
        // Unlike `usage`, this has the sub-agents' tokens, and those of any interim result.
        Some(by_model) => {
            transcript.usage = None;
            for counts in by_model.values() {
                transcript.add_usage(token_counts(counts, NAMES_BY_MODEL));
            }
        }
        None => transcript.add_usage(token_counts(&event["usage"], NAMES_IN_USAGE)),
    }
    transcript.cost = dollars(&event["total_cost_usd"]);
    if !list(&event["permission_denials"]).is_empty() {
        transcript.was_denied = true;
    }
    if event["is_error"] == true {
        let explanations = ["result", "errors", "subtype"].map(|field| content(&event[field]));
        let message = explanations.into_iter().find(|it| !it.is_empty());
        transcript.fail(
            event["api_error_status"].as_u64(),
            &message.unwrap_or_default(),
        );
    } else {
        transcript.answer = text(&event["result"]).to_owned();
    }
}

/// It counts the cache beside the input, and we count it within.
fn token_counts(counts: &Value, names: [&str; 4]) -> Usage {
    let [input, cached_tokens, written, output_tokens] = names.map(|name| number(&counts[name]));
    Usage {
        input_tokens: input + cached_tokens + written,
        cached_tokens,
        output_tokens,
        ..Usage::default()
    }
}
