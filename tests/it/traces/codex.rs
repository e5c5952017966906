//! The less usual records in Codex's rollouts.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use super::{events_of, json_lines, said_by, tools_called};
use crate::support::{Project, RunResult, lacks};

fn line(second: u32, kind: &str, payload: Value) -> Value {
    let timestamp = format!("2026-01-01T00:00:{second:02}.000Z");
    json!({"timestamp": timestamp, "type": kind, "payload": payload})
}

fn item(payload: Value) -> Value {
    line(0, "response_item", payload)
}

/// A reply that took `tokens`, and so brought the running total to `total`.
fn turn(second: u32, id: &str, tokens: u64, total: u64) -> Vec<Value> {
    let reply = json!({"type": "message", "role": "assistant", "content": "Done."});
    let info = json!({
        "last_token_usage": {"input_tokens": tokens},
        "total_token_usage": {"input_tokens": total},
    });
    vec![
        line(
            second,
            "turn_context",
            json!({"turn_id": id, "model": "gpt-5"}),
        ),
        line(second, "response_item", reply),
        line(
            second,
            "event_msg",
            json!({"type": "token_count", "info": info}),
        ),
    ]
}

fn replay(header: Value, lines: &[Vec<Value>]) -> RunResult {
    let rollout = json_lines(&[line(0, "session_meta", header)]) + &json_lines(&lines.concat());
    Project::with(&[("r.jsonl", &rollout)]).replay("r.jsonl")
}

#[test]
fn a_fork_counts_only_its_own_tokens() {
    let turns = [turn(0, "", 900, 900), turn(5, "", 70, 970)];

    let fork = replay(json!({"forked_from_id": "parent"}), &turns);

    assert_eq!(fork.usage.input, 70);
    assert_eq!(fork.steps.len(), 2);
    assert!(fork.cost_estimated);
}

#[test]
fn a_session_that_is_no_fork_counts_its_first_moment_too() {
    let turns = [turn(0, "", 900, 900), turn(5, "", 70, 970)];

    assert_eq!(replay(json!({}), &turns).usage.input, 970);
}

#[test]
fn the_ids_of_turns_tell_a_slow_copy_from_a_quick_reply() {
    let id_at = |ms: u32| format!("01900000-{ms:04}-7000-8000-000000000000");
    let turns = [
        turn(0, &id_at(1), 900, 900),
        turn(3, &id_at(2), 50, 950),
        turn(3, &id_at(6), 7, 957),
    ];

    let fork = replay(json!({"id": id_at(5), "forked_from_id": "parent"}), &turns);

    assert_eq!(fork.usage.input, 7);
}

#[test]
fn searches_and_images_count_as_calls() {
    let lines = [
        item(json!({"type": "web_search_call", "action": {"query": "tabs"}})),
        item(json!({"type": "image_generation_call", "result": "AAAA"})),
        item(json!({"type": "tool_search_call", "call_id": "c", "arguments": {"query": "db"}})),
        item(json!({"type": "tool_search_output", "call_id": "c", "tools": ["sql"]})),
    ];
    let project = Project::with(&[("r.jsonl", &json_lines(&lines))]);

    let run = project.replay("r.jsonl");

    assert_eq!(
        tools_called(&run),
        ["web_search", "image_generation", "tool_search"]
    );
    assert_eq!(run.step(1).argument("query"), "tabs");
    assert_eq!(run.step(1).observations, ["", "[image]", r#"["sql"]"#]);
    lacks(&events_of(&project, "r.jsonl").notes(), "unknown");
}

#[test]
fn the_event_that_repeats_a_search_is_no_second_call() {
    let lines = vec![
        item(json!({"type": "web_search_call", "action": {"query": "tabs"}})),
        line(
            0,
            "event_msg",
            json!({"type": "web_search_end", "query": "tabs"}),
        ),
    ];

    assert_eq!(tools_called(&replay(json!({}), &[lines])), ["web_search"]);
}

#[test]
fn an_exit_code_counts_only_where_codex_reports_it() {
    let block = |report: Value| json!([{"type": "input_text", "text": report.to_string()}]);
    let outputs = [
        json!("Chunk ID: 1\nProcess exited with code 3\nOutput:\n"),
        json!("Chunk ID: 1\nProcess running\nOutput:\nProcess exited with code 3\n"),
        block(json!({"wall_time_seconds": 1, "exit_code": 3})),
        block(json!({"exit_code": 3})),
    ];
    let mut lines = Vec::new();
    for output in outputs {
        lines.push(item(
            json!({"type": "function_call", "call_id": "c", "name": "exec"}),
        ));
        lines.push(item(
            json!({"type": "function_call_output", "call_id": "c", "output": output}),
        ));
    }
    let project = Project::with(&[("r.jsonl", &json_lines(&lines))]);

    let statuses: Vec<String> = events_of(&project, "r.jsonl").fields("call_finished", "status");

    assert_eq!(statuses, ["failed", "succeeded", "failed", "succeeded"]);
}

#[test]
fn a_compaction_is_marked_as_a_summary() {
    let mut lines = turn(0, "", 1, 1);
    lines.push(line(1, "compacted", json!({"message": "So far."})));
    let project = Project::with(&[("r.jsonl", &json_lines(&lines))]);

    assert_eq!(
        said_by("engine", &events_of(&project, "r.jsonl")),
        ["So far."]
    );
}

pub fn packed(lines: &[Value]) -> Vec<u8> {
    compress_to_vec(json_lines(lines).as_bytes(), CompressionLevel::Fastest)
}

#[test]
fn a_compressed_rollout_opens_with_all_of_its_frames() {
    let project = Project::empty();
    let frames = [
        packed(&turn(0, "", 900, 900)),
        packed(&turn(5, "", 70, 970)),
    ];
    project.write("r.jsonl.zst", frames.concat());

    assert_eq!(project.replay("r.jsonl.zst").usage.input, 970);
}

#[test]
fn a_compressed_rollout_that_is_cut_off_is_refused() {
    let project = Project::empty();
    let whole = packed(&turn(0, "", 900, 900));
    project.write("r.jsonl.zst", &whole[..whole.len() / 2]);

    let replay = project.spinloop("replay r.jsonl.zst");

    replay.gets_refused(&["compressed", "cut off or damaged"]);
}
