//! The liberties that servers take with Chat Completions, and what they want back.

use serde_json::{Value, json};

use crate::support::server::{Server, chat, sse, status};
use crate::support::{Project, RunResult, TODO, read, say, todo};

const ARGUMENTS: &str = r#"{"path": "todo.txt"}"#;

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn piece(mut call: Value) -> Value {
    call["index"] = 0.into();
    delta(json!({"tool_calls": [call]}))
}

/// The run in which the first reply has these events and a finish reason but no `[DONE]`, and the
/// messages of its second request.
fn after(events: &[Value]) -> (RunResult, Value) {
    let finish = json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]});
    let server = Server::answering([sse(&[events, &[finish]].concat()), chat(&say("Done."))]);
    let project = Project::todo("a\n").served_by(&server);
    let result = project.run_model("litellm:m").result();
    (result, server.asked()[1].body["messages"].clone())
}

#[test]
fn a_tool_s_name_may_come_in_the_second_piece() {
    let (result, _) = after(&[
        piece(json!({"id": "c1", "function": {"arguments": ""}})),
        piece(json!({"function": {"name": "read_file", "arguments": ARGUMENTS}})),
    ]);

    assert_eq!(result.step(1).observation().trim(), "a");
}

#[test]
fn an_odd_id_and_a_signature_go_back_unchanged() {
    let signature = json!({"google": {"thought_signature": "s"}});
    let function = json!({"name": "read_file", "arguments": ARGUMENTS});
    let call =
        json!({"id": "functions.read_file:0", "function": function, "extra_content": signature});

    let (_, messages) = after(&[delta(json!({"reasoning_content": "Hm."})), piece(call)]);

    let sent_back = &messages[2]["tool_calls"][0];
    assert_eq!(sent_back["id"], "functions.read_file:0");
    assert_eq!(sent_back["extra_content"], signature);
    assert_eq!(messages[2]["reasoning_content"], "Hm.");
    assert_eq!(messages[3]["tool_call_id"], "functions.read_file:0");
}

#[test]
fn content_may_be_a_list_of_thoughts_and_words() {
    let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]});
    let parts = json!([thinking, {"type": "text", "text": "Looking."}]);
    let call = json!({"id": "c1", "function": {"name": "read_file", "arguments": ARGUMENTS}});

    let (result, _) = after(&[delta(json!({"content": parts})), piece(call)]);

    assert_eq!(result.step(1).thought, "Hm.\n\nLooking.");
}

#[test]
fn only_mistral_gets_the_verdict_inside_the_tool_s_result() {
    for (model, last_role) in [("litellm:devstral", "tool"), ("litellm:m", "user")] {
        let server = Server::answering([chat(&todo("")), chat(&say("Done."))]);
        let project = Project::todo("a\n").served_by(&server);

        project.run_model(model).gate(TODO).succeeds();

        let request = &server.asked()[1].body;
        let last = request["messages"].as_array().unwrap().last().unwrap();
        assert_eq!(last["role"], last_role);
        assert!(last["content"].as_str().unwrap().contains("green"));
    }
}

#[test]
fn an_overflow_in_llama_cpp_s_words_is_masked_and_the_run_goes_on() {
    let error = json!({"error": {"message": "the request exceeds the available context size"}});
    let mut responses = ["a", "b", "c"].map(|path| chat(&read(path))).to_vec();
    responses.extend([status(400, "", &error.to_string()), chat(&say("Done."))]);
    let server = Server::answering(responses);
    let long = "Some words.\n".repeat(500);
    let project = Project::with(&[("a", &long), ("b", &long), ("c", &long)]).served_by(&server);

    let result = project.run_model("litellm:m").result();

    assert_eq!(result.summary, "Done.");
    assert!(server.asked()[4].text.len() < server.asked()[3].text.len());
}
