//! Trajectories of SWE-agent and mini-swe-agent.

use serde::Deserialize;
use serde_json::{Value, json};

use super::edits;
use super::writer::{Step, Writer, time};
use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{Author, Call, Event, Usage};

const SWE_AGENT: &str = "SWE-agent";

pub fn step(step: &Value, writer: &mut Writer) {
    let Some(action) = step["action"].as_str().map(str::trim) else {
        return writer.skipped += 1;
    };
    writer.origin = SWE_AGENT;
    let mut converted = Step::default();
    converted.reply.text = content(&step["thought"]);
    if let Some(name) = action.split_whitespace().next() {
        converted.call(Call::new("", name, json!({"command": action})));
        converted.answer(None, content(&step["observation"]));
    }
    writer.step(converted);
}

pub fn finish(root: &Value, writer: &mut Writer) -> bool {
    let history: Vec<_> = list(&root["history"])
        .iter()
        .filter(|item| item["is_demo"] != true)
        .collect();
    // Some demonstrations have only the history.
    for (at, item) in history
        .iter()
        .enumerate()
        .filter(|(_, item)| item["action"].is_string())
        .take(if writer.steps == 0 { usize::MAX } else { 0 })
    {
        let observation = history.get(at + 1).map(|next| &next["content"]);
        step(
            &json!({"action": item["action"], "thought": item["thought"], "observation": observation}),
            writer,
        );
    }
    if writer.origin != SWE_AGENT {
        return false;
    }
    writer.goal = history
        .iter()
        .find(|item| item["role"] == "user")
        .map(|item| content(&item["content"]))
        .unwrap_or_default();
    let stats = &root["info"]["model_stats"];
    let usage = Usage {
        input_tokens: number(&stats["tokens_sent"]),
        output_tokens: number(&stats["tokens_received"]),
        ..Usage::default()
    };
    writer.total.0 = stats.is_object().then_some(usage);
    close(&root["info"], writer);
    true
}

fn close(info: &Value, writer: &mut Writer) {
    writer.total.1 = dollars(&info["model_stats"]["instance_cost"]);
    let changes = edits::of_patch(text(&info["submission"]));
    if !changes.is_empty() {
        writer.event(Event::Changed {
            by: Author::Model,
            changes,
        });
    }
    writer.claim(text(&info["exit_status"]));
}

/// Only what is shown is parsed, because most of a message repeats it in other forms.
#[derive(Deserialize)]
pub struct Message {
    role: Option<String>,
    #[serde(default)]
    content: Value,
    reasoning_content: Option<String>,
    tool_call_id: Option<String>,
    extra: Option<Extra>,
    /// These belong to the Responses API.
    #[serde(default)]
    output: Value,
    call_id: Option<String>,
    usage: Option<Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extra {
    actions: Value,
    cost: Value,
    timestamp: Value,
    interrupt_type: Option<String>,
    response: Response,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    usage: Option<Tokens>,
    model: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    prompt_tokens: Value,
    completion_tokens: Value,
    prompt_tokens_details: Option<TokenDetails>,
    /// The Responses API's names for the same counts. Some records hold both.
    input_tokens: Value,
    output_tokens: Value,
    input_tokens_details: Option<TokenDetails>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenDetails {
    cached_tokens: Value,
}

/// A step waits here for the results of its calls.
#[derive(Default)]
pub struct Mini {
    open: Option<Step>,
    seen: bool,
}

impl Mini {
    pub fn message(&mut self, message: Message, writer: &mut Writer) {
        let extra = message.extra.unwrap_or_default();
        let words = if let Value::String(words) = message.content {
            words
        } else {
            content(&message.content)
        };
        let usage = message.usage.or(extra.response.usage);
        let role = message
            .role
            .as_deref()
            .unwrap_or(if message.call_id.is_some() {
                "tool"
            } else if message.output.is_array() {
                "assistant"
            } else {
                ""
            });
        self.seen |= role == "assistant";
        // A reply in the wrong format is recorded as a user's message, and was still paid for.
        if role == "assistant" || usage.is_some() {
            let mut step = Step {
                at: time(&extra.timestamp),
                cost: dollars(&extra.cost),
                model: extra.response.model.unwrap_or_default(),
                ..Step::default()
            };
            let fenced = words
                .split_once("```bash\n")
                .and_then(|(_, rest)| rest.split_once("\n```"))
                .filter(|_| extra.actions.is_null());
            fenced.iter().for_each(|(command, _)| {
                step.call(Call::new("", "bash", json!({"command": command})))
            });
            for action in list(&extra.actions) {
                step.call(Call::new(
                    text(&action["tool_call_id"]),
                    "bash",
                    json!({"command": action["command"]}),
                ));
            }
            let said = list(&message.output)
                .iter()
                .filter(|item| item["type"] == "message")
                .map(|item| content(&item["content"]));
            step.reply.text = said.fold(words, |text, more| text + &more);
            step.reply.thinking = message.reasoning_content.unwrap_or_default();
            step.reply.usage = usage.map(|tokens| Usage {
                input_tokens: number(&tokens.prompt_tokens).max(number(&tokens.input_tokens)),
                cached_tokens: tokens
                    .prompt_tokens_details
                    .or(tokens.input_tokens_details)
                    .map_or(0, |details| number(&details.cached_tokens)),
                output_tokens: number(&tokens.completion_tokens).max(number(&tokens.output_tokens)),
                cache_write_tokens: 0,
            });
            return self
                .open
                .replace(step)
                .into_iter()
                .for_each(|done| writer.step(done));
        }
        let waits = self
            .open
            .as_ref()
            .is_some_and(|step| step.results.contains(&None))
            && extra.interrupt_type.is_none();
        match (role, &mut self.open) {
            ("tool" | "user", Some(step)) if waits => {
                let id = message
                    .tool_call_id
                    .or(message.call_id)
                    .filter(|id| step.reply.calls.iter().any(|call| call.id == *id));
                step.answer(id.as_deref(), words + &content(&message.output));
            }
            ("user", Some(step)) => step.told.push(words),
            ("user", None) => writer.user(words),
            ("system" | "exit", _) => {}
            _ => writer.skipped += 1,
        }
    }

    pub fn finish(self, root: &Value, writer: &mut Writer) -> bool {
        if !self.seen && !text(&root["trajectory_format"]).starts_with("mini-swe-agent") {
            return false;
        }
        writer.origin = "mini-swe-agent";
        self.open.into_iter().for_each(|step| writer.step(step));
        if let Some(model) = root["info"]["config"]["model"]["model_name"].as_str() {
            writer.model = model.to_owned();
        }
        close(&root["info"], writer);
        true
    }
}
