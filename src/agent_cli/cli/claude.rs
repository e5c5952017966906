//! Claude Code.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::{AgentCli, Circumstances, Linger, OwnPaths, Permission, cache_folder, user_folder};
use crate::agent_cli::transcript::{AgentTranscript, Recognition};
use crate::agent_cli::{Trouble, billing};
use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{InnerKind, Spec, Usage};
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
        "rate_limit_event" => {}
        _ => return Recognition::Unknown,
    }
    Recognition::Known
}

fn read_system_event(event: &Value, transcript: &mut AgentTranscript) -> Recognition {
    match text(&event["subtype"]) {
        "permission_denied" => transcript.show(InnerKind::Denied, text(&event["message"])),
        "api_retry" => read_retry(event, transcript),
        "init" | "thinking_tokens" | "status" => {}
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
    transcript.has_result = true;
    transcript.add_usage(token_counts(&event["usage"]));
    transcript.cost = dollars(&event["total_cost_usd"]);
    if !list(&event["permission_denials"]).is_empty() {
        transcript.was_denied = true;
    }
    if event["is_error"] == true {
        let message = event["result"].as_str().unwrap_or(text(&event["subtype"]));
        transcript.fail(event["api_error_status"].as_u64(), message);
    } else {
        transcript.answer = text(&event["result"]).to_owned();
    }
}

/// It counts the cache beside the input, and we count it within.
fn token_counts(usage: &Value) -> Usage {
    let cached_tokens = number(&usage["cache_read_input_tokens"]);
    let written_tokens = number(&usage["cache_creation_input_tokens"]);
    Usage {
        input_tokens: number(&usage["input_tokens"]) + cached_tokens + written_tokens,
        cached_tokens,
        output_tokens: number(&usage["output_tokens"]),
        ..Usage::default()
    }
}
