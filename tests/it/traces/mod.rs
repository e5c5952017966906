//! Traces out and in.

mod claude;
mod codex;
mod explain;
mod foreign;
mod listed;
mod own;
mod recorded;
mod refused;
mod samples;

use serde_json::Value;

use crate::support::{Journal, Project, RunResult};

fn json_lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// The events that a file becomes.
fn events_of(project: &Project, file: &str) -> Journal {
    let trace: Value = project.spinloop("export").arg(file).succeeds().json();
    let mut lines = vec![serde_json::json!({"format": "spinloop-journal", "version": 1})];
    lines.extend_from_slice(trace["events"].as_array().unwrap());
    Journal::parse(&json_lines(&lines))
}

/// What was said to the model after the goal by `speaker`, who is `person` or `engine`.
fn said_by(speaker: &str, events: &Journal) -> Vec<String> {
    let speakers: Vec<String> = events.fields("told", "source");
    let messages = speakers.iter().zip(events.fields("told", "text"));
    let by_speaker = messages.filter(|(source, _)| *source == speaker);
    by_speaker.map(|(_, text)| text).collect()
}

fn tools_called(result: &RunResult) -> Vec<&str> {
    let calls = result.steps.iter().flat_map(|step| &step.tool_calls);
    calls.map(|call| call.name.as_str()).collect()
}
