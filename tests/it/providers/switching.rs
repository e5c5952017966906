//! One conversation moves through every provider, and each gets it in its own wire format.

use std::sync::LazyLock;

use serde_json::json;

use crate::support::server::{Request, Server, chat, ollama, sse, status};
use crate::support::{Project, RunResult, TODO, read, shows, todo};

const SIGNATURE: &str = "SIGNED";

/// The models that take one step each, after two steps on Anthropic.
const LATER_MODELS: [&str; 5] = [
    "gemini:gemini-3.8-flash",
    "openai:gpt-5.6",
    "openrouter:a/b",
    "openai:local",
    "ollama:m",
];

struct Journey {
    result: RunResult,
    requests: Vec<Request>,
}

/// It takes six processes, so the tests share one.
static JOURNEY: LazyLock<Journey> = LazyLock::new(|| {
    let server = Server::answering([
        anthropic_reply(),
        anthropic_reply(),
        gemini_reply(),
        responses_reply(),
        chat(&read("x")),
        // `openai:local` is a compatible server that lacks the Responses API.
        status(404, "", ""),
        chat(&read("y")),
        ollama(&todo("")),
    ]);
    let project = Project::todo("a\n").served_by(&server);
    let run = project.run_model("anthropic:claude-sonnet-5").gate(TODO);
    let mut result = run.flags("--max-steps 2").result();
    for model in LATER_MODELS {
        let resume = format!("resume last --max-steps {}", result.steps.len() + 1);
        result = project.spinloop(&resume).model(model).result();
    }
    Journey {
        result,
        requests: server.asked(),
    }
});

fn anthropic_reply() -> String {
    let thinking = json!({"type": "thinking", "thinking": "", "signature": SIGNATURE});
    let input = json!({"path": "todo.txt"});
    let call = json!({"type": "tool_use", "id": "t1", "name": "read_file", "input": input});
    sse(&[
        json!({"type": "content_block_start", "index": 0, "content_block": thinking}),
        json!({"type": "content_block_start", "index": 1, "content_block": call}),
        json!({"type": "message_stop"}),
    ])
}

fn gemini_reply() -> String {
    let call = json!({"functionCall": {"name": "list_dir", "args": {}}});
    sse(&[json!({"candidates": [{"content": {"parts": [call]}, "finishReason": "STOP"}]})])
}

fn responses_reply() -> String {
    let call = json!({
        "type": "function_call",
        "call_id": "r1",
        "name": "search",
        "arguments": r#"{"pattern": "a"}"#,
    });
    sse(&[
        json!({"type": "response.output_item.done", "item": call}),
        json!({"type": "response.completed", "response": {}}),
    ])
}

#[test]
fn each_provider_is_asked_at_its_own_path_and_the_goal_is_reached() {
    let paths: Vec<_> = JOURNEY.requests.iter().map(|got| &got.path).collect();

    let expected = [
        "/v1/messages",
        "/v1/messages",
        "/v1beta/models/gemini-3.8-flash:streamGenerateContent?alt=sse",
        "/responses",
        "/chat/completions",
        "/responses",
        "/chat/completions",
        "/api/chat",
    ];
    assert_eq!(paths, expected);
    assert!(JOURNEY.result.done);
}

#[test]
fn signed_reasoning_goes_back_only_to_the_provider_that_signed_it() {
    for (index, request) in JOURNEY.requests.iter().enumerate() {
        let is_anthropic_s_second = index == 1;

        assert_eq!(request.text.contains(SIGNATURE), is_anthropic_s_second);
    }
}

#[test]
fn anthropic_gets_its_version_header() {
    let request = &JOURNEY.requests[0];

    shows(&request.headers, "anthropic-version: 2026-10-21");
}

#[test]
fn gemini_gets_its_key_header_and_another_model_s_calls_in_its_own_form() {
    let request = &JOURNEY.requests[2];

    let call = &request.body["contents"][1]["parts"][0];
    let observation = &request.body["contents"][2]["parts"][0];
    shows(&request.headers, "x-goog-api-key");
    assert!(call["thoughtSignature"].is_string());
    assert_eq!(observation["functionResponse"]["response"]["output"], "a\n");
}

#[test]
fn openai_gets_the_whole_conversation_and_is_told_not_to_store_it() {
    let body = &JOURNEY.requests[3].body;

    assert_eq!(body["store"], false);
    assert_eq!(body["input"][2]["type"], "function_call_output");
}
