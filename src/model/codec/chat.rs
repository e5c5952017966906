//! Chat Completions, as OpenRouter, LiteLLM and most other servers speak it.
//!
//! Many servers speak it loosely, so the decoder takes whatever can be understood.

use serde_json::{Map, Value, json};

use super::{
    Codec, DONE, Decoder, Prompt, StreamState, answered_calls, append_text, argument_object,
    function_tool, is_in_any_family, reply_text, signed_reasoning, usage, user_message,
};
use crate::domain::json::{dollars, list, text};
use crate::domain::{Call, Effort, Reply, Tuning, Usd};
use crate::model::{RequestFailure, call_ids};
use crate::state::Exchange;

/// These refuse `max_tokens`, while other servers ignore its successor.
const OPENAI_FAMILIES: [&str; 6] = ["gpt-4", "gpt-5", "gpt-6", "o1", "o3", "o4"];

/// Parts of the names of Mistral's models, whose older servers want no user's turn after a tool's.
const MISTRAL_FAMILIES: [&str; 2] = ["stral", "mixtral"];
/// Under this key, a reply's native form lists the fields with which each call has to go back.
const OWN_CALL_FIELDS: &str = "own_call_fields";

pub struct ChatCodec {
    model: String,
    /// The server takes `reasoning.effort` for `reasoning_effort`.
    pub nests_effort: bool,
    extra_fields: Map<String, Value>,
}

