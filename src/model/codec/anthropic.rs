//! Anthropic's Messages API.
//!
//! A reply is a list of content blocks. One that holds signed thinking has to go back exactly as
//! it came, so the decoder keeps the blocks as well as reading them.

use serde_json::{Value, json};

use super::{
    Codec, Decoder, Prompt, StreamState, answered_calls, append_text, argument_object, reply_text,
    signed_reasoning, usage,
};
use crate::domain::json::{number, text};
use crate::domain::{Call, Effort, Reply, ToolDef, Tuning, Usage};
use crate::model::RequestFailure;
use crate::state::Exchange;

/// From this version on a model takes a level of effort, and from the next it thinks unasked.
const FIRST_WITH_LEVELS: (u32, u32) = (4, 6);
const FIRST_TO_THINK_UNASKED: (u32, u32) = (5, 0);
const FEWEST_THINKING_TOKENS: u64 = 1024;

pub struct AnthropicCodec {
    model: String,
}

impl AnthropicCodec {
    pub fn new(model: &str) -> Self {
        Self {
            model: model.to_owned(),
        }
    }

    /// As in `claude-sonnet-5-5`. Any other server's model has none.
    fn version(&self) -> (u32, u32) {
        let parts = self.model.split_once("claude").map_or("", |(_, rest)| rest);
        // A longer number is a snapshot's date.
        let short_parts = parts.split(['-', '.']).filter(|part| part.len() <= 2);
        let mut numbers = short_parts.filter_map(|part| part.parse().ok());
        (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
    }
}

impl Codec for AnthropicCodec {
    fn path(&self) -> String {
        "/messages".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        let tools: Value = prompt.tools.iter().map(tool_definition).collect();
        json!({
            "model": self.model,
            "stream": true,
            // Anthropic caches a prefix only when asked to.
            "cache_control": {"type": "ephemeral"},
            "system": prompt.system,
            "tools": tools,
            "messages": [],
        })
    }

    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value> {
        let mut messages = Vec::new();
        if let Some(reply) = &exchange.reply {
            let content = native.cloned().unwrap_or_else(|| assistant_blocks(reply));
            messages.push(json!({"role": "assistant", "content": content}));
        }
        messages.push(json!({"role": "user", "content": user_blocks(exchange)}));
        messages
    }

    fn cap(&self, max_output: u64) -> Value {
        json!({"max_tokens": max_output})
    }

    /// This version of the API refuses a temperature.
    fn tuning(&self, tuning: Tuning, max_output: u64) -> Value {
        let version = self.version();
        if version < FIRST_WITH_LEVELS {
            let wanted = tuning.effort.map_or(0, Effort::thinking_tokens);
            let tokens = wanted.min(max_output / 2);
            let thinking = json!({"type": "enabled", "budget_tokens": tokens});
            return json!({"thinking": (tokens >= FEWEST_THINKING_TOKENS).then_some(thinking)});
        }
        // Without this display, even the words between two calls come back as empty thinking.
        let thinks = version >= FIRST_TO_THINK_UNASKED || tuning.effort > Some(Effort::None);
        let thinking = thinks.then(|| json!({"type": "adaptive", "display": "summarized"}));
        let effort = tuning.effort.map(|effort| effort.max(Effort::Low).name());
        json!({"thinking": thinking, "output_config": {"effort": effort}})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<AnthropicDecoder>::default()
    }
}

fn tool_definition(tool: &ToolDef) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        "input_schema": tool.parameters,
    })
}

fn assistant_blocks(reply: &Reply) -> Value {
    let mut blocks = Vec::new();
    if let Some(words) = reply_text(reply) {
        blocks.push(text_block(words));
    }
    for call in &reply.calls {
        blocks.push(json!({
            "type": "tool_use",
            "id": call.id,
            "name": call.name,
            "input": argument_object(call),
        }));
    }
    blocks.into()
}

fn user_blocks(exchange: &Exchange) -> Value {
    let mut blocks = Vec::new();
    for answered in answered_calls(exchange) {
        blocks.push(json!({
            "type": "tool_result",
            "tool_use_id": answered.call.id,
            "content": answered.result,
            "is_error": answered.failed,
        }));
    }
    if let Some(message) = exchange.message() {
        blocks.push(text_block(&message));
    }
    blocks.into()
}

fn text_block(words: &str) -> Value {
    json!({"type": "text", "text": words})
}

#[derive(Default)]
struct AnthropicDecoder {
    blocks: Vec<PartialBlock>,
    /// Token counts by Anthropic's names. A later count replaces an earlier one.
    counts: Value,
    /// The counts at the start of a message say nothing about its output.
    counts_are_final: bool,
}

