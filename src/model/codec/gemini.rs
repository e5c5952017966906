//! Gemini's `streamGenerateContent`.
//!
//! A reply is a list of parts. A signature has to go back on the part that it came with, so the
//! decoder keeps the parts as well as reading them.

use serde_json::{Map, Value, json};

use super::{
    Codec, Decoder, Prompt, StreamState, answered_calls, argument_object, is_in_any_family,
    reply_text, signed_reasoning, usage,
};
use crate::domain::json::{list, number, text};
use crate::domain::{Call, Effort, Reply, ToolDef, Tuning, Usage};
use crate::model::{RequestFailure, call_ids};
use crate::state::Exchange;

/// `skip_thought_signature_validator` in base64. Gemini refuses a turn whose first call has no
/// signature, and takes this in its place for calls that it did not make itself.
const STAND_IN_SIGNATURE: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";

/// These do not think, and refuse to be asked for their thoughts.
const FAMILIES_WITHOUT_THINKING: [&str; 3] = ["gemini-1", "gemini-2.0", "gemma"];

pub struct GeminiCodec {
    model: String,
}

impl GeminiCodec {
    pub fn new(model: &str) -> Self {
        Self {
            model: model.to_owned(),
        }
    }
}

impl Codec for GeminiCodec {
    fn path(&self) -> String {
        format!("/models/{}:streamGenerateContent?alt=sse", self.model)
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        let mut frame = json!({"systemInstruction": {"parts": [{"text": prompt.system}]}});
        if !prompt.tools.is_empty() {
            let declarations: Value = prompt.tools.iter().map(function_declaration).collect();
            frame["tools"] = json!([{"functionDeclarations": declarations}]);
        }
        frame["contents"] = json!([]);
        frame
    }

    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value> {
        let mut turns = Vec::new();
        if let Some(reply) = &exchange.reply {
            let parts = native.cloned().unwrap_or_else(|| model_parts(reply));
            turns.push(json!({"role": "model", "parts": parts}));
        }
        let results = result_parts(exchange);
        if !results.is_empty() {
            turns.push(json!({"role": "user", "parts": results}));
        }
        // Behind Vertex or a gateway, text may not follow the results in their turn.
        if let Some(message) = exchange.message() {
            turns.push(json!({"role": "user", "parts": [{"text": message}]}));
        }
        turns
    }

    fn cap(&self, max_output: u64) -> Value {
        let mut config = json!({"maxOutputTokens": max_output});
        if !is_in_any_family(&self.model, &FAMILIES_WITHOUT_THINKING) {
            config["thinkingConfig"] = json!({"includeThoughts": true});
        }
        json!({"generationConfig": config})
    }

    fn tuning(&self, tuning: Tuning, max_output: u64) -> Value {
        let thinks = !is_in_any_family(&self.model, &FAMILIES_WITHOUT_THINKING);
        let thinking = tuning.effort.filter(|_| thinks).map(|effort| {
            if self.model.starts_with("gemini-2") {
                json!({"thinkingBudget": effort.thinking_tokens().min(max_output / 2)})
            } else {
                json!({"thinkingLevel": effort.clamp(Effort::Minimal, Effort::High).name()})
            }
        });
        json!({"generationConfig": {"thinkingConfig": thinking, "temperature": tuning.temperature}})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<GeminiDecoder>::default()
    }
}

fn function_declaration(tool: &ToolDef) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        "parametersJsonSchema": supported_schema(&tool.parameters),
    })
}

/// A schema without the keywords that Gemini refuses.
fn supported_schema(schema: &Value) -> Value {
    match schema {
        Value::Object(keywords) => supported_keywords(keywords).into(),
        Value::Array(schemas) => schemas.iter().map(supported_schema).collect(),
        other => other.clone(),
    }
}

fn supported_keywords(keywords: &Map<String, Value>) -> Map<String, Value> {
    let mut supported = Map::new();
    for (name, value) in keywords {
        // An object under one of these names is the schema of a property that is called so.
        match name.as_str() {
            "$schema" | "exclusiveMinimum" | "exclusiveMaximum" if !value.is_object() => continue,
            "const" if !value.is_object() => supported.insert("enum".into(), json!([value])),
            _ => supported.insert(name.clone(), supported_schema(value)),
        };
    }
    supported
}

