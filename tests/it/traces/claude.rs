//! The less usual records in Claude Code's histories.

use serde_json::{Value, json};

use super::{events_of, json_lines, said_by, tools_called};
use crate::support::{Project, lacks, shows};

fn history(lines: &[Value]) -> Project {
    Project::with(&[("s.jsonl", &json_lines(lines))])
}

fn user(content: Value) -> Value {
    json!({"type": "user", "parentUuid": null, "message": {"role": "user", "content": content}})
}

/// A reply that says its `id`, and calls a tool of that name.
fn reply(id: &str) -> Value {
    let message = json!({
        "id": id,
        "model": "claude-haiku-4-5",
        "usage": {"input_tokens": 100, "output_tokens": 10},
        "content": [
            {"type": "text", "text": id},
            {"type": "tool_use", "id": id, "name": id, "input": {}},
        ],
    });
    json!({"type": "assistant", "uuid": id, "parentUuid": null, "message": message})
}

fn result(id: &str, output: &str) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": output}]))
}

fn progress(line: Value) -> Value {
    json!({"type": "progress", "data": {"type": "agent_progress", "message": line}})
}

/// The model's input costs $1 for a million tokens.
fn cost_of_caching_a_million_tokens(for_an_hour: u64) -> Option<f64> {
    let mut line = reply("a");
    line["message"]["usage"] = json!({
        "cache_creation_input_tokens": 1_000_000,
        "cache_creation": {"ephemeral_1h_input_tokens": for_an_hour},
    });
    history(&[line]).replay("s.jsonl").cost
}

#[test]
fn what_is_cached_for_an_hour_costs_twice_the_input_rate() {
    assert_eq!(cost_of_caching_a_million_tokens(1_000_000), Some(2.0));
    assert_eq!(cost_of_caching_a_million_tokens(400_000), Some(1.55));
}

#[test]
fn what_is_cached_for_minutes_costs_the_usual_rate() {
    assert_eq!(cost_of_caching_a_million_tokens(0), Some(1.25));
}

#[test]
fn a_sub_agent_in_progress_records_is_counted() {
    let project = history(&[
        reply("main"),
        progress(user(json!("Look around."))),
        progress(reply("sub")),
        progress(result("sub", "seen")),
    ]);

    let run = project.replay("s.jsonl");

    assert_eq!(tools_called(&run), ["main", "sub"]);
    assert_eq!(run.usage.input, 200);
    assert!(run.step(2).sub_agent);
    assert_eq!(run.step(2).observation(), "seen");
    assert!(said_by("person", &events_of(&project, "s.jsonl")).is_empty());
}

#[test]
fn the_progress_of_a_command_is_no_step() {
    let data = json!({"type": "bash_progress", "message": "still running"});
    let project = history(&[reply("main"), json!({"type": "progress", "data": data})]);

    assert_eq!(project.replay("s.jsonl").steps.len(), 1);
    lacks(&events_of(&project, "s.jsonl").notes(), "unknown");
}

#[test]
fn a_sub_agent_in_a_deeper_folder_is_counted_and_another_session_s_is_not() {
    let project = history(&[reply("main")]);
    project.write("s/subagents/flows/1/a.jsonl", json_lines(&[reply("deep")]));
    project.write("t/subagents/a.jsonl", json_lines(&[reply("other")]));

    assert_eq!(tools_called(&project.replay("s.jsonl")), ["main", "deep"]);
}

#[test]
fn a_sub_agent_that_is_recorded_twice_counts_once() {
    let project = history(&[reply("main"), progress(reply("sub"))]);
    project.write("s/subagents/a.jsonl", json_lines(&[reply("sub")]));

    let run = project.replay("s.jsonl");

    assert_eq!(tools_called(&run), ["main", "sub"]);
    assert_eq!(run.usage.input, 200);
    assert_eq!(run.step(2).thought, "sub");
}

fn said_when_queued(mode: &str) -> Vec<String> {
    let queued = json!({"type": "queued_command", "commandMode": mode, "prompt": "Use tabs."});
    let project = history(&[
        reply("a"),
        json!({"type": "attachment", "attachment": queued}),
    ]);
    said_by("person", &events_of(&project, "s.jsonl"))
}

#[test]
fn a_message_typed_during_a_turn_is_shown() {
    assert_eq!(said_when_queued("prompt"), ["Use tabs."]);
}

#[test]
fn a_task_s_notice_in_the_same_queue_is_not_the_person_s() {
    assert!(said_when_queued("task-notification").is_empty());
}

#[test]
fn a_compaction_summary_is_marked_and_the_next_message_is_the_person_s() {
    let mut summary = user(json!("We fixed the parser."));
    summary["isCompactSummary"] = true.into();
    let project = history(&[reply("a"), summary, user(json!("Go on.")), reply("b")]);

    let events = events_of(&project, "s.jsonl");

    shows(events.notes(), "a summary took the place");
    assert_eq!(said_by("engine", &events), ["We fixed the parser."]);
    assert_eq!(said_by("person", &events), ["Go on."]);
}

fn observed(escapes: &str) -> String {
    let lines = json_lines(&[reply("a"), result("a", "before HERE after")]);
    let project = Project::with(&[("s.jsonl", &lines.replace("HERE", escapes))]);
    project.replay("s.jsonl").step(1).observation().to_owned()
}

#[test]
fn half_an_emoji_leaves_the_rest_of_a_result() {
    assert_eq!(observed(r"\ud83d"), "before \u{fffd} after");
}

#[test]
fn a_whole_emoji_is_kept() {
    assert_eq!(observed(r"\ud83d\ude00"), "before 😀 after");
}
