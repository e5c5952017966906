//! Anthropic's Messages API.

use serde_json::{Map, Value, json};

use super::Failure;
use super::codec::{
    Codec, Decoder, Prompt, answered, append, arguments, native, number, text, words,
};
use crate::domain::{Call, Reply, ToolDef, Usage};
use crate::state::Exchange;

pub struct Anthropic {
    pub model: String,
}

impl Codec for Anthropic {
    fn path(&self) -> String {
        "/messages".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        let tool = |tool: &ToolDef| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters});
        json!({
            "model": self.model,
            "stream": true,
            "cache_control": {"type": "ephemeral"},
            "system": prompt.system,
            "tools": prompt.tools.iter().map(tool).collect::<Value>(),
            "messages": [],
        })
    }

    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value> {
        let said = |words: &str| json!({"type": "text", "text": words});
        let assistant = |reply: &Reply| {
            let call = |call: &Call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments(call)});
            let rebuilt = || {
                words(reply)
                    .map(said)
                    .into_iter()
                    .chain(reply.calls.iter().map(call))
                    .collect()
            };
            json!({"role": "assistant", "content": native.cloned().unwrap_or_else(rebuilt)})
        };
        let result = |(at, (call, result)): (usize, (&Call, &str))| json!({"type": "tool_result", "tool_use_id": call.id, "content": result, "is_error": exchange.failed(at)});
        let content: Value = answered(exchange)
            .enumerate()
            .map(result)
            .chain(exchange.message().as_deref().map(said))
            .collect();
        exchange
            .reply
            .iter()
            .map(assistant)
            .chain([json!({"role": "user", "content": content})])
            .collect()
    }

    fn cap(&self, max_output: u64) -> Value {
        json!({"max_tokens": max_output})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Blocks>::default()
    }
}

#[derive(Default)]
struct Blocks {
    /// Index, block, and the JSON of a call's input so far.
    blocks: Vec<(Value, Value, String)>,
    usage: Map<String, Value>,
    /// The usage at the start of a message says nothing about its output.
    usage_is_final: bool,
}

impl Decoder for Blocks {
    fn event(&mut self, event: &Value, reply: &mut Reply) -> Result<bool, Failure> {
        let delta = &event["delta"];
        match text(&event["type"]) {
            "message_start" => self.replace_usage(&event["message"]["usage"]),
            "content_block_start" if event["content_block"].is_object() => {
                reply.text.push_str(text(&event["content_block"]["text"]));
                self.blocks.push((
                    event["index"].clone(),
                    event["content_block"].clone(),
                    String::new(),
                ));
            }
            "content_block_delta" => {
                reply.text.push_str(text(&delta["text"]));
                reply.thinking.push_str(text(&delta["thinking"]));
                if let Some((_, block, input)) = self
                    .blocks
                    .iter_mut()
                    .rfind(|(index, ..)| *index == event["index"])
                {
                    input.push_str(text(&delta["partial_json"]));
                    for field in ["text", "thinking", "signature"]
                        .into_iter()
                        .filter(|field| delta[field].is_string())
                    {
                        append(&mut block[field], text(&delta[field]));
                    }
                }
            }
            "message_delta" => {
                self.replace_usage(&event["usage"]);
                self.usage_is_final = event["usage"]["output_tokens"].is_number();
                match text(&delta["stop_reason"]) {
                    "max_tokens" | "model_context_window_exceeded" | "pause_turn" => {
                        reply.cut_off = true
                    }
                    "refusal" => return Err(Failure::blocked("refusal")),
                    _ => {}
                }
            }
            "message_stop" => {
                self.finish(reply);
                return Ok(true);
            }
            _ => {}
        }
        Ok(false)
    }
}

impl Blocks {
    fn replace_usage(&mut self, usage: &Value) {
        let counts = usage
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, count)| count.is_number());
        self.usage
            .extend(counts.map(|(name, count)| (name.clone(), count.clone())));
    }

    fn finish(&mut self, reply: &mut Reply) {
        let count = |name: &str| self.usage.get(name).map_or(0, number);
        let (cached_tokens, cache_write_tokens) = (
            count("cache_read_input_tokens"),
            count("cache_creation_input_tokens"),
        );
        let (input_tokens, output_tokens) = (
            count("input_tokens") + cached_tokens + cache_write_tokens,
            count("output_tokens"),
        );
        reply.usage = self.usage_is_final.then_some(Usage {
            input_tokens,
            cached_tokens,
            cache_write_tokens,
            output_tokens,
        });

        let mut content = Vec::new();
        for (_, mut block, input) in self.blocks.drain(..) {
            if block["type"] == "tool_use" {
                let input = if input.is_empty() {
                    block["input"].take()
                } else {
                    input.into()
                };
                let call = Call::new(text(&block["id"]), text(&block["name"]), input);
                block["input"] = arguments(&call);
                reply.calls.push(call);
            }
            if block["type"] != "text" || !text(&block["text"]).trim().is_empty() {
                content.push(block);
            }
        }
        let is_reasoning = |block: &Value| text(&block["type"]).ends_with("thinking");
        if content.iter().any(is_reasoning) && !content.iter().all(is_reasoning) {
            reply.native = native(content);
        }
    }
}
