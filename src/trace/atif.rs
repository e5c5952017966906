//! The Agent Trajectory Interchange Format, in and out.

use std::io::Write;

use serde_json::{Value, json};

use super::result;
use super::writer::{Step, Writer, time};
use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{Call, Context, Reply, Result, Usage};
use crate::state::Detail;
use crate::store::Reader;

const ATIF: &str = "ATIF";

fn usage(metrics: &Value, prefix: &str) -> Option<Usage> {
    let field = |name: &str| &metrics[format!("{prefix}{name}_tokens")];
    (field("prompt").is_number() || field("completion").is_number()).then(|| Usage {
        input_tokens: number(field("prompt")),
        cached_tokens: number(field("cached")),
        output_tokens: number(field("completion")),
        cache_write_tokens: 0,
    })
}

pub fn step(step: &Value, writer: &mut Writer) {
    writer.origin = ATIF;
    match text(&step["source"]) {
        "agent" => writer.step(agent_step(step, false)),
        "user" => writer.user(content(&step["message"])),
        "system" => {}
        _ => writer.skipped += 1,
    }
}

fn agent_step(step: &Value, sub_agent: bool) -> Step {
    // Copied context was paid for where it first appeared.
    let metrics = if step["is_copied_context"] == true {
        &json!({"cost_usd": 0})
    } else {
        &step["metrics"]
    };
    let reply = Reply {
        thinking: content(&step["reasoning_content"]),
        usage: usage(metrics, ""),
        ..Reply::saying(content(&step["message"]))
    };
    let (at, cost, model) = (
        time(&step["timestamp"]),
        dollars(&metrics["cost_usd"]),
        text(&step["model_name"]).to_owned(),
    );
    let verdict = result::verdict(&step["extra"]["spinloop"]["verdict"]);
    let mut converted = Step {
        at,
        reply,
        cost,
        model,
        sub_agent,
        verdict,
        ..Step::default()
    };
    for call in list(&step["tool_calls"]) {
        converted.call(Call::new(
            text(&call["tool_call_id"]),
            text(&call["function_name"]),
            call["arguments"].clone(),
        ));
    }
    for result in list(&step["observation"]["results"]) {
        if !converted.answer(
            result["source_call_id"].as_str(),
            content(&result["content"]),
        ) {
            converted
                .reply
                .text
                .push_str(&format!("\n\n[observed] {}", content(&result["content"])));
        }
    }
    converted
}

fn sub_agents(trajectory: &Value, writer: &mut Writer) {
    for inner in list(&trajectory["subagent_trajectories"]) {
        list(&inner["steps"])
            .iter()
            .filter(|step| step["source"] == "agent")
            .for_each(|step| writer.step(agent_step(step, true)));
        sub_agents(inner, writer);
    }
}

pub fn finish(root: &Value, writer: &mut Writer) -> bool {
    if writer.origin == ATIF || text(&root["schema_version"]).starts_with(ATIF) {
        writer.origin = ATIF;
        // Whoever wrote the file, an end that it calls done is only its claim.
        writer.claim(text(&root["extra"]["spinloop"]["ending"]["reason"]));
        sub_agents(root, writer);
        if let Some(model) = root["agent"]["model_name"].as_str() {
            writer.model = model.to_owned();
        }
        writer.total = (
            usage(&root["final_metrics"], "total_"),
            dollars(&root["final_metrics"]["total_cost_usd"]),
        );
    }
    writer.origin == ATIF
}

/// The format has no place for verdicts, so they go under `extra`.
pub fn export(reader: &Reader, out: &mut impl Write) -> Result<()> {
    let state = &reader.state;
    let mut steps = vec![json!({"source": "user", "message": state.spec.goal})];
    for (index, row) in state.timeline.iter().enumerate() {
        let detail = reader.detail(index)?;
        if let Some(mut step) = exported(index, &detail) {
            let Usage {
                input_tokens,
                cached_tokens,
                output_tokens,
                ..
            } = row.usage;
            let cost = (!row.unpriced && !state.cost_estimated).then_some(row.cost);
            step["metrics"] = json!({"prompt_tokens": input_tokens, "cached_tokens": cached_tokens, "completion_tokens": output_tokens, "cost_usd": cost});
            step["extra"]["spinloop"]["reverted"] = row.reverted.into();
            steps.push(step);
        }
        steps.extend(
            detail
                .told
                .iter()
                .map(|told| json!({"source": "user", "message": told})),
        );
    }
    steps
        .iter_mut()
        .enumerate()
        .for_each(|(at, step)| step["step_id"] = (at + 1).into());
    let (usage, name) = (
        state.totals.usage,
        state
            .spec
            .origin
            .as_deref()
            .unwrap_or(env!("CARGO_PKG_NAME")),
    );
    let trajectory = json!({
        "schema_version": "ATIF-v1.8",
        "session_id": state.id,
        "agent": {"name": name, "version": env!("CARGO_PKG_VERSION"), "model_name": state.model.spec},
        "final_metrics": {
            "total_prompt_tokens": usage.input_tokens,
            "total_cached_tokens": usage.cached_tokens,
            "total_completion_tokens": usage.output_tokens,
            "total_cost_usd": state.totals.known_cost().filter(|_| !state.cost_estimated),
            "total_steps": steps.len(),
        },
        "extra": {"spinloop": {"ending": state.ending, "scripted": state.model.scripted}},
        "steps": steps,
    });
    writeln!(out, "{trajectory:#}").or_failed("cannot write the trace")
}

fn exported(index: usize, detail: &Detail) -> Option<Value> {
    let reply = detail.reply.as_ref()?;
    let verdict = detail.verdict.as_ref().map(
        |it| json!({"passed": it.passed(), "failures": it.failures(), "feedback": it.feedback()}),
    );
    let mut step = json!({"source": "agent", "message": reply.text, "extra": {"spinloop": {"verdict": verdict}}});
    if !reply.thinking.is_empty() {
        step["reasoning_content"] = reply.thinking.as_str().into();
    }
    let (mut calls, mut results) = (Vec::new(), Vec::new());
    for (at, made) in detail.calls.iter().enumerate() {
        let (id, given) = (format!("call_{index}_{at}"), &made.call.arguments);
        let arguments = if given.is_object() {
            given.clone()
        } else {
            json!({"raw": given})
        };
        calls.push(
            json!({"tool_call_id": id, "function_name": made.call.name, "arguments": arguments}),
        );
        results.extend(
            made.output
                .as_ref()
                .map(|output| json!({"source_call_id": id, "content": output})),
        );
    }
    if !calls.is_empty() {
        (step["tool_calls"], step["observation"]) = (calls.into(), json!({"results": results}));
    }
    Some(step)
}