/// A content block whose pieces are still arriving.
struct PartialBlock {
    index: Value,
    block: Value,
    /// A call's input, which is JSON only once all of it is there.
    input: String,
}

impl Decoder for AnthropicDecoder {
    fn read(&mut self, event: &Value, reply: &mut Reply) -> Result<StreamState, RequestFailure> {
        match text(&event["type"]) {
            "message_start" => self.update_counts(&event["message"]["usage"]),
            "content_block_start" => self.start_block(event, reply),
            "content_block_delta" => self.extend_block(event, reply),
            "message_delta" => {
                self.update_counts(&event["usage"]);
                self.counts_are_final = event["usage"]["output_tokens"].is_number();
                reply.usage = self.usage();
                read_stop_reason(text(&event["delta"]["stop_reason"]), reply)?;
            }
            "message_stop" => {
                self.finish_blocks(reply);
                return Ok(StreamState::Ended);
            }
            _ => {}
        }
        Ok(StreamState::Open)
    }

    fn has_unfinished_output(&self) -> bool {
        !self.blocks.is_empty()
    }
}

impl AnthropicDecoder {
    fn start_block(&mut self, event: &Value, reply: &mut Reply) {
        let block = &event["content_block"];
        if !block.is_object() {
            return;
        }
        reply.text.push_str(text(&block["text"]));
        self.blocks.push(PartialBlock {
            index: event["index"].clone(),
            block: block.clone(),
            input: String::new(),
        });
    }

    fn extend_block(&mut self, event: &Value, reply: &mut Reply) {
        let delta = &event["delta"];
        reply.text.push_str(text(&delta["text"]));
        reply.thinking.push_str(text(&delta["thinking"]));

        let mut blocks = self.blocks.iter_mut();
        let Some(partial) = blocks.rfind(|partial| partial.index == event["index"]) else {
            return;
        };
        partial.input.push_str(text(&delta["partial_json"]));
        for field in ["text", "thinking", "signature"] {
            if let Some(more) = delta[field].as_str() {
                append_text(&mut partial.block[field], more);
            }
        }
    }

    fn finish_blocks(&mut self, reply: &mut Reply) {
        let mut blocks = Vec::new();
        for mut partial in self.blocks.drain(..) {
            if partial.block["type"] == "tool_use" {
                reply.calls.push(partial.finish_call());
            }
            let block = partial.block;
            // The API sends blank text blocks, and refuses to take them back.
            let is_blank = block["type"] == "text" && text(&block["text"]).trim().is_empty();
            if !is_blank {
                blocks.push(block);
            }
        }
        // Thinking may not go back without the block that followed it.
        if blocks.iter().any(is_thinking) && !blocks.iter().all(is_thinking) {
            reply.native = Some(signed_reasoning(blocks));
        }
    }

    fn update_counts(&mut self, usage: &Value) {
        let Some(counts) = usage.as_object() else {
            return;
        };
        for (name, count) in counts {
            // A proxy may end with zeros for the input that it has counted at the start.
            if count.is_number() && (count != 0 || name == "output_tokens") {
                self.counts[name] = count.clone();
            }
        }
    }

    fn usage(&self) -> Option<Usage> {
        if !self.counts_are_final {
            return None;
        }
        let count = |name: &str| number(&self.counts[name]);
        let cached_tokens = count("cache_read_input_tokens");
        let cache_write_tokens = count("cache_creation_input_tokens");
        let usage = Usage {
            // Anthropic counts the cache beside the input, and we count it within.
            input_tokens: count("input_tokens") + cached_tokens + cache_write_tokens,
            cached_tokens,
            cache_write_tokens,
            output_tokens: count("output_tokens"),
        };
        usage::if_possible(usage, &self.counts)
    }
}

impl PartialBlock {
    /// Reads the block as a call, and gives the block its whole input.
    fn finish_call(&mut self) -> Call {
        let input = if self.input.is_empty() {
            self.block["input"].take()
        } else {
            std::mem::take(&mut self.input).into()
        };
        let call = Call::new(text(&self.block["id"]), text(&self.block["name"]), input);
        self.block["input"] = argument_object(&call);
        call
    }
}

fn read_stop_reason(reason: &str, reply: &mut Reply) -> Result<(), RequestFailure> {
    match reason {
        "max_tokens" | "model_context_window_exceeded" | "pause_turn" => reply.cut_off = true,
        "refusal" => return Err(RequestFailure::blocked(reason)),
        _ => {}
    }
    Ok(())
}

/// True for `thinking` and for `redacted_thinking`.
fn is_thinking(block: &Value) -> bool {
    text(&block["type"]).ends_with("thinking")
}
