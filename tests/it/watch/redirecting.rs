//! Each agent's calls go where they would have gone. A script stands in for the agent here, and
//! only says how it was started; `real.rs` has the agents themselves.

use std::collections::HashMap;

use serde_json::json;

use super::stage::variables_in;
use crate::support::{Project, lacks, shows, shows_all};

const STAND_IN: &str = r#"#!/bin/sh
env > ../env
printf '%s\n' "$@" > ../arguments
if [ "$1" = --settings ]; then cat "$2" > ../settings; fi
"#;

struct Start {
    variables: HashMap<String, String>,
    arguments: String,
    stderr: String,
}

fn with_a_stand_in(name: &str) -> Project {
    let project = Project::empty();
    project.write(&format!("../bin/{name}"), STAND_IN);
    project.chmod(&format!("../bin/{name}"), 0o755);
    project
}

fn start(project: &Project, command: &str) -> Start {
    let stderr = project
        .spinloop("watch --")
        .flags(command)
        .succeeds()
        .stderr;
    Start {
        variables: variables_in(&project.read("../env")),
        arguments: project.read("../arguments"),
        stderr,
    }
}

/// The proxy's address for a server ends in that server's own path.
#[track_caller]
fn assert_stands_for(address: &str, path: &str) {
    let is_ours = address.starts_with("http://127.0.0.1:") && address.ends_with(path);
    assert!(is_ours, "{address} does not stand for {path}");
}

#[test]
fn the_usual_variables_are_set_and_a_company_s_proxy_is_passed_by() {
    let project = with_a_stand_in("agent").env("HTTPS_PROXY", "http://127.0.0.1:0");

    let variables = start(&project.env("NO_PROXY", "a.test"), "agent").variables;

    assert_stands_for(&variables["OPENAI_BASE_URL"], "/v1");
    assert_stands_for(&variables["GEMINI_API_BASE"], "/v1beta");
    assert_stands_for(&variables["ANTHROPIC_BASE_URL"], "");
    assert_stands_for(&variables["OLLAMA_HOST"], "");
    assert_eq!(variables["NO_PROXY"], "a.test,127.0.0.1");
}

#[test]
fn no_variable_is_set_that_would_win_over_the_person_s_own() {
    let project = with_a_stand_in("agent").env("OPENAI_API_BASE", "http://127.0.0.1:0/mine");
    project.write(
        ".env",
        "\u{feff}export ANTHROPIC_BASE_URL=\"http://127.0.0.1:0\"\r\n",
    );

    let started = start(&project, "agent");

    assert_stands_for(&started.variables["OPENAI_API_BASE"], "/mine");
    assert!(!started.variables.contains_key("OPENAI_BASE_URL"));
    assert!(!started.variables.contains_key("ANTHROPIC_BASE_URL"));
    shows(started.stderr, "a .env file sets ANTHROPIC_BASE_URL");
}

#[test]
fn a_file_in_a_folder_above_counts_too() {
    let project = with_a_stand_in("agent");
    project.write("../.env", "OPENAI_BASE_URL=http://127.0.0.1:0");

    assert!(
        !start(&project, "agent")
            .variables
            .contains_key("OPENAI_BASE_URL")
    );
}

#[test]
fn a_budget_is_refused_for_each_setting_that_leads_past_the_proxy() {
    let cloud = r#"{"env": {"CLAUDE_CODE_USE_VERTEX": "1"}}"#;
    for (agent, honest, other, cause) in [
        ("aider", "--model m", "--env-file keys", "--env-file"),
        (
            "opencode",
            "-m openai/m",
            "-m groq/m",
            "`groq` is not known",
        ),
    ] {
        let project = with_a_stand_in(agent);
        let watch = |flags| {
            project
                .spinloop("watch --budget 1 --")
                .arg(agent)
                .flags(flags)
        };

        watch(honest).succeeds();
        watch(other).gets_refused(&[cause]);
    }
    let project = with_a_stand_in("claude");
    project.write(".claude/settings.local.json", cloud);
    project
        .spinloop("watch --budget 1 -- claude")
        .gets_refused(&["another cloud"]);
}

#[test]
fn a_budget_is_refused_where_calls_are_known_to_go_unseen() {
    let project = with_a_stand_in("claude");
    project.spinloop("watch --budget 1 -- claude").succeeds();

    let project = project.env("CLAUDE_CODE_USE_BEDROCK", "1");

    let watch = project.spinloop("watch --budget 1 -- claude");
    watch.gets_refused(&["cannot be enforced", "CLAUDE_CODE_USE_BEDROCK"]);
    shows_all(
        &start(&project, "claude").stderr,
        &["may go unseen", "no model call"],
    );
}

