//! Gemini's `streamGenerateContent`.

use serde_json::{Value, json};

use super::Failure;
use super::codec::{
    Codec, Decoder, Prompt, answered, arguments, list, native, number, text, words,
};
use super::text_calls::OWN_ID;
use crate::domain::{Call, Reply, ToolDef, Usage};
use crate::state::Exchange;

/// `skip_thought_signature_validator` in base64, for calls that this model did not sign.
const UNSIGNED: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";

pub struct Gemini {
    pub model: String,
}

impl Codec for Gemini {
    fn path(&self) -> String {
        format!("/models/{}:streamGenerateContent?alt=sse", self.model)
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        let declare = |tool: &ToolDef| json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": narrowed(&tool.parameters)});
        let mut frame = json!({"systemInstruction": {"parts": [{"text": prompt.system}]}});
        if !prompt.tools.is_empty() {
            frame["tools"] = json!([{"functionDeclarations": prompt.tools.iter().map(declare).collect::<Value>()}]);
        }
        frame["contents"] = json!([]);
        frame
    }

    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value> {
        let with_id = |mut part: Value, call: &Call| {
            if !call.id.starts_with(OWN_ID) {
                part["id"] = call.id.as_str().into();
            }
            part
        };
        let model = |reply: &Reply| {
            let call = |(at, call): (usize, &Call)| {
                let mut part = json!({"functionCall": with_id(json!({"name": call.name, "args": arguments(call)}), call)});
                if at == 0 {
                    part["thoughtSignature"] = UNSIGNED.into();
                }
                part
            };
            let said = words(reply).map(|words| json!({"text": words}));
            let rebuilt = || {
                said.into_iter()
                    .chain(reply.calls.iter().enumerate().map(call))
                    .collect()
            };
            json!({"role": "model", "parts": native.cloned().unwrap_or_else(rebuilt)})
        };
        let result = |(call, output): (&Call, _)| json!({"functionResponse": with_id(json!({"name": call.name, "response": {"output": output}}), call)});
        let parts: Value = answered(exchange)
            .map(result)
            .chain(exchange.message().map(|text| json!({"text": text})))
            .collect();
        exchange
            .reply
            .iter()
            .map(model)
            .chain([json!({"role": "user", "parts": parts})])
            .collect()
    }

    fn cap(&self, max_output: u64) -> Value {
        let mut config = json!({"maxOutputTokens": max_output});
        if !["gemini-1", "gemini-2.0", "gemma"]
            .iter()
            .any(|family| self.model.starts_with(family))
        {
            config["thinkingConfig"] = json!({"includeThoughts": true});
        }
        json!({"generationConfig": config})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Parts>::default()
    }
}

/// A schema without the keywords that Gemini refuses.
fn narrowed(schema: &Value) -> Value {
    let keyword = |(name, value): (&String, &Value)| match name.as_str() {
        "$schema" | "exclusiveMinimum" | "exclusiveMaximum" if !value.is_object() => None,
        "const" if !value.is_object() => Some(("enum".to_owned(), json!([value]))),
        _ => Some((name.clone(), narrowed(value))),
    };
    match schema {
        Value::Object(keywords) => Value::Object(keywords.iter().filter_map(keyword).collect()),
        Value::Array(items) => items.iter().map(narrowed).collect(),
        other => other.clone(),
    }
}

#[derive(Default)]
struct Parts(Vec<Value>);

impl Decoder for Parts {
    fn event(&mut self, chunk: &Value, reply: &mut Reply) -> Result<bool, Failure> {
        if let Some(reason) = chunk["promptFeedback"]["blockReason"].as_str() {
            return Err(Failure::blocked(reason));
        }
        let (candidate, usage) = (&chunk["candidates"][0], &chunk["usageMetadata"]);
        if usage["promptTokenCount"].is_number() {
            reply.usage = Some(Usage {
                input_tokens: number(&usage["promptTokenCount"]),
                cached_tokens: number(&usage["cachedContentTokenCount"]),
                output_tokens: number(&usage["candidatesTokenCount"])
                    + number(&usage["thoughtsTokenCount"]),
                cache_write_tokens: 0,
            });
        }
        for part in list(&candidate["content"]["parts"]) {
            let (is_thought, call) = (part["thought"] == true, &part["functionCall"]);
            if is_thought {
                &mut reply.thinking
            } else {
                &mut reply.text
            }
            .push_str(text(&part["text"]));
            if call.is_object() {
                reply.calls.push(Call::new(
                    text(&call["id"]),
                    text(&call["name"]),
                    call["args"].clone(),
                ));
            }
            if part["thoughtSignature"].is_string() || !is_thought && part["text"] != "" {
                self.0.push(part.clone());
            }
        }
        match text(&candidate["finishReason"]) {
            "" => return Ok(false),
            "STOP" => {}
            "MAX_TOKENS" | "CONTINUATION" => reply.cut_off = true,
            reason if reason.starts_with("MALFORMED") => {
                return Err(Failure {
                    usage: reply.usage,
                    ..Failure::broken(format!("the reply ended with {reason}"))
                });
            }
            reason => {
                return Err(Failure {
                    usage: reply.usage,
                    ..Failure::blocked(reason)
                });
            }
        }
        if self
            .0
            .iter()
            .any(|part| part["thoughtSignature"].is_string())
        {
            reply.native = native(std::mem::take(&mut self.0));
        }
        Ok(true)
    }
}
