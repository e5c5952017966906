//! Reads a Copilot CLI session, which is a list of events.
//!
//! A reply's tokens are in an event of their own. Older releases lack that, and state totals only
//! when they shut down.

use std::collections::HashMap;

use serde_json::Value;

use super::session::SessionReader;
use super::step::{Aside, ForeignResult, ForeignStep, ForeignTranscript, timestamp};
use crate::domain::json::{content, list, number, text};
use crate::domain::{Call, CallStatus, Usage};

/// The families of events whose other members are bookkeeping.
const UNSHOWN: &[&str] = &[
    "abort",
    "assistant",
    "hook",
    "permission",
    "session",
    "skill",
    "subagent",
    "system",
    "tool",
];

#[derive(Default)]
pub struct CopilotSession {
    transcript: ForeignTranscript,
    step_of_request: HashMap<String, usize>,
    step_of_call: HashMap<String, usize>,
    model: String,
    /// What all shutdowns so far have stated.
    stated: StatedTotals,
    /// How many steps there were at the latest shutdown.
    steps_stated: usize,
}

#[derive(Default)]
struct StatedTotals {
    requests: u64,
    usage: Usage,
}

pub fn is_own_line(line: &Value) -> bool {
    line["type"] == "session.start" && line["data"]["sessionId"].is_string()
}

impl SessionReader for CopilotSession {
    fn read_line(&mut self, event: &Value) {
        let data = &event["data"];
        let kind = text(&event["type"]);
        let family = kind.split('.').next().unwrap_or_default();
        match kind {
            "session.start" | "session.resume" => {
                self.transcript.began_in(&data["context"]["cwd"]);
                self.choose_model(&data["selectedModel"]);
            }
            "session.model_change" if !is_sub_agent_s(event) => {
                self.choose_model(&data["newModel"]);
            }
            "user.message" => self.read_user(event),
            "assistant.message" => self.read_reply(event),
            "session.usage_record" => {
                let index = self.step_for_request(event, &data["usage"]);
                self.transcript.steps[index].reply.usage = Some(usage(&data["usage"]));
            }
            "tool.execution_complete" => {
                let id = text(&data["toolCallId"]);
                if let Some(index) = self.step_of_call.get(id) {
                    self.transcript.steps[*index].answer(Some(id), call_result(data));
                }
            }
            "session.compaction_complete" if data["success"] == true && !is_sub_agent_s(event) => {
                let summary = text(&data["summaryContent"]).to_owned();
                self.transcript.add_aside(Aside::Summary(summary));
            }
            "session.error" => {
                let error = text(&data["message"]).to_owned();
                self.transcript.add_aside(Aside::Remark(error));
            }
            "session.shutdown" => self.read_shutdown(&data["modelMetrics"]),
            _ if UNSHOWN.contains(&family) => {}
            _ => self.transcript.skipped += 1,
        }
    }

    fn transcript(&mut self) -> &mut ForeignTranscript {
        &mut self.transcript
    }
}

impl CopilotSession {
    fn choose_model(&mut self, model: &Value) {
        if let Some(model) = model.as_str() {
            self.model = model.to_owned();
        }
    }

    /// A message that a skill or another agent sent names its source.
    fn read_user(&mut self, event: &Value) {
        let data = &event["data"];
        if !is_sub_agent_s(event) && matches!(text(&data["source"]), "" | "user") {
            self.transcript.person_said(content(&data["content"]));
        }
    }

    fn read_reply(&mut self, event: &Value) {
        let data = &event["data"];
        let index = self.step_for_request(event, data);
        let step = &mut self.transcript.steps[index];
        step.reply.text += text(&data["content"]);
        step.reply.thinking += text(&data["reasoningText"]);
        for request in list(&data["toolRequests"]) {
            let id = text(&request["toolCallId"]);
            step.add_call(Call::new(
                id,
                text(&request["name"]),
                request["arguments"].clone(),
            ));
            self.step_of_call.insert(id.to_owned(), index);
        }
    }

    /// The index of the step for a reply or its tokens, which the first of the two begins.
    fn step_for_request(&mut self, event: &Value, request: &Value) -> usize {
        let index = self.transcript.steps.len();
        if let Some(id) = request["apiCallId"].as_str() {
            if let Some(begun) = self.step_of_request.get(id) {
                return *begun;
            }
            self.step_of_request.insert(id.to_owned(), index);
        }
        self.transcript.steps.push(ForeignStep {
            at: timestamp(&event["timestamp"]),
            model: request["model"].as_str().unwrap_or(&self.model).to_owned(),
            is_sub_agent: is_sub_agent_s(event),
            ..ForeignStep::default()
        });
        index
    }

    fn read_shutdown(&mut self, by_model: &Value) {
        let mut stated = StatedTotals::default();
        for (_model, metrics) in by_model.as_object().into_iter().flatten() {
            stated.requests += number(&metrics["requests"]["count"]);
            stated.usage += usage(&metrics["usage"]);
        }
        // After a resume, some releases count on, and others count from zero again.
        let steps = &self.transcript.steps;
        let new_steps = (steps.len() - self.steps_stated) as u64;
        if stated.requests < self.stated.requests + new_steps {
            stated.requests += self.stated.requests;
            stated.usage += self.stated.usage;
        }
        if stated.requests > 0 && steps.iter().any(|step| step.reply.usage.is_none()) {
            self.transcript.total_usage = Some(stated.usage);
        }
        self.stated = stated;
        self.steps_stated = steps.len();
    }
}

fn is_sub_agent_s(event: &Value) -> bool {
    event["agentId"].is_string() || event["data"]["parentToolCallId"].is_string()
}

/// `success` says only that the tool ran, whatever a command's exit code.
fn call_result(data: &Value) -> ForeignResult {
    if data["success"] == false {
        let status = match text(&data["error"]["code"]) {
            "denied" | "rejected" => CallStatus::Refused,
            _ => CallStatus::Failed,
        };
        let output = content(&data["error"]["message"]);
        return ForeignResult { status, output };
    }
    let output = content(&data["result"]["content"]);
    let exit_code = data["shellExecution"]["exitCode"].as_i64();
    ForeignResult::of_command(exit_code.or(exit_code_in(&output)), output)
}

/// Older releases have it only in the output's last line, as `<exited with exit code 3>`.
fn exit_code_in(output: &str) -> Option<i64> {
    let last_line = output.lines().next_back()?;
    let inside = last_line.strip_prefix('<')?.strip_suffix('>')?;
    let (_, code) = inside.split_once(" with exit code ")?;
    code.parse().ok()
}

fn usage(tokens: &Value) -> Usage {
    Usage {
        input_tokens: number(&tokens["inputTokens"]),
        cached_tokens: number(&tokens["cacheReadTokens"]),
        cache_write_tokens: number(&tokens["cacheWriteTokens"]),
        output_tokens: number(&tokens["outputTokens"]),
    }
}
