//! OpenAI's Codex CLI.

use std::path::PathBuf;

use serde_json::Value;

use super::{AgentCli, Linger, OwnPaths, Permission, user_folder};
use crate::agent_cli::transcript::{AgentTranscript, Recognition};
use crate::agent_cli::{Trouble, billing};
use crate::domain::json::{content, list, number, text};
use crate::domain::text::some_of;
use crate::domain::{Effort, Error, InnerKind, LogFailure, Result, Spec, Usage};
use crate::host;

pub const CLI: AgentCli = AgentCli {
    name: "codex",
    skills_folder: ".agents",
    takes_plugin: false,
    npm_package: "@openai/codex",
    login_help: "run `codex login`, or pass a key with --pass-env CODEX_API_KEY",
    arguments: &[
        "exec",
        "--json",
        "--skip-git-repo-check",
        "-c",
        "model_reasoning_summary=auto",
    ],
    permission_arguments,
    effort_arguments: |effort| {
        let level = effort.min(Effort::Xhigh).name();
        ["-c".to_owned(), format!("model_reasoning_effort={level}")]
    },
    // The dash stands for a prompt on standard input.
    complete_job: |job, _| job.arg("-"),
    own_paths,
    decode,
    linger: Linger::FromResult,
    read_usage_file: None,
    key_source,
    check_model: Some(check_model),
};

/// Far more than any config has.
const MAX_CONFIG_MIB: u64 = 4;
/// A patch is one line of the timeline, however many files it has.
const MAX_SHOWN_PATHS: usize = 8;

fn permission_arguments(permission: Permission) -> &'static [&'static str] {
    match permission {
        Permission::ReadOnly => &["-s", "read-only"],
        Permission::Edit => &["-s", "workspace-write"],
        Permission::Bypass => &["--dangerously-bypass-approvals-and-sandbox"],
    }
}

fn home_folder() -> PathBuf {
    user_folder("CODEX_HOME", ".codex")
}

fn own_paths() -> OwnPaths {
    OwnPaths {
        folders: vec![home_folder()],
        files: Vec::new(),
    }
}

/// Codex's own settings, which say where it sends a model's requests.
fn config() -> Option<toml::Table> {
    let file = host::folder_of("CODEX_HOME", ".codex")?.join("config.toml");
    let read = host::fs::read_text(&file, "Codex's config", MAX_CONFIG_MIB);
    let text = read.or_log("read Codex's config")?;
    // The whole error would quote a line, which may hold a key.
    let parsed = toml::from_str(&text).map_err(|error| error.message().to_owned());
    parsed.or_log("parse Codex's config")
}

