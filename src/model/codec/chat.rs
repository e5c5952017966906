//! Chat Completions, as OpenRouter, LiteLLM and most other servers speak it.
//!
//! Many servers speak it loosely, so the decoder takes whatever can be understood.

use serde_json::{Map, Value, json};

use super::{
    Codec, DONE, Decoder, Prompt, StreamState, answered_calls, append_text, argument_object,
    function_tool, is_in_any_family, reply_text, signed_reasoning, user_message,
};
use crate::domain::json::{dollars, list, number, text};
use crate::domain::{Call, Reply, Usage, Usd};
use crate::model::RequestFailure;
use crate::state::Exchange;

/// These refuse `max_tokens`, while other servers ignore its successor.
const OPENAI_FAMILIES: [&str; 6] = ["gpt-4", "gpt-5", "gpt-6", "o1", "o3", "o4"];

pub struct ChatCodec {
    model: String,
    extra_fields: Map<String, Value>,
}

impl ChatCodec {
    pub fn new(model: &str) -> Self {
        Self {
            model: model.to_owned(),
            extra_fields: Map::new(),
        }
    }

    /// Adds a field of one provider's own to every request.
    pub fn add_field(&mut self, name: &str, value: Value) {
        self.extra_fields.insert(name.to_owned(), value);
    }

    fn assistant_message(&self, reply: &Reply, native: Option<&Value>) -> Value {
        let mut message = json!({"role": "assistant", "content": reply_text(reply)});
        if !reply.calls.is_empty() {
            message["tool_calls"] = reply.calls.iter().map(tool_call).collect();
        }
        // DeepSeek refuses a turn without reasoning, even one that another model wrote.
        if self.model.contains("deepseek") {
            message["reasoning_content"] = " ".into();
        }
        if let Some(Value::Object(reasoning)) = native {
            for (name, value) in reasoning {
                message[name] = value.clone();
            }
        }
        message
    }
}

impl Codec for ChatCodec {
    fn path(&self) -> String {
        "/chat/completions".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        let mut frame = json!({
            "model": self.model,
            "stream": true,
            "stream_options": {"include_usage": true},
        });
        for (name, value) in &self.extra_fields {
            frame[name] = value.clone();
        }
        if !prompt.tools.is_empty() {
            frame["tools"] = prompt.tools.iter().map(function_tool).collect();
        }
        frame["messages"] = json!([{"role": "system", "content": prompt.system}]);
        frame
    }

    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value> {
        let mut messages = Vec::new();
        if let Some(reply) = &exchange.reply {
            messages.push(self.assistant_message(reply, native));
        }
        for answered in answered_calls(exchange) {
            messages.push(json!({
                "role": "tool",
                "tool_call_id": answered.call.id,
                "content": answered.result,
            }));
        }
        if let Some(message) = exchange.message() {
            messages.push(user_message(&message));
        }
        messages
    }

    fn cap(&self, max_output: u64) -> Value {
        if is_in_any_family(&self.model, &OPENAI_FAMILIES) {
            json!({"max_completion_tokens": max_output})
        } else {
            json!({"max_tokens": max_output})
        }
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<ChatDecoder>::default()
    }
}

fn tool_call(call: &Call) -> Value {
    json!({
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": argument_object(call).to_string()},
    })
}

#[derive(Default)]
struct ChatDecoder {
    calls: Vec<PartialCall>,
    /// OpenRouter's `reasoning_details`, which carry the upstream's signatures.
    reasoning_details: Vec<Value>,
    /// A server that sends `reasoning_content` expects it back under that name.
    has_reasoning_content: bool,
}

/// A call whose arguments are still arriving.
struct PartialCall {
    index: Value,
    id: String,
    name: String,
    arguments: String,
}

