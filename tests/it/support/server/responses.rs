//! Whole HTTP responses, in the wire formats of the providers.

use serde_json::{Value, json};

use crate::support::Reply;

/// Each of the `headers` ends in `\r\n`.
pub fn status(code: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {code} X\r\nconnection: close\r\n{headers}\r\n{body}")
}

pub fn ok(body: &str) -> String {
    status(200, "", body)
}

/// Server-sent events. A string is sent without its quotes, as `[DONE]` has to be.
pub fn sse(events: &[Value]) -> String {
    let mut body = String::new();
    for event in events {
        let data = match event {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        body += &format!("data: {data}\n\n");
    }
    ok(&body)
}

/// A reply as Ollama streams it, with 400 tokens in and 20 out.
pub fn ollama(reply: &Reply) -> String {
    let calls: Vec<_> = calls_of(reply)
        .map(|call| json!({"function": call}))
        .collect();
    let message = json!({"message": {"content": reply["thought"], "tool_calls": calls}});
    let end = json!({
        "done": true,
        "done_reason": "stop",
        "prompt_eval_count": 400,
        "eval_count": 20,
    });
    ok(&format!("{message}\n{end}\n"))
}

/// A reply as Chat Completions streams it, with 1,000 tokens in and 100 out.
pub fn chat(reply: &Reply) -> String {
    let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100});
    sse(&chat_chunks(reply, usage))
}

/// The three events of such a stream: the reply itself, its usage, and the end.
pub fn chat_chunks(reply: &Reply, usage: Value) -> [Value; 3] {
    let mut calls = Vec::new();
    for call in calls_of(reply) {
        let function = json!({"name": call["name"], "arguments": call["arguments"].to_string()});
        calls.push(json!({"index": 0, "id": "c1", "function": function}));
    }
    [
        json!({"choices": [{"delta": {"content": reply["thought"], "tool_calls": calls}}]}),
        json!({"choices": [], "usage": usage}),
        json!("[DONE]"),
    ]
}

fn calls_of(reply: &Reply) -> impl Iterator<Item = &Value> {
    reply["tool_calls"].as_array().into_iter().flatten()
}