fn key_source(run: &Spec) -> Option<String> {
    let login = [home_folder().join("auth.json")];
    billing::passed_key(run, |name| name.starts_with("CODEX_API_KEY"))
        .or_else(key_variable_of_configured_provider)
        .or_else(|| billing::file_with_key(&login, &[r#""auth_mode":"apikey""#]))
}

fn key_variable_of_configured_provider() -> Option<String> {
    let config = config()?;
    let name = config.get("model_provider")?.as_str()?;
    let provider = config.get("model_providers")?.get(name)?;
    Some(provider.get("env_key")?.as_str()?.to_owned())
}

/// OpenAI does not serve OpenCode Go's models, so Codex reaches them only through a router.
fn check_model(model: &str) -> Result<()> {
    if model.starts_with("opencode-go/") && !has_router() {
        let message = format!("`{model}` needs a router in Codex's config, and there is none");
        return Err(Error::input(message));
    }
    Ok(())
}

fn has_router() -> bool {
    let config = config().unwrap_or_default();
    let has_other_provider = config
        .get("model_provider")
        .is_some_and(|provider| provider.as_str() != Some("openai"));
    has_other_provider || config.contains_key("openai_base_url")
}

fn decode(event: &Value, transcript: &mut AgentTranscript) -> Recognition {
    let item = &event["item"];
    match text(&event["type"]) {
        "item.started" if item["type"] == "command_execution" => {
            let call = format!("shell {}", text(&item["command"]));
            transcript.show(InnerKind::Tool, &call);
        }
        "item.completed" => return read_completed_item(item, transcript),
        "error" => read_transient_error(text(&event["message"]), transcript),
        "turn.completed" => {
            transcript.add_usage(token_counts(&event["usage"]));
            transcript.has_result = true;
        }
        "turn.failed" => {
            transcript.fail(None, text(&event["error"]["message"]));
            transcript.has_result = true;
        }
        "thread.started" | "turn.started" | "item.started" | "item.updated" => {}
        _ => return Recognition::Unknown,
    }
    Recognition::Known
}

fn read_completed_item(item: &Value, transcript: &mut AgentTranscript) -> Recognition {
    match text(&item["type"]) {
        "reasoning" => transcript.show(InnerKind::Thought, text(&item["text"])),
        "agent_message" => transcript.show_message(text(&item["text"])),
        "command_execution" => {
            transcript.show(InnerKind::Observation, text(&item["aggregated_output"]));
        }
        "file_change" => read_patch(item, transcript),
        "mcp_tool_call" => {
            let tool = format!("{}.{}", text(&item["server"]), text(&item["tool"]));
            transcript.show_call(&tool, &item["arguments"]);
            transcript.show(InnerKind::Observation, &content(&item["result"]["content"]));
            transcript.show(InnerKind::Observation, text(&item["error"]["message"]));
        }
        "web_search" => transcript.show(
            InnerKind::Tool,
            &format!("web_search {}", text(&item["query"])),
        ),
        "todo_list" => transcript.show(InnerKind::Notice, &content(&item["items"])),
        "error" => transcript.show(InnerKind::Notice, text(&item["message"])),
        _ => return Recognition::Unknown,
    }
    Recognition::Known
}

fn read_patch(item: &Value, transcript: &mut AgentTranscript) {
    let changes = list(&item["changes"]).iter();
    let paths = some_of(changes.map(|change| text(&change["path"])), MAX_SHOWN_PATHS);
    // A failed patch is the only sign that its sandbox gives of a denial.
    let kind = if item["status"] == "failed" {
        InnerKind::Denied
    } else {
        InnerKind::Tool
    };
    transcript.show(kind, &format!("apply_patch {paths}"));
}

/// Codex tries again after such an error, which cannot help when it is logged out.
fn read_transient_error(message: &str, transcript: &mut AgentTranscript) {
    if message.contains("status 401") {
        transcript.trouble = Some(Trouble::LoggedOut);
    } else {
        transcript.show(InnerKind::Notice, message);
    }
}

fn token_counts(usage: &Value) -> Usage {
    Usage {
        input_tokens: number(&usage["input_tokens"]),
        cached_tokens: number(&usage["cached_input_tokens"]),
        output_tokens: number(&usage["output_tokens"]),
        ..Usage::default()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn transcript_of(event: Value) -> AgentTranscript {
        let mut transcript = AgentTranscript::default();
        transcript.read(format!("{event}\n").as_bytes(), decode);
        transcript
    }

    #[test]
    fn a_rate_limit_in_a_tool_s_output_is_no_trouble() {
        let item = json!({"type": "command_execution", "aggregated_output": "429 rate limit"});
        let transcript = transcript_of(json!({"type": "item.completed", "item": item}));

        assert_eq!(transcript.activity[0].kind, InnerKind::Observation);
        assert_eq!(transcript.trouble, None);
    }

    #[test]
    fn a_rate_limit_that_fails_the_turn_is_trouble() {
        let error = json!({"message": "429 rate limit"});
        let transcript = transcript_of(json!({"type": "turn.failed", "error": error}));

        assert_eq!(
            transcript.trouble,
            Some(Trouble::RateLimited { lifts_in: None })
        );
    }

    #[test]
    fn an_unknown_event_is_shown_as_it_is() {
        let transcript = transcript_of(json!({"type": "novel"}));

        assert_eq!(transcript.activity[0].kind, InnerKind::Raw);
        assert_eq!(transcript.activity[0].text, r#"{"type":"novel"}"#);
    }
}