impl Decoder for ChatDecoder {
    fn read(&mut self, chunk: &Value, reply: &mut Reply) -> Result<StreamState, RequestFailure> {
        if chunk == DONE {
            self.finish(reply);
            return Ok(StreamState::Ended);
        }
        let usage = &chunk["usage"];
        if usage["prompt_tokens"].is_number() {
            reply.usage = Some(token_counts(usage));
            reply.billed = billed_cost(usage);
        }
        let choice = &chunk["choices"][0];
        self.read_delta(&choice["delta"], reply);
        match text(&choice["finish_reason"]) {
            "length" => reply.cut_off = true,
            "content_filter" => return Err(RequestFailure::blocked("content_filter")),
            "error" => {
                let message = "the upstream failed during the reply";
                return Err(RequestFailure::broken(message));
            }
            _ => {}
        }
        Ok(StreamState::Open)
    }
}

impl ChatDecoder {
    fn read_delta(&mut self, delta: &Value, reply: &mut Reply) {
        reply.text.push_str(text(&delta["content"]));
        reply.text.push_str(text(&delta["refusal"]));
        match delta["reasoning_content"].as_str() {
            Some(reasoning) => {
                reply.thinking.push_str(reasoning);
                self.has_reasoning_content |= !reasoning.is_empty();
            }
            None => reply.thinking.push_str(text(&delta["reasoning"])),
        }
        for piece in list(&delta["reasoning_details"]) {
            self.join_reasoning_detail(piece);
        }
        for piece in list(&delta["tool_calls"]) {
            self.join_call(piece);
        }
    }

    fn join_call(&mut self, piece: &Value) {
        let id = text(&piece["id"]);
        let function = &piece["function"];
        let arguments = match &function["arguments"] {
            whole @ Value::Object(_) => whole.to_string(),
            fragment => text(fragment).to_owned(),
        };
        // Some servers give every call the same index, and only a new id tells them apart.
        let begun = self
            .calls
            .iter_mut()
            .rfind(|call| call.index == piece["index"] && (id.is_empty() || call.id == id));
        match begun {
            Some(call) => call.arguments.push_str(&arguments),
            None => self.calls.push(PartialCall {
                index: piece["index"].clone(),
                id: id.to_owned(),
                name: text(&function["name"]).to_owned(),
                arguments,
            }),
        }
    }

    fn join_reasoning_detail(&mut self, piece: &Value) {
        let Some(fields) = piece.as_object() else {
            return;
        };
        let begun = self
            .reasoning_details
            .iter_mut()
            .find(|detail| detail["index"] == piece["index"] && detail["type"] == piece["type"]);
        match begun {
            // Encrypted `data` arrives whole, so a piece after it is a detail of its own.
            Some(detail) if detail["data"].is_null() => merge_detail(detail, fields),
            _ => self.reasoning_details.push(piece.clone()),
        }
    }

    fn finish(&mut self, reply: &mut Reply) {
        for call in self.calls.drain(..) {
            let arguments = call.arguments.into();
            reply.calls.push(Call::new(&call.id, &call.name, arguments));
        }
        if !self.reasoning_details.is_empty() {
            let fields = json!({"reasoning_details": self.reasoning_details});
            reply.native = Some(signed_reasoning(fields));
        } else if self.has_reasoning_content {
            let fields = json!({"reasoning_content": reply.thinking});
            reply.native = Some(signed_reasoning(fields));
        }
    }
}

/// Words are streamed in pieces. Any other field is sent whole, and is blank in the other pieces.
fn merge_detail(detail: &mut Value, piece: &Map<String, Value>) {
    for (name, value) in piece {
        if value.is_null() || value == "" {
            continue;
        }
        match name.as_str() {
            "text" | "summary" => append_text(&mut detail[name], text(value)),
            _ => detail[name] = value.clone(),
        }
    }
}

fn token_counts(usage: &Value) -> Usage {
    let details = &usage["prompt_tokens_details"];
    Usage {
        input_tokens: number(&usage["prompt_tokens"]),
        cached_tokens: number(&details["cached_tokens"]),
        cache_write_tokens: number(&details["cache_write_tokens"]),
        output_tokens: number(&usage["completion_tokens"]),
    }
}

fn billed_cost(usage: &Value) -> Option<Usd> {
    let mut cost = dollars(&usage["cost"])?;
    // With the person's own upstream key, `cost` is only the router's fee.
    if usage["is_byok"] == true {
        cost += dollars(&usage["cost_details"]["upstream_inference_cost"]).unwrap_or_default();
    }
    Some(cost)
}
