//! Codex's rollouts. A model call ends at the token count that differs from the one before.

use serde_json::{Value, json};

use super::writer::{Step, Writer, time};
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

#[derive(Default)]
pub struct Rollout {
    recognised: bool,
    steps: Vec<Step>,
    /// The last step can take no more of the model's output.
    closed: bool,
    opening: Vec<String>,
    model: String,
    total: Value,
    unknown: usize,
}

impl Rollout {
    pub fn line(&mut self, line: &Value) {
        // The earliest files hold bare items.
        let item = line.get("payload").unwrap_or(line);
        let (kind, at) = (text(&item["type"]), time(&line["timestamp"]));
        self.recognised |= ["session_meta", "response_item", "function_call"]
            .contains(&text(&line["type"]))
            || kind == "message" && item["role"].is_string();
        match kind {
            _ if line["type"] == "turn_context" => self.model = text(&item["model"]).to_owned(),
            "token_count" => self.count(&item["info"], at),
            _ if UNSHOWN.contains(&text(&line["type"])) || UNSHOWN.contains(&kind) => {}
            "message" if item["role"] == "assistant" => self
                .step(at)
                .reply
                .text
                .push_str(&content(&item["content"])),
            "message" if item["role"] == "user" => self.user(content(&item["content"])),
            "message" => {}
            "reasoning" => self
                .step(at)
                .reply
                .thinking
                .push_str(&content(&item["summary"])),
            "function_call" | "custom_tool_call" => {
                let arguments = item
                    .get("arguments")
                    .cloned()
                    .unwrap_or_else(|| json!({"input": item["input"]}));
                self.step(at).call(Call::new(
                    text(&item["call_id"]),
                    text(&item["name"]),
                    arguments,
                ));
            }
            "function_call_output" | "custom_tool_call_output" => {
                let wrapped: Value =
                    serde_json::from_str(text(&item["output"])).unwrap_or_default();
                let output = content(wrapped.get("output").unwrap_or(&item["output"]));
                self.closed = true;
                self.steps
                    .iter_mut()
                    .rev()
                    .take(8)
                    .any(|step| step.answer(item["call_id"].as_str(), output.clone()));
            }
            _ => self.unknown += 1,
        }
    }

    fn step(&mut self, at: u64) -> &mut Step {
        if std::mem::take(&mut self.closed) || self.steps.is_empty() {
            self.steps.push(Step {
                at,
                model: self.model.clone(),
                ..Step::default()
            });
        }
        let last = self.steps.len() - 1;
        &mut self.steps[last]
    }

    fn user(&mut self, said: String) {
        self.closed = true;
        // Codex passes its own context to the model as the user's.
        if !said.starts_with('<') && !said.starts_with("# AGENTS.md") {
            self.steps
                .last_mut()
                .map_or(&mut self.opening, |step| &mut step.told)
                .push(said);
        }
    }

    fn count(&mut self, info: &Value, at: u64) {
        if info.is_null()
            || std::mem::replace(&mut self.total, info["total_token_usage"].clone()) == self.total
        {
            return;
        }
        let last = &info["last_token_usage"];
        self.closed = self
            .steps
            .last()
            .is_some_and(|step| step.reply.usage.is_some());
        self.step(at).reply.usage = Some(Usage {
            input_tokens: number(&last["input_tokens"]),
            cached_tokens: number(&last["cached_input_tokens"]),
            output_tokens: number(&last["output_tokens"]),
            cache_write_tokens: 0,
        });
        self.closed = true;
    }

    pub fn finish(self, writer: &mut Writer) -> bool {
        if self.recognised {
            (writer.origin, writer.estimates) = ("Codex", true);
            writer.skipped += self.unknown;
            self.opening.into_iter().for_each(|said| writer.user(said));
            self.steps.into_iter().for_each(|step| writer.step(step));
        }
        self.recognised
    }
}
