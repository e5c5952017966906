//! Reads the Agent Trajectory Interchange Format. Our own exports say more, under `extra.spinloop`.

use serde::Deserialize;
use serde_json::Value;

use super::converter::{Converter, TraceOrigin};
use super::result;
use super::step::{ForeignResult, ForeignStep, timestamp};
use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{Call, CallStatus, Reply, Usage, Usd};
use crate::store::first_release_status;

pub fn read_step(step: &Value, converter: &mut Converter) {
    converter.facts.origin = Some(TraceOrigin::Atif);
    match text(&step["source"]) {
        "agent" => converter.write_step(agent_step(step)),
        "user" => converter.person_said(content(&step["message"])),
        "system" => {}
        _ => converter.facts.skipped += 1,
    }
}

pub fn is_recognised(root: &Value, converter: &Converter) -> bool {
    let has_steps = converter.facts.origin == Some(TraceOrigin::Atif);
    (has_steps && root["agent"].is_object()) || text(&root["schema_version"]).starts_with("ATIF")
}

pub fn finish(root: &Value, converter: &mut Converter) {
    converter.facts.origin = Some(TraceOrigin::Atif);
    // Whoever wrote the file, an end that it calls done is only its claim.
    converter.claim_ending(text(&root["extra"]["spinloop"]["ending"]["reason"]));
    write_sub_agents(root, converter);
    if let Some(model) = root["agent"]["model_name"].as_str() {
        converter.facts.model = model.to_owned();
    }
    let totals = &root["final_metrics"];
    converter.facts.total_usage = usage(totals, "total_");
    converter.facts.total_cost = dollars(&totals["total_cost_usd"]);
}

fn write_sub_agents(trajectory: &Value, converter: &mut Converter) {
    for inner in list(&trajectory["subagent_trajectories"]) {
        for step in list(&inner["steps"]) {
            if step["source"] == "agent" {
                converter.write_step(ForeignStep {
                    is_sub_agent: true,
                    ..agent_step(step)
                });
            }
        }
        write_sub_agents(inner, converter);
    }
}

fn agent_step(step: &Value) -> ForeignStep {
    let mut converted = ForeignStep {
        at: timestamp(&step["timestamp"]),
        reply: Reply {
            thinking: content(&step["reasoning_content"]),
            ..Reply::saying(content(&step["message"]))
        },
        model: text(&step["model_name"]).to_owned(),
        verdict: result::verdict(&step["extra"]["spinloop"]["verdict"]),
        ..ForeignStep::default()
    };
    if step["is_copied_context"] == true {
        // It was paid for where it first appeared.
        converted.cost = Some(Usd::ZERO);
    } else {
        converted.cost = dollars(&step["metrics"]["cost_usd"]);
        converted.reply.usage = usage(&step["metrics"], "");
    }
    for call in list(&step["tool_calls"]) {
        let id = text(&call["tool_call_id"]);
        let name = text(&call["function_name"]);
        converted.add_call(Call::new(id, name, call["arguments"].clone()));
    }
    for result in list(&step["observation"]["results"]) {
        let output = content(&result["content"]);
        let status = status(step, result, &output);
        match converted.place_for_result(result["source_call_id"].as_str()) {
            Some(place) => *place = Some(ForeignResult { status, output }),
            // The format lets an agent observe something without having called for it.
            None => converted.reply.text += &format!("\n\n[observed] {output}"),
        }
    }
    converted
}

/// The format itself has no field for how a call went.
fn status(step: &Value, result: &Value, output: &str) -> CallStatus {
    let is_our_export = step["extra"]["spinloop"].is_object();
    match CallStatus::deserialize(&result["extra"]["spinloop"]["status"]) {
        Ok(status) => status,
        // The first release exported no status.
        Err(_) if is_our_export => first_release_status(output.as_bytes()),
        Err(_) => CallStatus::Succeeded,
    }
}

/// A step's metrics and the totals have the same names, but for a `prefix`.
fn usage(metrics: &Value, prefix: &str) -> Option<Usage> {
    let tokens = |kind: &str| &metrics[format!("{prefix}{kind}_tokens")];
    if !tokens("prompt").is_number() && !tokens("completion").is_number() {
        return None;
    }
    Some(Usage {
        input_tokens: number(tokens("prompt")),
        cached_tokens: number(tokens("cached")),
        output_tokens: number(tokens("completion")),
        cache_write_tokens: 0,
    })
}
