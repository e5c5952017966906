//! Claude Code's history. One reply spans several lines that each repeat its usage.

use std::collections::HashMap;

use serde_json::Value;

use super::writer::{Step, Writer, time};
use crate::domain::json::{content, list, number, text};
use crate::domain::{Call, Usage};

/// Bookkeeping that says nothing about the work.
const UNSHOWN: [&str; 7] = [
    "summary",
    "file-history-snapshot",
    "attachment",
    "progress",
    "system",
    "queue-operation",
    "last-prompt",
];

#[derive(Default)]
pub struct History {
    pub recognised: bool,
    steps: Vec<Step>,
    opening: Vec<String>,
    /// The step of each reply and of each call, by id.
    places: HashMap<String, usize>,
    unknown: usize,
}

impl History {
    pub fn line(&mut self, line: &Value, sub_agent: bool) {
        self.recognised |= line.get("parentUuid").is_some();
        let sub_agent = sub_agent || line["isSidechain"] == true;
        match text(&line["type"]) {
            "assistant" => self.reply(line, sub_agent),
            "user" => self.user(
                &line["message"]["content"],
                sub_agent || line["isMeta"] == true,
            ),
            kind => self.unknown += usize::from(!UNSHOWN.contains(&kind)),
        }
    }

    fn reply(&mut self, line: &Value, sub_agent: bool) {
        let (message, next) = (&line["message"], self.steps.len());
        let at = message["id"]
            .as_str()
            .map_or(next, |id| *self.places.entry(id.to_owned()).or_insert(next));
        if at == next {
            let model = text(&message["model"]).replace("<synthetic>", "");
            self.steps.push(Step {
                at: time(&line["timestamp"]),
                model,
                sub_agent,
                ..Step::default()
            });
        }
        let (step, usage) = (&mut self.steps[at], &message["usage"]);
        let (cached_tokens, cache_write_tokens) = (
            number(&usage["cache_read_input_tokens"]),
            number(&usage["cache_creation_input_tokens"]),
        );
        let (input_tokens, output_tokens) = (
            number(&usage["input_tokens"]) + cached_tokens + cache_write_tokens,
            number(&usage["output_tokens"]),
        );
        if input_tokens + output_tokens > 0 {
            step.reply.usage = Some(Usage {
                input_tokens,
                cached_tokens,
                cache_write_tokens,
                output_tokens,
            });
        }
        step.reply.text.push_str(text(&message["content"]));
        for block in list(&message["content"]) {
            step.reply.text.push_str(text(&block["text"]));
            step.reply.thinking.push_str(text(&block["thinking"]));
            if block["type"] == "tool_use"
                && self
                    .places
                    .insert(text(&block["id"]).to_owned(), at)
                    .is_none()
            {
                step.call(Call::new(
                    text(&block["id"]),
                    text(&block["name"]),
                    block["input"].clone(),
                ));
            }
        }
    }

    fn user(&mut self, message: &Value, not_the_person: bool) {
        let mut said = text(message).to_owned();
        for block in list(message) {
            said.push_str(text(&block["text"]));
            let id = text(&block["tool_use_id"]);
            if let Some(at) = self.places.get(id) {
                let output = content(&block["content"]);
                let failed = if block["is_error"] == true && !output.starts_with("error:") {
                    "error: "
                } else {
                    ""
                };
                self.steps[*at].answer(Some(id), format!("{failed}{output}"));
            }
        }
        let is_slash_command = said.starts_with("<command-") || said.starts_with("<local-command-");
        if !not_the_person && !said.is_empty() && !is_slash_command {
            self.steps
                .last_mut()
                .map_or(&mut self.opening, |step| &mut step.told)
                .push(said);
        }
    }

    pub fn finish(mut self, writer: &mut Writer) -> bool {
        if self.recognised {
            (writer.origin, writer.estimates) = ("Claude Code", true);
            writer.skipped += self.unknown;
            self.opening.into_iter().for_each(|said| writer.user(said));
            if self.steps.iter().all(|step| step.at > 0) {
                self.steps.sort_by_key(|step| step.at);
            }
            self.steps.into_iter().for_each(|step| writer.step(step));
        }
        self.recognised
    }
}
