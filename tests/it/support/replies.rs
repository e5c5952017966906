//! What a scripted model says.

use serde_json::{Value, json};

/// An entry of a script file: a `thought`, and perhaps `tool_calls`.
pub type Reply = Value;

/// Words without a call, which is how a model stops.
pub fn say(thought: &str) -> Reply {
    json!({"thought": thought})
}

pub fn call(name: &str, arguments: Value) -> Reply {
    json!({
        "thought": format!("Next, {name}."),
        "tool_calls": [{"name": name, "arguments": arguments}],
    })
}

/// One reply that makes the calls of all of these.
pub fn together(replies: &[Reply]) -> Reply {
    let calls: Vec<_> = replies
        .iter()
        .map(|reply| &reply["tool_calls"][0])
        .collect();
    json!({"tool_calls": calls})
}

pub fn read(path: &str) -> Reply {
    call("read_file", json!({"path": path}))
}

pub fn write(path: &str, content: &str) -> Reply {
    call("write_file", json!({"path": path, "content": content}))
}

/// Leaves these lines for the [`TODO`](super::TODO) gate to count. No lines turn it green.
pub fn todo(lines: &str) -> Reply {
    write("todo.txt", lines)
}

pub fn shell(command: &str) -> Reply {
    call("shell", json!({"command": command}))
}

pub fn ask_human(question: &str) -> Reply {
    call("ask_human", json!({"question": question}))
}

pub fn set_state(fields: Value) -> Reply {
    call("set_state", fields)
}

/// A line of Claude Code's history: one block of the reply `id`, whose tokens cost one dollar.
pub fn claude_history_line(id: &str, block: Value) -> String {
    let message = json!({
        "id": id,
        "model": "claude-haiku-4-5",
        "usage": {"input_tokens": 1_000_000, "output_tokens": 0},
        "content": [block],
    });
    let line = json!({"type": "assistant", "parentUuid": null, "message": message});
    format!("{line}\n")
}
