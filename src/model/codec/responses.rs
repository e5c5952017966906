//! OpenAI's Responses API.
//!
//! Nothing is stored at OpenAI, so encrypted reasoning has to go back with each request, among
//! the other items of its reply and in their order.

use serde_json::{Value, json};

use super::{
    Codec, Decoder, Prompt, StreamState, answered_calls, argument_object, reply_text,
    signed_reasoning, user_message,
};
use crate::domain::json::{list, number, text};
use crate::domain::{Call, Reply, ToolDef, Usage};
use crate::model::RequestFailure;
use crate::state::Exchange;

pub struct ResponsesCodec {
    model: String,
}

impl ResponsesCodec {
    pub fn new(model: &str) -> Self {
        Self {
            model: model.to_owned(),
        }
    }
}

impl Codec for ResponsesCodec {
    fn path(&self) -> String {
        "/responses".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        let mut frame = json!({
            "model": self.model,
            "stream": true,
            "store": false,
            // A project can be set to a dearer tier than the one that our prices are for.
            "service_tier": "default",
        });
        // The gpt-4 family does not reason, and refuses to be asked for it.
        if !self.model.starts_with("gpt-4") {
            frame["include"] = json!(["reasoning.encrypted_content"]);
        }
        frame["instructions"] = prompt.system.into();
        frame["tools"] = prompt.tools.iter().map(tool_definition).collect();
        frame["input"] = json!([]);
        frame
    }

    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value> {
        let mut items = native.map(list).unwrap_or_default().to_vec();
        if items.is_empty()
            && let Some(reply) = &exchange.reply
        {
            items = assistant_items(reply);
        }
        for answered in answered_calls(exchange) {
            items.push(json!({
                "type": "function_call_output",
                "call_id": answered.call.id,
                "output": answered.result,
            }));
        }
        if let Some(message) = exchange.message() {
            items.push(user_message(&message));
        }
        items
    }

    fn cap(&self, max_output: u64) -> Value {
        json!({"max_output_tokens": max_output})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<ResponsesDecoder>::default()
    }
}

fn tool_definition(tool: &ToolDef) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        // Strict mode allows no optional parameters.
        "strict": false,
    })
}

fn assistant_items(reply: &Reply) -> Vec<Value> {
    let mut items = Vec::new();
    if let Some(words) = reply_text(reply) {
        items.push(json!({"role": "assistant", "content": words}));
    }
    for call in &reply.calls {
        items.push(json!({
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": argument_object(call).to_string(),
        }));
    }
    items
}

#[derive(Default)]
struct ResponsesDecoder {
    finished_items: Vec<Value>,
}

impl Decoder for ResponsesDecoder {
    fn read(&mut self, event: &Value, reply: &mut Reply) -> Result<StreamState, RequestFailure> {
        let response = &event["response"];
        let delta = text(&event["delta"]);
        match text(&event["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => reply.text.push_str(delta),
            "response.reasoning_summary_text.delta" => reply.thinking.push_str(delta),
            "response.output_item.done" => self.finished_items.push(event["item"].clone()),
            "response.failed" => return Err(RequestFailure::in_stream(response)),
            "error" => return Err(RequestFailure::in_stream(event)),
            "response.incomplete" => {
                let reason = text(&response["incomplete_details"]["reason"]);
                if reason != "max_output_tokens" {
                    return Err(RequestFailure::blocked(reason));
                }
                reply.cut_off = true;
                self.finish(response, reply);
                return Ok(StreamState::Ended);
            }
            "response.completed" => {
                self.finish(response, reply);
                return Ok(StreamState::Ended);
            }
            _ => {}
        }
        Ok(StreamState::Open)
    }
}

impl ResponsesDecoder {
    fn finish(&mut self, response: &Value, reply: &mut Reply) {
        // Some servers send no deltas, and only the finished items.
        if reply.text.is_empty() {
            reply.text = self.words_of("message", "content");
        }
        if reply.thinking.is_empty() {
            reply.thinking = self.words_of("reasoning", "summary");
        }
        for item in self.items_of("function_call") {
            let id = text(&item["call_id"]);
            let name = text(&item["name"]);
            let arguments = item["arguments"].clone();
            reply.calls.push(Call::new(id, name, arguments));
        }
        reply.usage = token_counts(&response["usage"]);

        let mut items = std::mem::take(&mut self.finished_items);
        // Reasoning may not go back without the item that followed it.
        while items.last().is_some_and(|item| item["type"] == "reasoning") {
            items.pop();
        }
        if items.iter().any(must_go_back_unchanged) {
            reply.native = Some(signed_reasoning(items));
        }
    }

    fn items_of(&self, kind: &str) -> impl Iterator<Item = &Value> {
        let items = self.finished_items.iter();
        items.filter(move |item| item["type"] == kind)
    }

    /// The words in all items of one kind, whose parts are listed under `field`.
    fn words_of(&self, kind: &str, field: &str) -> String {
        let mut words = String::new();
        for item in self.items_of(kind) {
            for part in list(&item[field]) {
                words.push_str(text(&part["text"]));
                words.push_str(text(&part["refusal"]));
            }
        }
        words
    }
}

/// Neither encrypted reasoning nor a message's `phase` can be rebuilt from a [`Reply`].
fn must_go_back_unchanged(item: &Value) -> bool {
    item["encrypted_content"].is_string() || item["phase"].is_string()
}

fn token_counts(usage: &Value) -> Option<Usage> {
    if !usage["input_tokens"].is_number() {
        return None;
    }
    let details = &usage["input_tokens_details"];
    Some(Usage {
        input_tokens: number(&usage["input_tokens"]),
        cached_tokens: number(&details["cached_tokens"]),
        cache_write_tokens: number(&details["cache_write_tokens"]),
        output_tokens: number(&usage["output_tokens"]),
    })
}