impl ChatCodec {
    pub fn new(model: &str) -> Self {
        Self {
            model: model.to_owned(),
            nests_effort: false,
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
            let calls = reply.calls.iter().enumerate();
            message["tool_calls"] = calls
                .map(|(index, call)| tool_call(call, own_fields(native, index)))
                .collect();
        }
        // DeepSeek refuses a turn without reasoning, even one that another model wrote.
        if self.model.contains("deepseek") {
            message["reasoning_content"] = " ".into();
        }
        if let Some(Value::Object(reasoning)) = native {
            for (name, value) in reasoning
                .iter()
                .filter(|(name, _)| *name != OWN_CALL_FIELDS)
            {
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
        for (index, answered) in answered_calls(exchange).into_iter().enumerate() {
            let own_id = own_fields(native, index)["id"].as_str();
            messages.push(json!({
                "role": "tool",
                "tool_call_id": own_id.unwrap_or(&answered.call.id),
                "content": answered.result,
            }));
        }
        if let Some(message) = exchange.message() {
            let model = self.model.to_lowercase();
            let is_mistral = MISTRAL_FAMILIES.iter().any(|it| model.contains(it));
            match messages
                .last_mut()
                .filter(|last| is_mistral && last["role"] == "tool")
            {
                Some(result) => append_text(&mut result["content"], &format!("\n\n{message}")),
                None => messages.push(user_message(&message)),
            }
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

    fn tuning(&self, tuning: Tuning, _max_output: u64) -> Value {
        let effort = tuning.effort.map(|effort| effort.min(Effort::Xhigh).name());
        if self.nests_effort {
            json!({"reasoning": {"effort": effort}, "temperature": tuning.temperature})
        } else {
            json!({"reasoning_effort": effort, "temperature": tuning.temperature})
        }
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<ChatDecoder>::default()
    }
}

fn own_fields(native: Option<&Value>, call: usize) -> &Value {
    native.map_or(&Value::Null, |native| &native[OWN_CALL_FIELDS][call])
}

fn tool_call(call: &Call, own_fields: &Value) -> Value {
    let mut tool_call = json!({
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": argument_object(call).to_string()},
    });
    for (name, value) in own_fields.as_object().into_iter().flatten() {
        tool_call[name] = value.clone();
    }
    tool_call
}

#[derive(Default)]
struct ChatDecoder {
    calls: Vec<PartialCall>,
    /// OpenRouter's `reasoning_details`, which carry the upstream's signatures.
    reasoning_details: Vec<Value>,
    /// A server that sends `reasoning_content` expects it back under that name.
    has_reasoning_content: bool,
    /// It is acted on at the end of the stream, because the usage comes after it.
    finish_reason: String,
}

/// A call whose arguments are still arriving.
struct PartialCall {
    index: Value,
    id: String,
    name: String,
    arguments: String,
    /// Gemini's signature.
    extra_content: Value,
}

impl PartialCall {
    /// The call, and the fields with which it has to go back to this model but to no other.
    fn finish(mut self) -> (Call, Map<String, Value>) {
        let mut own_fields = Map::new();
        if !self.id.is_empty() && !call_ids::is_portable(&self.id) {
            own_fields.insert("id".into(), std::mem::take(&mut self.id).into());
        }
        if !self.extra_content.is_null() {
            own_fields.insert("extra_content".into(), self.extra_content);
        }
        (
            Call::new(&self.id, &self.name, self.arguments.into()),
            own_fields,
        )
    }
}

impl Decoder for ChatDecoder {
    fn read(&mut self, chunk: &Value, reply: &mut Reply) -> Result<StreamState, RequestFailure> {
        if chunk == DONE {
            self.finish(reply)?;
            return Ok(StreamState::Ended);
        }
        let places = [&chunk["usage"], &chunk["x_groq"]["usage"]];
        if let Some(report) = places.into_iter().find(|report| report.is_object()) {
            reply.usage = usage::in_openai_s_form(report, "prompt", "completion");
            reply.billed = billed_cost(report);
        }
        let choice = &chunk["choices"][0];
        self.read_delta(&choice["delta"], reply);
        match text(&choice["finish_reason"]) {
            "" => {}
            "error" => {
                let message = "the upstream failed during the reply";
                return Err(RequestFailure::broken(message));
            }
            reason => self.finish_reason = reason.to_owned(),
        }
        // A count from before the model wrote this piece is short of what will be billed.
        if self.finish_reason.is_empty()
            && choice["delta"].as_object().is_some_and(|it| !it.is_empty())
            && !chunk["usage"].is_object()
        {
            reply.usage = None;
        }
        Ok(StreamState::Open)
    }

    fn has_unfinished_output(&self) -> bool {
        !self.calls.is_empty() || !self.reasoning_details.is_empty()
    }

    fn lacks_only_the_marker(&self) -> bool {
        !self.finish_reason.is_empty()
    }
}

impl ChatDecoder {
    fn read_delta(&mut self, delta: &Value, reply: &mut Reply) {
        reply.text.push_str(text(&delta["content"]));
        // Mistral sends a list of parts.
        for part in list(&delta["content"]) {
            reply.text.push_str(text(&part["text"]));
            let thoughts = list(&part["thinking"]).iter();
            reply
                .thinking
                .extend(thoughts.map(|thought| text(&thought["text"])));
        }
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
        let begun = self.calls.iter_mut().rfind(|call| {
            call.index == piece["index"]
                && (id.is_empty() || call.id.is_empty() && call.name.is_empty() || call.id == id)
        });
        match begun {
            Some(call) => {
                call.arguments.push_str(&arguments);
                // Others send the name only in a later piece, or in every one.
                if call.name.is_empty() {
                    call.name = text(&function["name"]).to_owned();
                }
            }
            None => self.calls.push(PartialCall {
                index: piece["index"].clone(),
                id: id.to_owned(),
                name: text(&function["name"]).to_owned(),
                arguments,
                extra_content: piece["extra_content"].clone(),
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

    fn finish(&mut self, reply: &mut Reply) -> Result<(), RequestFailure> {
        if self.finish_reason == "content_filter" {
            return Err(RequestFailure::blocked(&self.finish_reason));
        }
        reply.cut_off = self.finish_reason == "length";
        let own_fields: Vec<_>;
        (reply.calls, own_fields) = self.calls.drain(..).map(PartialCall::finish).unzip();

        let mut native = Map::new();
        if !self.reasoning_details.is_empty() {
            native.insert(
                "reasoning_details".into(),
                self.reasoning_details.clone().into(),
            );
        } else if self.has_reasoning_content {
            native.insert("reasoning_content".into(), reply.thinking.clone().into());
        }
        if own_fields.iter().any(|fields| !fields.is_empty()) {
            native.insert(OWN_CALL_FIELDS.into(), own_fields.into());
        }
        reply.native = (!native.is_empty()).then(|| signed_reasoning(native));
        Ok(())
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

fn billed_cost(usage: &Value) -> Option<Usd> {
    let mut cost = dollars(&usage["cost"])?;
    // With the person's own upstream key, `cost` is only the router's fee.
    if usage["is_byok"] == true {
        cost += dollars(&usage["cost_details"]["upstream_inference_cost"])?;
    }
    Some(cost)
}
