//! OpenCode.

use std::path::PathBuf;

use serde_json::Value;

use super::{AgentCli, Circumstances, Linger, OwnPaths, Permission, cache_folder, user_folder};
use crate::agent_cli::billing;
use crate::agent_cli::transcript::{AgentTranscript, Recognition};
use crate::domain::json::{dollars, number, text};
use crate::domain::{InnerKind, Spec, Usage};
use crate::host::{self, Job};

pub const CLI: AgentCli = AgentCli {
    name: "opencode",
    skills_folder: ".agents",
    takes_plugin: false,
    npm_package: "opencode-ai",
    login_help: "run `opencode auth login`, or pass a key with --pass-env NAME",
    arguments: &[
        "run",
        "--format",
        "json",
        "--thinking",
        // Without a title, it spends a model call on making one up.
        "--title",
        "spinloop",
    ],
    permission_arguments,
    effort_arguments: |effort| ["--variant", effort.name()].map(String::from),
    complete_job,
    own_paths,
    decode,
    // It has no event for its result, only one for the end of each of its steps.
    linger: Linger::FromLastOutput,
    read_usage_file: None,
    key_source,
    check_model: None,
};

/// How a key looks in its config, and in its stored logins.
const KEY_SIGNS: [&str; 2] = [r#""apiKey""#, r#""type":"api""#];
/// Can hold a whole config.
const INLINE_CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";

fn permission_arguments(permission: Permission) -> &'static [&'static str] {
    match permission {
        Permission::ReadOnly | Permission::Edit => &[],
        Permission::Bypass => &["--auto"],
    }
}

fn complete_job(job: Job, circumstances: &Circumstances) -> Job {
    let job = job.arg("--dir").arg(circumstances.workdir);
    // It has no flags that deny a tool.
    let rules = match circumstances.permission {
        Permission::ReadOnly => r#"{"edit":"deny","bash":"deny"}"#,
        Permission::Edit => r#"{"bash":"deny"}"#,
        Permission::Bypass => return job,
    };
    job.env("OPENCODE_PERMISSION", rules)
}

fn config_folder() -> PathBuf {
    user_folder("XDG_CONFIG_HOME", ".config").join("opencode")
}

fn data_folder() -> PathBuf {
    user_folder("XDG_DATA_HOME", ".local/share").join("opencode")
}

fn own_paths() -> OwnPaths {
    OwnPaths {
        folders: vec![
            cache_folder().join("opencode"),
            config_folder(),
            data_folder(),
            user_folder("XDG_STATE_HOME", ".local/state").join("opencode"),
        ],
        files: Vec::new(),
    }
}

fn key_source(run: &Spec) -> Option<String> {
    if let Some(variable) = billing::passed_key(run, |name| name.ends_with("_API_KEY")) {
        return Some(variable);
    }
    if let Some(config) = host::var(INLINE_CONFIG_VARIABLE)
        && billing::shows_key(&config, &KEY_SIGNS)
    {
        return Some(INLINE_CONFIG_VARIABLE.to_owned());
    }
    let mut files = Vec::new();
    for folder in [&config_folder(), &run.workdir] {
        files.push(folder.join("opencode.json"));
        files.push(folder.join("opencode.jsonc"));
    }
    files.push(data_folder().join("auth.json"));
    billing::file_with_key(&files, &KEY_SIGNS)
}

fn decode(event: &Value, transcript: &mut AgentTranscript) -> Recognition {
    let part = &event["part"];
    match text(&event["type"]) {
        // After an overflow, which it reports as an error, it shortens its context and goes on.
        "step_start" => (transcript.has_result, transcript.trouble) = (false, None),
        "reasoning" => transcript.show(InnerKind::Thought, text(&part["text"])),
        "text" => transcript.show_message(text(&part["text"])),
        "tool_use" => read_finished_call(part, transcript),
        "step_finish" => read_end_of_step(part, transcript),
        "error" => {
            let error = &event["error"]["data"];
            transcript.fail(error["statusCode"].as_u64(), text(&error["message"]));
            transcript.has_result = true;
        }
        _ => return Recognition::Unknown,
    }
    Recognition::Known
}

fn read_finished_call(part: &Value, transcript: &mut AgentTranscript) {
    let state = &part["state"];
    transcript.show_call(text(&part["tool"]), &state["input"]);
    match state["error"].as_str() {
        Some(error) if error.contains("permission") => transcript.show(InnerKind::Denied, error),
        Some(error) => transcript.show(InnerKind::Observation, error),
        None => transcript.show(InnerKind::Observation, text(&state["output"])),
    }
}

fn read_end_of_step(part: &Value, transcript: &mut AgentTranscript) {
    transcript.add_usage(token_counts(&part["tokens"]));
    // It reports zero for a model whose price it does not know.
    if let Some(cost) = dollars(&part["cost"])
        && !cost.is_zero()
    {
        *transcript.cost.get_or_insert_default() += cost;
    }
    transcript.has_result = part["reason"] == "stop";
}

/// It counts the cache beside the input and reasoning beside the output. We count both within.
fn token_counts(tokens: &Value) -> Usage {
    let cached_tokens = number(&tokens["cache"]["read"]);
    let written_tokens = number(&tokens["cache"]["write"]);
    Usage {
        input_tokens: number(&tokens["input"]) + cached_tokens + written_tokens,
        cached_tokens,
        output_tokens: number(&tokens["output"]) + number(&tokens["reasoning"]),
        ..Usage::default()
    }
}
