//! Reads the messages of an OpenCode session, from its database or from `opencode export`.
//!
//! A message has parts. Those from a `step-start` to a `step-finish` are one call of the model.

use serde_json::Value;

use super::step::{Aside, ForeignResult, ForeignStep, ForeignTranscript};
use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{Call, CallStatus, Usage, Usd};

/// One message, as both the database and an export have it.
pub struct OpenCodeMessage<'a> {
    pub info: &'a Value,
    pub parts: &'a [Value],
    pub is_sub_agent_s: bool,
}

pub fn is_export(root: &Value) -> bool {
    text(&root["info"]["id"]).starts_with("ses_") && root["messages"].is_array()
}

/// An export lacks the sessions of sub-agents.
pub fn read_export(root: &Value) -> ForeignTranscript {
    let mut transcript = ForeignTranscript::default();
    for message in list(&root["messages"]) {
        let message = OpenCodeMessage {
            info: &message["info"],
            parts: list(&message["parts"]),
            is_sub_agent_s: false,
        };
        message.add_to(&mut transcript);
    }
    transcript
}

impl OpenCodeMessage<'_> {
    pub fn add_to(&self, transcript: &mut ForeignTranscript) {
        match text(&self.info["role"]) {
            "user" if self.is_sub_agent_s => {}
            "user" => transcript.person_said(typed_words(self.parts)),
            "assistant" => self.add_reply(transcript),
            _ => transcript.skipped += 1,
        }
    }

    fn add_reply(&self, transcript: &mut ForeignTranscript) {
        let is_one_step = |_: &Value, next: &Value| next["type"] != "step-start";
        for parts in self.parts.chunk_by(is_one_step) {
            let mut step = self.step(parts);
            if self.info["summary"] == true && !self.is_sub_agent_s {
                let summary = std::mem::take(&mut step.reply.text);
                step.asides.push(Aside::Summary(summary));
            }
            transcript.steps.push(step);
        }
        if let Some(error) = self.info["error"]["data"]["message"].as_str() {
            transcript.add_aside(Aside::Remark(error.to_owned()));
        }
    }

    fn step(&self, parts: &[Value]) -> ForeignStep {
        let mut step = ForeignStep {
            at: self.info["time"]["created"].as_u64().unwrap_or(0),
            model: text(&self.info["modelID"]).to_owned(),
            is_sub_agent: self.is_sub_agent_s,
            ..ForeignStep::default()
        };
        for part in parts {
            match text(&part["type"]) {
                "text" => step.reply.text += text(&part["text"]),
                "reasoning" => step.reply.thinking += text(&part["text"]),
                "tool" => {
                    let state = &part["state"];
                    let id = text(&part["callID"]);
                    let call = Call::new(id, text(&part["tool"]), state["input"].clone());
                    step.add_finished_call(call, call_result(state));
                }
                "step-finish" => {
                    step.reply.usage = Some(usage(&part["tokens"]));
                    step.cost = dollars(&part["cost"]);
                }
                _ => {}
            }
        }
        // A step that was cut short has no cost of its own, and leaves the session's known.
        step.cost = step.cost.or(Some(Usd::ZERO));
        step
    }
}

/// OpenCode adds synthetic parts, such as the content of a file that the person named.
pub fn typed_words(parts: &[Value]) -> String {
    let is_typed = |part: &&Value| part["type"] == "text" && part["synthetic"] != true;
    let typed = parts.iter().filter(is_typed);
    let lines: Vec<_> = typed.map(|part| text(&part["text"])).collect();
    lines.join("\n")
}

fn call_result(state: &Value) -> Option<ForeignResult> {
    match text(&state["status"]) {
        "completed" => {
            let exit_code = state["metadata"]["exit"].as_i64();
            Some(ForeignResult::of_command(
                exit_code,
                content(&state["output"]),
            ))
        }
        "error" => Some(ForeignResult {
            status: CallStatus::Failed,
            output: content(&state["error"]),
        }),
        _ => None,
    }
}

/// OpenCode's `input` leaves out the cache, and its `output` the reasoning.
fn usage(tokens: &Value) -> Usage {
    let cached_tokens = number(&tokens["cache"]["read"]);
    let cache_write_tokens = number(&tokens["cache"]["write"]);
    let input_tokens = number(&tokens["input"]) + cached_tokens + cache_write_tokens;
    let mut output_tokens = number(&tokens["output"]);
    // Older releases left the reasoning in, which shows in their total.
    if number(&tokens["total"]) != input_tokens + output_tokens {
        output_tokens += number(&tokens["reasoning"]);
    }
    Usage {
        input_tokens,
        cached_tokens,
        cache_write_tokens,
        output_tokens,
    }
}
