//! GitHub's Copilot CLI.

use serde_json::Value;

use super::{AgentCli, Circumstances, Linger, OwnPaths, Permission, cache_folder, user_folder};
use crate::agent_cli::transcript::{AgentTranscript, Recognition};
use crate::domain::json::{number, text};
use crate::domain::{InnerKind, Spec, Usage};
use crate::host::{self, Job};

pub const CLI: AgentCli = AgentCli {
    name: "copilot",
    skills_folder: ".agents",
    takes_plugin: false,
    npm_package: "@github/copilot",
    login_help: "run `copilot` and type /login",
    arguments: &["--output-format", "json", "--no-ask-user"],
    permission_arguments,
    effort_arguments: |effort| ["--reasoning-effort", effort.name()].map(String::from),
    complete_job,
    own_paths,
    decode,
    linger: Linger::FromResult,
    read_usage_file: Some(read_usage_file),
    key_source,
    check_model: None,
};

/// Sends its requests to a provider of the person's own, and not to GitHub.
const OWN_PROVIDER_VARIABLE: &str = "COPILOT_PROVIDER_BASE_URL";

fn permission_arguments(permission: Permission) -> &'static [&'static str] {
    match permission {
        Permission::ReadOnly => &["--deny-tool=write", "--deny-tool=shell"],
        Permission::Edit => &["--allow-tool=write"],
        Permission::Bypass => &["--allow-all"],
    }
}

fn complete_job(job: Job, circumstances: &Circumstances) -> Job {
    job.arg("--usage-output-file").arg(circumstances.usage_file)
}

fn own_paths() -> OwnPaths {
    OwnPaths {
        folders: vec![
            user_folder("COPILOT_HOME", ".copilot"),
            cache_folder().join("copilot"),
            cache_folder().join("Microsoft"),
        ],
        files: Vec::new(),
    }
}

fn key_source(_run: &Spec) -> Option<String> {
    host::var(OWN_PROVIDER_VARIABLE)?;
    Some(OWN_PROVIDER_VARIABLE.to_owned())
}

fn decode(event: &Value, transcript: &mut AgentTranscript) -> Recognition {
    let data = &event["data"];
    match text(&event["type"]) {
        "assistant.reasoning" => transcript.show(InnerKind::Thought, text(&data["content"])),
        "assistant.message" => transcript.show_message(text(&data["content"])),
        "assistant.turn_retry" => transcript.show(InnerKind::Notice, "retrying"),
        "tool.execution_start" => transcript.show_call(text(&data["toolName"]), &data["arguments"]),
        "tool.execution_complete" => read_call_result(data, transcript),
        "session.error" => transcript.fail(data["statusCode"].as_u64(), text(&data["message"])),
        "result" => transcript.has_result = true,
        "user.message" | "assistant.turn_start" | "assistant.turn_end" => {}
        // It marks its own status chatter.
        _ if event["ephemeral"] == true => {}
        _ => return Recognition::Unknown,
    }
    Recognition::Known
}

fn read_call_result(data: &Value, transcript: &mut AgentTranscript) {
    let error = &data["error"];
    let kind = if error["code"] == "denied" {
        InnerKind::Denied
    } else {
        InnerKind::Observation
    };
    let output = text(&data["result"]["content"]);
    transcript.show(kind, error["message"].as_str().unwrap_or(output));
}

fn read_usage_file(report: &Value, transcript: &mut AgentTranscript) {
    let Some(by_model) = report["modelMetrics"].as_object() else {
        return;
    };
    for metrics in by_model.values() {
        let usage = &metrics["usage"];
        transcript.add_usage(Usage {
            input_tokens: number(&usage["inputTokens"]),
            cached_tokens: number(&usage["cacheReadTokens"]),
            output_tokens: number(&usage["outputTokens"]),
            ..Usage::default()
        });
    }
}
