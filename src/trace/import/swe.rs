//! Reads a trajectory of SWE-agent. It has no times, no tokens for a step, and no exit codes.

use serde_json::{Value, json};

use super::converter::{Converter, TraceOrigin};
use super::edits;
use super::step::{ForeignResult, ForeignStep};
use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{Call, Reply, Usage};

pub fn read_step(step: &Value, converter: &mut Converter) {
    write_step(step, &step["observation"], converter);
}

pub fn is_recognised(root: &Value, converter: &Converter) -> bool {
    // Others have actions in a `history` too, but not as chat messages.
    let is_reply = |item: &Value| item["role"] == "assistant" && has_action(item);
    if converter.facts.origin != Some(TraceOrigin::SweAgent) {
        return !converter.has_steps() && own_history(root).into_iter().any(is_reply);
    }
    // A file that is cut off has only `environment`, which comes before the trajectory.
    root["history"].is_array()
        || root["environment"].is_string()
        || root["info"]["exit_status"].is_string()
}

pub fn finish(root: &Value, converter: &mut Converter) {
    let history = own_history(root);
    // Demonstrations have no trajectory, so their steps come from the history.
    if !converter.has_steps() {
        for (index, item) in history.iter().enumerate() {
            if has_action(item) {
                let next = history.get(index + 1);
                let observation = next.map_or(&Value::Null, |next| &next["content"]);
                write_step(item, observation, converter);
            }
        }
    }
    if let Some(task) = history.iter().find(|item| item["role"] == "user") {
        converter.facts.goal = content(&task["content"]);
    }
    let stats = &root["info"]["model_stats"];
    if stats.is_object() {
        converter.facts.total_usage = Some(Usage {
            input_tokens: number(&stats["tokens_sent"]),
            output_tokens: number(&stats["tokens_received"]),
            ..Usage::default()
        });
    }
    read_info(&root["info"], converter);
}

/// Reads the cost, the submitted diff and the exit status, which mini-swe-agent keeps alike.
pub fn read_info(info: &Value, converter: &mut Converter) {
    converter.facts.total_cost = dollars(&info["model_stats"]["instance_cost"]);
    converter.write_changes(edits::of_patch(text(&info["submission"])));
    converter.claim_ending(text(&info["exit_status"]));
}

/// The history without the worked examples that the model was shown.
fn own_history(root: &Value) -> Vec<&Value> {
    let history = list(&root["history"]).iter();
    history.filter(|item| item["is_demo"] != true).collect()
}

fn has_action(item: &Value) -> bool {
    item["action"].is_string()
}

fn write_step(item: &Value, observation: &Value, converter: &mut Converter) {
    if !has_action(item) {
        converter.facts.skipped += 1;
        return;
    }
    converter.facts.origin = Some(TraceOrigin::SweAgent);
    let mut step = ForeignStep {
        reply: Reply::saying(content(&item["thought"])),
        ..ForeignStep::default()
    };
    // An action is one command, whose first word is the tool.
    let command = text(&item["action"]).trim();
    if let Some(tool) = command.split_whitespace().next() {
        step.add_call(Call::new("", tool, json!({"command": command})));
        step.answer(None, ForeignResult::of_command(None, content(observation)));
    }
    converter.write_step(step);
}
