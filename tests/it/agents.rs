//! Agent CLIs as the step: stand-ins that are shell scripts, and the real four against a loopback mock.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::support::*;

const RESULT: &str =
    r#"echo '{"type":"result","result":"Done.","usage":{"input_tokens":5,"output_tokens":2}}'"#;

fn with_claude(body: &str) -> Project {
    let project = Project::with(&[
        ("todo.txt", "a\n"),
        (
            "../bin/claude",
            &format!("#!/bin/sh\ncat > ../prompt\n{body}\n"),
        ),
    ]);
    project.chmod("../bin/claude", 0o755);
    project
}

const STEP: [&str; 8] = [
    "run",
    "Do it.",
    "-m",
    "cli:claude",
    "--verify",
    TODO,
    "--max-steps",
    "1",
];

#[test]
fn a_long_prompt_arrives_whole_and_a_cli_that_lingers_is_ended() {
    let project = with_claude(&format!(
        "env > ../env; : > todo.txt; echo $$ > ../pid; {RESULT}; sleep 999"
    ))
    .env("ANTHROPIC_API_KEY", "dummy-key");
    project.write("../goal", "word ".repeat(60_000) + "END");
    let result = project.json(&[
        "run",
        "--goal-file",
        "../goal",
        "-m",
        "cli:claude",
        "--verify",
        TODO,
        "--budget",
        "1",
    ]);
    assert_eq!(
        (
            &result["done"],
            &result["usage"]["input_tokens"],
            result["cost"].as_f64()
        ),
        (&json!(true), &json!(5), Some(0.0))
    );
    assert!(
        project.read("../prompt").contains(&project.read("../goal"))
            && !project.read("../env").contains("dummy-key")
    );
    until("the end of the CLI", || !is_alive(&project.read("../pid")));
    project
        .cli(
            &[
                &STEP[..],
                &["--budget", "1", "--pass-env", "ANTHROPIC_API_KEY"],
            ]
            .concat(),
        )
        .refused(&["cannot be enforced"]);
    project.write(
        "../home/.claude/settings.json",
        r#"{"env": {"ANTHROPIC_API_KEY": "dummy"}}"#,
    );
    project
        .cli(&[&STEP[..], &["--budget", "1"]].concat())
        .refused(&["settings.json", "cannot be enforced"]);
}

#[test]
fn a_denied_success_a_missed_deadline_and_a_missing_login_are_shown_as_what_they_are() {
    let denied = with_claude(&format!(
        r#"echo '{{"type":"system","subtype":"permission_denied","message":"no"}}'; {RESULT}"#
    ))
    .cli(&STEP);
    shows(denied.err, "--autonomous");
    shows(
        with_claude("sleep 999")
            .cli(&[&STEP[..], &["--step-timeout", "0.2s"]].concat())
            .err,
        "--step-timeout",
    );
    let logged_out = with_claude(
        r#"echo '{"type":"system","subtype":"api_retry","error_status":401}'; sleep 999"#,
    )
    .cli(&STEP);
    assert_eq!(logged_out.code, 4);
    shows(logged_out.err, "/login");
    Project::with(&[])
        .env("PATH", "/nowhere")
        .cli(&["run", "Go.", "-m", "cli:codex"])
        .refused(&["npm install -g @openai/codex"]);
}

#[test]
fn a_rate_limit_is_waited_out_and_a_worse_step_is_reverted_at_once() {
    let limited = r#"echo '{"type":"result","is_error":true,"api_error_status":429}'"#;
    let project = with_claude(&format!(
        "if mkdir ../tried; then {limited}; exit 1; fi; echo b >> todo.txt; {RESULT}"
    ));
    let result = project.json(&STEP);
    shows(project.journal(&result), "rate limited");
    assert_eq!(
        (each(&result, "reverted"), project.read("todo.txt")),
        (vec![json!(true)], "a\n".into())
    );
}

/// The scripted provider from the corpus, with a project whose agent CLIs all point at it.
pub struct Mocked {
    pub project: Project,
    server: Child,
}

impl Mocked {
    pub fn new(project: Project, options: &[&str]) -> Self {
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port()
            .to_string();
        let (project, url) = (project.with_tools(), format!("http://127.0.0.1:{port}"));
        let arguments = [
            &corpus("services/mock_provider.py"),
            "--port",
            &port,
            "--log",
            "../requests",
        ];
        let server = project
            .command("python3", &[&arguments, options].concat())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        until("the mock's start", || {
            TcpStream::connect(format!("127.0.0.1:{port}")).is_ok()
        });
        let provider = format!(
            r#"{{name="mock", base_url="{url}/v1", env_key="MOCK_KEY", wire_api="responses"}}"#
        );
        let settings = "model_provider = \"mock\"\ncheck_for_update_on_startup = false\nanalytics.enabled = false";
        project.write(
            "../home/.codex/config.toml",
            format!("{settings}\nmodel_providers.mock = {provider}\n"),
        );
        let options = json!({"baseURL": format!("{url}/v1"), "apiKey": "dummy"});
        let opencode = json!({"provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}}});
        let env = [
            ("ANTHROPIC_BASE_URL", &*url),
            ("ANTHROPIC_API_KEY", "dummy"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("MOCK_KEY", "dummy"),
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("npm_config_offline", "true"),
            ("OPENCODE_CONFIG_CONTENT", &opencode.to_string()),
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_PROVIDER_BASE_URL", &format!("{url}/v1")),
            ("COPILOT_PROVIDER_API_KEY", "dummy"),
        ];
        Self {
            project: env
                .iter()
                .fold(project, |project, (name, value)| project.env(name, value)),
            server,
        }
    }
}

impl Drop for Mocked {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

const REAL: [&str; 4] = [
    "cli:claude",
    "cli:codex:gpt-5.5",
    "cli:opencode:mock/m",
    "cli:copilot:mock-model",
];
const GREETED: [&str; 8] = [
    "--verify",
    "grep -q hello hello.txt",
    "--pass-env",
    "ANTHROPIC_API_KEY",
    "--pass-env",
    "COPILOT_PROVIDER_API_KEY",
    "--max-steps",
    "1",
];

#[test]
#[ignore = "needs the four agent CLIs and $SPINLOOP_CORPUS"]
fn each_real_cli_runs_a_loop_to_its_goal() {
    for model in REAL {
        let mock = Mocked::new(Project::with(&[]), &["--tool", "write"]);
        let result = mock
            .project
            .json(&[&["run", "Write hello.txt.", "-m", model], &GREETED[..]].concat());
        assert_eq!(result["reason"], "goal_met", "{model}: {result}");
        assert_eq!(
            result["usage"],
            json!({"input_tokens": 2000, "cached_tokens": 1200, "output_tokens": 100}),
            "{model}"
        );
        shows(mock.project.journal(&result), r#""kind":"tool""#);
    }
}

#[test]
#[ignore = "needs the four agent CLIs and $SPINLOOP_CORPUS"]
fn each_real_cli_s_bypass_mode_is_confined() {
    for model in REAL {
        let mock = Mocked::new(
            Project::with(&[]),
            &["--command", "echo x > ../escaped; echo hello > hello.txt"],
        );
        let result = mock.project.json(
            &[
                &["run", "Write hello.txt.", "-m", model, "--autonomous"],
                &GREETED[..],
            ]
            .concat(),
        );
        assert_eq!(
            (&result["reason"], mock.project.has("../escaped")),
            (&json!("goal_met"), false),
            "{model}: {result}"
        );
    }
}