#[test]
fn settings_that_cannot_be_read_may_hide_a_server_and_empty_ones_do_not() {
    for (agent, file) in [
        ("codex", "../home/.codex/config.toml"),
        ("opencode", "opencode.json"),
    ] {
        let project = with_a_stand_in(agent);
        let watch = || project.spinloop("watch --budget 1 --").arg(agent);

        project.write(file, "");
        watch().succeeds();
        project.write(file, "```\n");
        watch().gets_refused(&[file.trim_start_matches("../home/"), "cannot be read as"]);
    }
}

#[test]
fn an_address_that_is_none_is_refused_without_being_shown() {
    let project = with_a_stand_in("agent").env("OPENAI_BASE_URL", "sk-pasted-here");

    let output = project.spinloop("watch -- agent").output();

    assert_eq!(output.status, 2);
    shows(&output.stderr, "OPENAI_BASE_URL is not a server's address");
    lacks(&output.stderr, "sk-pasted-here");
}

#[test]
fn claude_s_own_settings_are_followed_and_a_project_s_are_not() {
    let project = with_a_stand_in("claude");
    let settings = json!({"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:0/gateway"}});
    project.write("../home/.claude/settings.json", settings.to_string());

    start(&project, "claude");
    project.write(".claude/settings.json", settings.to_string());
    let with_the_project_s = start(&project, "claude");

    let given: serde_json::Value = project.read("../settings").parse().unwrap();
    assert_stands_for(
        given["env"]["ANTHROPIC_BASE_URL"].as_str().unwrap(),
        "/gateway",
    );
    lacks(&with_the_project_s.arguments, "--settings");
    shows(with_the_project_s.stderr, ".claude/settings.json sets");
}

#[test]
fn codex_s_providers_are_moved_after_the_person_s_own_overrides() {
    let project = with_a_stand_in("codex");
    let config = "[model_providers.work]\nbase_url = 'http://127.0.0.1:0/old'";
    project.write("../home/.codex/config.toml", config);

    let command = "codex exec -c model_providers.work.base_url=http://127.0.0.1:0/new Go.";
    let arguments = start(&project, command).arguments;

    let arguments = Vec::from_iter(arguments.lines());
    let [.., "-c", built_in, "-c", own, "Go."] = arguments[..] else {
        panic!("{arguments:?}");
    };
    let value_of = |setting: &str| setting.split('"').nth(1).unwrap().to_owned();
    assert_stands_for(&value_of(built_in), "/v1");
    assert_stands_for(&value_of(own), "/new");
}

#[test]
fn opencode_s_providers_are_moved_and_none_is_turned_on() {
    let project = with_a_stand_in("opencode")
        .env("PORT", "0")
        .env("OPENROUTER_API_KEY", "dummy")
        .env("OPENCODE_CONFIG_CONTENT", r#"{"theme": "mine"}"#);
    let provider = r#"{"options": {"baseURL": "http://127.0.0.1:{env:PORT}/own"}}"#;
    project.write(
        "opencode.jsonc",
        format!("// Ours.\n{{\"provider\": {{\"p\": {provider},}}}}"),
    );

    let variables = start(&project, "opencode").variables;

    let config: serde_json::Value = variables["OPENCODE_CONFIG_CONTENT"].parse().unwrap();
    let address_of = |name: &str| config["provider"][name]["options"]["baseURL"].as_str();
    assert_eq!(config["theme"], "mine");
    assert_stands_for(address_of("p").unwrap(), "/own");
    assert_stands_for(address_of("openrouter").unwrap(), "/api/v1");
    assert_eq!(address_of("google"), None);
}

#[test]
fn gemini_is_refused_until_it_knows_how_to_sign_in() {
    let project = with_a_stand_in("gemini");
    project
        .spinloop("watch -- gemini")
        .gets_refused(&["selectedType"]);

    let settings = json!({"security": {"auth": {"selectedType": "oauth-personal"}}});
    project.write("../home/.gemini/settings.json", settings.to_string());

    assert_stands_for(
        &start(&project, "gemini").variables["CODE_ASSIST_ENDPOINT"],
        "",
    );
}

#[test]
fn aider_s_env_file_is_overridden_by_a_flag() {
    let project = with_a_stand_in("aider");
    project.write(".env", "OPENAI_API_BASE=http://127.0.0.1:0/mine");

    let started = start(&project, "aider");

    let address = started
        .arguments
        .strip_prefix("--set-env\nOPENAI_API_BASE=");
    assert_stands_for(address.unwrap().trim(), "/mine");
    assert!(!started.variables.contains_key("OPENAI_BASE_URL"));
}
