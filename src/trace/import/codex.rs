//! Reads a Codex rollout.
//!
//! It lists items and does not say which model call made them. A call is over when a result, the
//! person's words or a new token count follows it.

use serde_json::Value;

use super::codex_fork::ForkCopy;
use super::session::SessionReader;
use super::step::{Aside, ForeignResult, ForeignStep, ForeignTranscript, timestamp};
use crate::domain::json::{content, number, text};
use crate::domain::{CallStatus, Usage};
use crate::model::call_in_item;
use crate::model::overheard::ToolOutput;

/// Bookkeeping, and events that repeat what the response items say.
const UNSHOWN: [&str; 5] = [
    "event_msg",
    "additional_tools",
    "world_state",
    "token_usage_record",
    "ghost_snapshot",
];

/// A result follows its call closely. Without a bound, each stray one would search the whole run.
const MAX_STEPS_TO_A_RESULT: usize = 8;

#[derive(Default)]
pub struct CodexRollout {
    transcript: ForeignTranscript,
    /// The model's next output begins a new step.
    is_step_over: bool,
    model: String,
    /// The running total of the last token count.
    total_tokens: Value,
    /// The latest step has had its token count.
    is_step_counted: bool,
    has_begun: bool,
    /// There while the lines are those that a fork copied from its parent.
    copy: Option<ForkCopy>,
}

pub fn is_own_line(line: &Value) -> bool {
    let kind = text(&line["type"]);
    if line["payload"].is_object() {
        return matches!(kind, "session_meta" | "response_item");
    }
    // The earliest files hold bare items, as any program on OpenAI's Responses API might keep.
    let is_header = line["id"].is_string()
        && line["timestamp"].is_string()
        && line.get("instructions").is_some();
    is_header
        || line["record_type"] == "state"
        || (kind == "function_call" && line["name"] == "shell")
}

impl SessionReader for CodexRollout {
    fn read_line(&mut self, line: &Value) {
        let item = line.get("payload").unwrap_or(line);
        let line_type = text(&line["type"]);
        let item_type = text(&item["type"]);
        let at = timestamp(&line["timestamp"]);
        if self
            .copy
            .as_mut()
            .is_some_and(|copy| copy.ends_at(item, at))
        {
            self.end_copy();
        }

        match line_type {
            "session_meta" => self.read_header(item, at),
            "turn_context" => self.model = text(&item["model"]).to_owned(),
            "compacted" => {
                let summary = text(&item["message"]).to_owned();
                self.transcript.add_aside(Aside::Summary(summary));
            }
            _ if item_type == "token_count" => self.read_token_count(&item["info"], at),
            _ if UNSHOWN.contains(&line_type) || UNSHOWN.contains(&item_type) => {}
            _ => self.read_item(item, at),
        }
    }

    fn transcript(&mut self) -> &mut ForeignTranscript {
        &mut self.transcript
    }
}

impl CodexRollout {
    /// Only the first header is the file's own. A fork copies its parent's too.
    fn read_header(&mut self, header: &Value, at: u64) {
        if !self.has_begun {
            self.has_begun = true;
            self.transcript.began_in(&header["cwd"]);
            self.copy = ForkCopy::after(header, at);
        }
    }

    fn end_copy(&mut self) {
        self.copy = None;
        if !self.transcript.steps.is_empty() {
            let remark = "forked here; the steps so far are the parent's, and so are their tokens";
            self.transcript.add_aside(Aside::Remark(remark.to_owned()));
        }
    }

    fn read_item(&mut self, item: &Value, at: u64) {
        match text(&item["type"]) {
            "message" => match text(&item["role"]) {
                "assistant" => self.open_step(at).reply.text += &content(&item["content"]),
                "user" => self.read_user(content(&item["content"])),
                _ => {}
            },
            "reasoning" => self.open_step(at).reply.thinking += &content(&item["summary"]),
            "function_call" | "custom_tool_call" | "local_shell_call" | "tool_search_call" => {
                self.open_step(at).add_call(call_in_item(item));
            }
            "web_search_call" | "image_generation_call" => self.read_hosted_call(item, at),
            "function_call_output" | "custom_tool_call_output" => {
                self.read_result(item, call_result(&item["output"]));
            }
            "tool_search_output" => {
                let found = ForeignResult::of_command(None, item["tools"].to_string());
                self.read_result(item, found);
            }
            _ => self.transcript.skipped += 1,
        }
    }

    fn read_user(&mut self, said: String) {
        self.is_step_over = true;
        if !is_codex_context(&said) {
            self.transcript.person_said(said);
        }
    }

    /// The provider makes such a call in the course of a reply, and no result follows it.
    fn read_hosted_call(&mut self, item: &Value, at: u64) {
        let status = match text(&item["status"]) {
            "failed" => CallStatus::Failed,
            _ => CallStatus::Succeeded,
        };
        let output = match item["result"].as_str() {
            Some(_) => "[image]".to_owned(),
            None => String::new(),
        };
        let result = ForeignResult { status, output };
        self.open_step(at)
            .add_finished_call(call_in_item(item), Some(result));
    }

    fn read_result(&mut self, item: &Value, result: ForeignResult) {
        // A search for tools may be the provider's too, and then the reply goes on.
        self.is_step_over |= item["execution"] != "server";
        let id = item["call_id"].as_str();
        let recent_steps = self.transcript.steps.iter_mut().rev();
        for step in recent_steps.take(MAX_STEPS_TO_A_RESULT) {
            if let Some(place) = step.place_for_result(id) {
                *place = Some(result);
                return;
            }
        }
    }

    fn read_token_count(&mut self, info: &Value, at: u64) {
        // Counts repeat, and only one whose total has moved stands for a model call.
        if info.is_null() || info["total_token_usage"] == self.total_tokens {
            return;
        }
        self.total_tokens = info["total_token_usage"].clone();

        // A count may come after the step's results. It is the last step's unless that has one.
        self.is_step_over = self.is_step_counted;
        if self.copy.is_none() {
            let tokens = &info["last_token_usage"];
            self.open_step(at).reply.usage = Some(Usage {
                input_tokens: number(&tokens["input_tokens"]),
                cached_tokens: number(&tokens["cached_input_tokens"]),
                output_tokens: number(&tokens["output_tokens"]),
                cache_write_tokens: number(&tokens["cache_write_input_tokens"]),
            });
        }
        self.is_step_counted = true;
        self.is_step_over = true;
    }

    /// The step that the model's output goes to, which is begun if need be.
    fn open_step(&mut self, at: u64) -> &mut ForeignStep {
        let steps = &mut self.transcript.steps;
        if self.is_step_over || steps.is_empty() {
            self.is_step_over = false;
            self.is_step_counted = false;
            steps.push(ForeignStep {
                at,
                model: self.model.clone(),
                ..ForeignStep::default()
            });
        }
        let last = steps.len() - 1;
        &mut steps[last]
    }
}

/// Codex passes its own context to the model as if the person had typed it.
fn is_codex_context(said: &str) -> bool {
    said.starts_with('<') || said.starts_with("# AGENTS.md")
}

fn call_result(output: &Value) -> ForeignResult {
    let output = ToolOutput::of_codex(output);
    ForeignResult::of_command(output.exit_code, output.text)
}
