//! Reads a Codex rollout.
//!
//! It lists items and does not say which model call made them. A call is over when a result, the
//! person's words or a new token count follows it.

use serde_json::{Value, json};

use super::converter::{Converter, TraceOrigin};
use super::step::{ForeignResult, ForeignStep, ForeignTranscript, timestamp};
use crate::domain::json::{content, number, text};
use crate::domain::{Call, Usage};

/// Bookkeeping, and events that repeat what the response items say.
const UNSHOWN: [&str; 6] = [
    "session_meta",
    "event_msg",
    "compacted",
    "world_state",
    "token_usage_record",
    "ghost_snapshot",
];

/// A result follows its call closely. Without a bound, each stray one would search the whole run.
const MAX_STEPS_TO_A_RESULT: usize = 8;

#[derive(Default)]
pub struct CodexRollout {
    is_recognised: bool,
    transcript: ForeignTranscript,
    /// The model's next output begins a new step.
    is_step_over: bool,
    model: String,
    /// The running total of the last token count.
    total_tokens: Value,
}

impl CodexRollout {
    pub fn read_line(&mut self, line: &Value) {
        // The earliest files hold bare items.
        let item = line.get("payload").unwrap_or(line);
        let line_type = text(&line["type"]);
        let item_type = text(&item["type"]);
        self.is_recognised |= matches!(
            line_type,
            "session_meta" | "response_item" | "function_call"
        ) || (item_type == "message" && item["role"].is_string());

        let at = timestamp(&line["timestamp"]);
        if line_type == "turn_context" {
            self.model = text(&item["model"]).to_owned();
        } else if item_type == "token_count" {
            self.read_token_count(&item["info"], at);
        } else if !UNSHOWN.contains(&line_type) && !UNSHOWN.contains(&item_type) {
            self.read_item(item, at);
        }
    }

    pub fn is_recognised(&self) -> bool {
        self.is_recognised
    }

    pub fn finish(self, converter: &mut Converter) {
        converter.write_transcript(TraceOrigin::Codex, self.transcript);
    }

    fn read_item(&mut self, item: &Value, at: u64) {
        match text(&item["type"]) {
            "message" => match text(&item["role"]) {
                "assistant" => self.open_step(at).reply.text += &content(&item["content"]),
                "user" => self.read_user(content(&item["content"])),
                _ => {}
            },
            "reasoning" => self.open_step(at).reply.thinking += &content(&item["summary"]),
            "function_call" | "custom_tool_call" => self.open_step(at).add_call(call(item)),
            "function_call_output" | "custom_tool_call_output" => self.read_result(item),
            _ => self.transcript.skipped += 1,
        }
    }

    fn read_user(&mut self, said: String) {
        self.is_step_over = true;
        if !is_codex_context(&said) {
            self.transcript.person_said(said);
        }
    }

    fn read_result(&mut self, item: &Value) {
        self.is_step_over = true;
        let id = item["call_id"].as_str();
        let recent_steps = self.transcript.steps.iter_mut().rev();
        for step in recent_steps.take(MAX_STEPS_TO_A_RESULT) {
            if let Some(place) = step.place_for_result(id) {
                *place = Some(call_result(&item["output"]));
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
        let last_step = self.transcript.steps.last();
        self.is_step_over = last_step.is_some_and(|step| step.reply.usage.is_some());
        let tokens = &info["last_token_usage"];
        self.open_step(at).reply.usage = Some(Usage {
            input_tokens: number(&tokens["input_tokens"]),
            cached_tokens: number(&tokens["cached_input_tokens"]),
            output_tokens: number(&tokens["output_tokens"]),
            cache_write_tokens: 0,
        });
        self.is_step_over = true;
    }

    /// The step that the model's output goes to, which is begun if need be.
    fn open_step(&mut self, at: u64) -> &mut ForeignStep {
        let steps = &mut self.transcript.steps;
        if self.is_step_over || steps.is_empty() {
            self.is_step_over = false;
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
pub fn is_codex_context(said: &str) -> bool {
    said.starts_with('<') || said.starts_with("# AGENTS.md")
}

fn call(item: &Value) -> Call {
    let arguments = match item.get("arguments") {
        Some(arguments) => arguments.clone(),
        // A custom tool takes raw text, such as a patch.
        None => json!({"input": item["input"]}),
    };
    Call::new(text(&item["call_id"]), text(&item["name"]), arguments)
}

/// An output is JSON inside a string, text that opens with the exit code, or a list of blocks.
fn call_result(output: &Value) -> ForeignResult {
    let wrapped: Value = serde_json::from_str(text(output)).unwrap_or_default();
    match wrapped.get("output") {
        Some(inner) => {
            let exit_code = wrapped["metadata"]["exit_code"].as_i64();
            ForeignResult::of_command(exit_code, content(inner))
        }
        None => ForeignResult::of_command(exit_code_in(text(output)), content(output)),
    }
}

fn exit_code_in(output: &str) -> Option<i64> {
    let first_line = output.lines().next()?;
    first_line.strip_prefix("Exit code: ")?.parse().ok()
}
