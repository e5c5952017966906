//! A real Ollama server with a real small model, which `.ci/run` starts.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use crate::support::server::KEY;
use crate::support::{Invocation, Project, Reason, set_state};

/// With one tool to choose from, even this model can do it.
const PROGRAM: &str = r#"
    task { "Write the word hello to the file greeting.txt." }
    state { tries: 0 }
    tools { tool write_file(path: string, content: string) -> bool }
    verify { "grep -qsi hello greeting.txt" }"#;

/// The server answers one request at a time, so the tests take turns.
fn take_turn() -> MutexGuard<'static, ()> {
    static SERVER: Mutex<()> = Mutex::new(());
    SERVER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A project that reaches the server as Ollama and through each endpoint that it imitates.
fn served_project() -> Project {
    let host = std::env::var("SPINLOOP_TEST_OLLAMA").expect("`.ci/run` sets SPINLOOP_TEST_OLLAMA");
    let project = Project::with(&[("../p.loop", PROGRAM)]);
    project.write_config("context = 4096\n[ollama]\ntemperature = 0\nnum_thread = 1\n");
    project
        .env("OLLAMA_HOST", &format!("http://{host}"))
        .env("ANTHROPIC_BASE_URL", &format!("http://{host}"))
        .env("ANTHROPIC_API_KEY", KEY)
        .env("OPENAI_BASE_URL", &format!("http://{host}/v1"))
        .env("OPENAI_API_KEY", KEY)
        .env("LITELLM_PROXY_API_BASE", &format!("http://{host}/v1"))
        .env("LITELLM_PROXY_API_KEY", KEY)
}

#[test]
#[ignore = "needs a real Ollama"]
fn a_real_model_reaches_its_goal() {
    let _turn = take_turn();
    let project = served_project();

    let run = project.spinloop("run ../p.loop -m ollama:smol-tools --max-steps 4");
    let result = run.result();

    assert_eq!(result.reason, Some(Reason::GoalMet), "{result:?}");
}

#[test]
#[ignore = "needs a real Ollama"]
fn a_real_model_without_tools_makes_a_valid_choice_under_the_schema() {
    let _turn = take_turn();
    let project = served_project();

    let run = project.spinloop("run ../p.loop -m ollama:smol --max-steps 1");
    let result = run.result();

    // The schema lets it call a tool or finish. Either way, no JSON is left in its words.
    let step = result.step(1);
    let has_finished = !step.thought.is_empty() && !step.thought.starts_with('{');
    assert!(!step.tool_calls.is_empty() || has_finished, "{result:?}");
}

fn sitting<'a>(project: &'a Project, command: &str) -> Invocation<'a> {
    project.spinloop(&format!("{command} ../p.loop --session-id s --max-steps 1"))
}

#[test]
#[ignore = "needs a real Ollama"]
fn a_session_keeps_its_state_while_it_switches_through_the_compatible_endpoints() {
    let _turn = take_turn();
    let project = served_project();
    let set_tries = [set_state(json!({"tries": 7}))];
    sitting(&project, "run").replies(&set_tries).result();

    for (command, model) in [
        ("run", "ollama:smol-tools"),
        ("switch", "openai:smol-tools"),
        ("switch", "anthropic:smol-tools"),
        ("switch", "litellm:smol-tools"),
    ] {
        project.sh("rm -f greeting.txt");

        let result = sitting(&project, command).model(model).result();

        let states: Vec<Value> = project.journal_of(&result.run).fields("state_set", "state");
        assert_ne!(result.reason, Some(Reason::Error), "{model}: {result:?}");
        assert!(result.usage.output > 0, "{model}: {result:?}");
        assert_eq!(states[0]["tries"], 7, "{model}");
        // The model samples on these endpoints, so it may have set the state itself.
        if result.state["tries"] != 7 {
            sitting(&project, "switch").replies(&set_tries).result();
        }
    }
}
