//! Writes a run in the Agent Trajectory Interchange Format.
//!
//! Harbor's validator rejects any key that the format does not define, so verdicts, the status of
//! a call and the ending go under `extra.spinloop`. A cost that we only estimated is left out.

use std::io::Write;

use serde_json::{Value, json};

use crate::domain::{Context, Result, Verdict};
use crate::state::{Detail, RunState, StepSummary};
use crate::store::Reader;

pub fn export_atif(reader: &Reader, out: &mut impl Write) -> Result<()> {
    let state = reader.state();
    let steps = steps(reader)?;
    let usage = state.totals.usage;
    let cost = if state.cost_estimated {
        None
    } else {
        state.totals.known_cost()
    };
    let agent = state.spec.origin.as_deref();
    let trajectory = json!({
        "schema_version": "ATIF-v1.8",
        "session_id": state.id,
        "agent": {
            "name": agent.unwrap_or(env!("CARGO_PKG_NAME")),
            "version": env!("CARGO_PKG_VERSION"),
            "model_name": state.model.spec,
        },
        "final_metrics": {
            "total_prompt_tokens": usage.input_tokens,
            "total_cached_tokens": usage.cached_tokens,
            "total_completion_tokens": usage.output_tokens,
            "total_cost_usd": cost,
            "total_steps": steps.len(),
        },
        "extra": {"spinloop": {"ending": state.ending, "scripted": state.model.scripted}},
        "steps": steps,
    });
    writeln!(out, "{trajectory:#}").or_failed("cannot write the trace")
}

/// In this format, each thing that the model is told is a step too.
fn steps(reader: &Reader) -> Result<Vec<Value>> {
    let state = reader.state();
    let mut steps = vec![user_step(&state.spec.goal)];
    for (number, summary) in state.timeline.iter().enumerate() {
        let detail = reader.detail(number)?;
        if let Some(mut step) = agent_step(number, &detail) {
            step["metrics"] = metrics(state, summary);
            step["extra"]["spinloop"]["reverted"] = summary.reverted.into();
            steps.push(step);
        }
        steps.extend(detail.told.iter().map(|told| user_step(told)));
    }
    for (index, step) in steps.iter_mut().enumerate() {
        step["step_id"] = (index + 1).into();
    }
    Ok(steps)
}

fn user_step(message: &str) -> Value {
    json!({"source": "user", "message": message})
}

/// `None` for a step that the model never answered.
fn agent_step(number: usize, detail: &Detail) -> Option<Value> {
    let reply = detail.reply.as_ref()?;
    let mut step = json!({
        "source": "agent",
        "message": reply.text,
        "extra": {"spinloop": {"verdict": detail.verdict.as_ref().map(verdict)}},
    });
    if !reply.thinking.is_empty() {
        step["reasoning_content"] = reply.thinking.as_str().into();
    }
    if !detail.calls.is_empty() {
        add_calls(&mut step, number, detail);
    }
    Some(step)
}

fn add_calls(step: &mut Value, number: usize, detail: &Detail) {
    let mut calls = Vec::new();
    let mut results = Vec::new();
    for (index, made) in detail.calls.iter().enumerate() {
        // A provider's own ids may be missing, or repeat.
        let id = format!("call_{number}_{index}");
        let arguments = match &made.call.arguments {
            object @ Value::Object(_) => object.clone(),
            other => json!({"raw": other}),
        };
        calls.push(json!({
            "tool_call_id": id,
            "function_name": made.call.name,
            "arguments": arguments,
        }));
        if let Some(output) = &made.output {
            results.push(json!({
                "source_call_id": id,
                "content": output,
                "extra": {"spinloop": {"status": made.status}},
            }));
        }
    }
    step["tool_calls"] = calls.into();
    step["observation"] = json!({"results": results});
}

fn verdict(verdict: &Verdict) -> Value {
    json!({
        "passed": verdict.passed(),
        "failures": verdict.failures(),
        "feedback": verdict.feedback(),
    })
}

fn metrics(state: &RunState, step: &StepSummary) -> Value {
    let is_cost_known = !step.unpriced && !state.cost_estimated;
    json!({
        "prompt_tokens": step.usage.input_tokens,
        "cached_tokens": step.usage.cached_tokens,
        "completion_tokens": step.usage.output_tokens,
        "cost_usd": is_cost_known.then_some(step.cost),
    })
}
