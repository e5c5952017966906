//! A real Ollama server with a real small model, which `.ci/run` starts.

use std::sync::Mutex;

use serde_json::json;

use crate::support::*;

/// With one tool to choose from, even this model can do it.
const PROGRAM: &str = r#"
    task { "Write the word hello to the file greeting.txt." }
    state { tries: 0 }
    tools { tool write_file(path: string, content: string) -> bool }
    verify { "grep -qsi hello greeting.txt" }"#;

/// The server answers one request at a time.
static SERVER: Mutex<()> = Mutex::new(());

fn project() -> Project {
    let url = format!(
        "http://{}",
        std::env::var("SPINLOOP_TEST_OLLAMA").expect("`.ci/run` sets SPINLOOP_TEST_OLLAMA")
    );
    let config = "context = 4096\n[ollama]\ntemperature = 0\nnum_thread = 1\n";
    let project = Project::with(&[("../p.loop", PROGRAM), ("../data/config.toml", config)])
        .env("OLLAMA_HOST", &url)
        .env("ANTHROPIC_BASE_URL", &url);
    let project = project
        .env("OPENAI_BASE_URL", &format!("{url}/v1"))
        .env("LITELLM_PROXY_API_BASE", &format!("{url}/v1"));
    [
        "OPENAI_API_KEY",
        "ANTHROPIC_API_KEY",
        "LITELLM_PROXY_API_KEY",
    ]
    .iter()
    .fold(project, |project, key| project.env(key, "dummy"))
}

#[test]
#[ignore = "needs a real Ollama"]
fn a_real_model_reaches_its_goal() {
    let _turn = SERVER.lock();
    let result = project().json(&[
        "run",
        "../p.loop",
        "-m",
        "ollama:smol-tools",
        "--max-steps",
        "4",
    ]);
    assert_eq!(result["reason"], "goal_met", "{result}");
}

#[test]
#[ignore = "needs a real Ollama"]
fn a_real_model_without_tools_makes_a_valid_call_under_the_schema() {
    let _turn = SERVER.lock();
    let project = project();
    let result = project.json(&["run", "../p.loop", "-m", "ollama:smol", "--max-steps", "1"]);
    assert!(
        result["steps"][0]["tool_calls"][0]["name"].is_string()
            || project.journal(&result).contains("finish\\\""),
        "{result}"
    );
}

#[test]
#[ignore = "needs a real Ollama"]
fn a_session_keeps_its_state_while_it_switches_through_the_compatible_endpoints() {
    let _turn = SERVER.lock();
    let (project, session) = (
        project(),
        ["../p.loop", "--session-id", "s", "--max-steps", "1", "-m"],
    );
    project.json(
        &[
            &["run"],
            &session[..],
            &[&project.script(&[call("set_state", json!({"tries": 7}))])],
        ]
        .concat(),
    );
    for (command, provider) in [
        ("run", "ollama"),
        ("switch", "openai"),
        ("switch", "anthropic"),
        ("switch", "litellm"),
    ] {
        project.sh("rm -f greeting.txt");
        let result = project.json(
            &[
                &[command],
                &session[..],
                &[&format!("{provider}:smol-tools")],
            ]
            .concat(),
        );
        assert!(
            result["reason"] != "error" && result["usage"]["output_tokens"].as_u64() > Some(0),
            "{provider}: {result}"
        );
        let first_state = project
            .journal(&result)
            .lines()
            .find(|line| line.contains(r#""kind":"state_set""#))
            .unwrap()
            .to_owned();
        shows(first_state, r#""tries":7"#);
        // The model samples on these endpoints, so it may set the state itself.
        if result["state"]["tries"] != 7 {
            project.json(
                &[
                    &["switch"],
                    &session[..],
                    &[&project.script(&[call("set_state", json!({"tries": 7}))])],
                ]
                .concat(),
            );
        }
    }
}