fn model_parts(reply: &Reply) -> Value {
    let mut parts = Vec::new();
    if let Some(words) = reply_text(reply) {
        parts.push(json!({"text": words}));
    }
    for (index, call) in reply.calls.iter().enumerate() {
        let function = json!({"name": call.name, "args": argument_object(call)});
        let mut part = json!({"functionCall": with_id_of(call, function)});
        if index == 0 {
            part["thoughtSignature"] = STAND_IN_SIGNATURE.into();
        }
        parts.push(part);
    }
    parts.into()
}

fn result_parts(exchange: &Exchange) -> Vec<Value> {
    let mut parts = Vec::new();
    for answered in answered_calls(exchange) {
        let call = answered.call;
        let response = json!({"name": call.name, "response": {"output": answered.result}});
        parts.push(json!({"functionResponse": with_id_of(call, response)}));
    }
    parts
}

/// Gemini's ids are optional. One that we made up is left out, because the signed call that goes
/// back does not have it.
fn with_id_of(call: &Call, mut function: Value) -> Value {
    if !call_ids::is_made_up(&call.id) {
        function["id"] = call.id.as_str().into();
    }
    function
}

#[derive(Default)]
struct GeminiDecoder {
    /// The parts that would have to go back if one of them were signed.
    parts: Vec<Value>,
}

impl Decoder for GeminiDecoder {
    fn read(&mut self, chunk: &Value, reply: &mut Reply) -> Result<StreamState, RequestFailure> {
        // The service behind Gemini CLI's Google login wraps each chunk.
        let chunk = chunk.get("response").unwrap_or(chunk);
        let report = &chunk["usageMetadata"];
        if report["promptTokenCount"].is_number() {
            reply.usage = usage::if_possible(token_counts(report), report);
        }
        if let Some(reason) = chunk["promptFeedback"]["blockReason"].as_str() {
            return Err(RequestFailure::blocked(reason));
        }
        let candidate = &chunk["candidates"][0];
        for part in list(&candidate["content"]["parts"]) {
            self.read_part(part, reply);
        }
        match text(&candidate["finishReason"]) {
            "" => return Ok(StreamState::Open),
            "STOP" => {}
            "MAX_TOKENS" | "CONTINUATION" => reply.cut_off = true,
            reason => return Err(failure_for(reason)),
        }
        if self.parts.iter().any(is_signed) {
            reply.native = Some(signed_reasoning(std::mem::take(&mut self.parts)));
        }
        Ok(StreamState::Ended)
    }
}

impl GeminiDecoder {
    fn read_part(&mut self, part: &Value, reply: &mut Reply) {
        let is_thought = part["thought"] == true;
        if is_thought {
            reply.thinking.push_str(text(&part["text"]));
        } else {
            reply.text.push_str(text(&part["text"]));
        }
        let function = &part["functionCall"];
        if function.is_object() {
            let id = text(&function["id"]);
            let name = text(&function["name"]);
            let arguments = function["args"].clone();
            reply.calls.push(Call::new(id, name, arguments));
        }
        let is_content = !is_thought && part["text"] != "";
        if is_content || is_signed(part) {
            self.parts.push(part.clone());
        }
    }
}

fn is_signed(part: &Value) -> bool {
    part["thoughtSignature"].is_string()
}

fn token_counts(usage: &Value) -> Usage {
    let thought_tokens = number(&usage["thoughtsTokenCount"]);
    let by_its_parts = number(&usage["candidatesTokenCount"]) + thought_tokens;
    let input_tokens = number(&usage["promptTokenCount"]);
    let by_the_total = number(&usage["totalTokenCount"]).saturating_sub(input_tokens);
    Usage {
        input_tokens,
        cached_tokens: number(&usage["cachedContentTokenCount"]),
        cache_write_tokens: 0,
        output_tokens: by_its_parts.max(by_the_total),
    }
}

/// A malformed call is a slip that another try may avoid. Every other reason is a filter.
fn failure_for(finish_reason: &str) -> RequestFailure {
    if finish_reason.starts_with("MALFORMED") || finish_reason == "UNEXPECTED_TOOL_CALL" {
        RequestFailure::broken(format!("the reply ended with {finish_reason}"))
    } else {
        RequestFailure::blocked(finish_reason)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keywords_that_gemini_refuses_are_dropped_or_replaced() {
        let schema = json!({"$schema": "x", "anyOf": [{"const": 1, "exclusiveMinimum": 0}]});

        assert_eq!(supported_schema(&schema), json!({"anyOf": [{"enum": [1]}]}));
    }

    #[test]
    fn a_property_that_is_named_like_such_a_keyword_stays() {
        let schema = json!({"properties": {"const": {"type": "string"}}});

        assert_eq!(supported_schema(&schema), schema);
    }
}
