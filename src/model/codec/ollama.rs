//! Ollama's own chat format.
//!
//! A model without tool support is driven through a JSON schema instead: each of its replies is
//! one object that names a tool, which [`text_calls`](crate::model::text_calls) reads as a call.

use serde_json::{Map, Value, json};

use super::{
    Codec, Decoder, Prompt, StreamState, answered_calls, argument_object, function_tool,
    reply_text, user_message,
};
use crate::domain::json::{list, number, text};
use crate::domain::{Call, Effort, Reply, ToolDef, Tuning, Usage};
use crate::model::RequestFailure;
use crate::state::Exchange;

/// The schema allows nothing but calls, so a model that it drives stops by calling this.
pub const FINISH_TOOL: &str = "finish";

#[derive(Default)]
pub struct OllamaCodec {
    pub model: String,
    pub window: u64,
    pub calls_tools: bool,
    pub thinks: bool,
    /// The person's own options, such as `temperature`.
    pub options: Map<String, Value>,
}

impl Codec for OllamaCodec {
    fn path(&self) -> String {
        "/api/chat".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        let mut frame = json!({
            "model": self.model,
            "stream": true,
            // Without these two, Ollama drops old messages in silence.
            "truncate": false,
            "shift": false,
        });
        let mut system = prompt.system.to_owned();
        let has_tools = !prompt.tools.is_empty();
        if let Some(format) = prompt.format {
            frame["format"] = format.clone();
        } else if has_tools && self.calls_tools {
            frame["tools"] = prompt.tools.iter().map(function_tool).collect();
        } else if has_tools {
            let mut tools = prompt.tools.to_vec();
            tools.push(finish_tool());
            system.push_str(&schema_instructions(&tools));
            frame["format"] = call_schema(&tools);
        }
        frame["messages"] = json!([{"role": "system", "content": system}]);
        frame
    }

    fn items(&self, exchange: &Exchange, _native: Option<&Value>) -> Vec<Value> {
        let mut messages = match &exchange.reply {
            None => Vec::new(),
            Some(reply) if self.calls_tools || reply.calls.is_empty() => {
                self.native_messages(reply, exchange)
            }
            Some(reply) => schema_messages(reply, exchange),
        };
        if let Some(message) = exchange.message() {
            messages.push(user_message(&message));
        }
        messages
    }

    fn cap(&self, max_output: u64) -> Value {
        let mut options = self.options.clone();
        options.insert("num_ctx".into(), self.window.into());
        options.insert("num_predict".into(), max_output.into());
        json!({"options": options})
    }

    fn tuning(&self, tuning: Tuning, _max_output: u64) -> Value {
        let think = self.thinks.then(|| match tuning.effort {
            // The others only think or do not.
            Some(effort) if self.model.contains("gpt-oss") => {
                json!(effort.clamp(Effort::Low, Effort::High).name())
            }
            effort => json!(effort != Some(Effort::None)),
        });
        json!({"think": think, "options": {"temperature": tuning.temperature}})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(OllamaDecoder)
    }
}

impl OllamaCodec {
    /// A reply and its results, with calls as Ollama's own `tool_calls`.
    fn native_messages(&self, reply: &Reply, exchange: &Exchange) -> Vec<Value> {
        let content = reply_text(reply).unwrap_or_default();
        let mut assistant = json!({"role": "assistant", "content": content});
        if self.thinks && !reply.thinking.is_empty() {
            assistant["thinking"] = reply.thinking.as_str().into();
        }
        if !reply.calls.is_empty() {
            assistant["tool_calls"] = reply.calls.iter().map(tool_call).collect();
        }
        let mut messages = vec![assistant];
        for answered in answered_calls(exchange) {
            messages.push(json!({
                "role": "tool",
                "tool_name": answered.call.name,
                "content": answered.result,
            }));
        }
        messages
    }
}

fn tool_call(call: &Call) -> Value {
    json!({"function": {"name": call.name, "arguments": argument_object(call)}})
}

/// A reply and its results as plain turns, with each call written as the schema demands it.
fn schema_messages(reply: &Reply, exchange: &Exchange) -> Vec<Value> {
    let mut messages = Vec::new();
    for answered in answered_calls(exchange) {
        let call = answered.call;
        let said = json!({
            "thought": reply.text,
            "tool": call.name,
            "arguments": argument_object(call),
        });
        messages.push(json!({"role": "assistant", "content": said.to_string()}));
        let result = format!("Result of {}:\n{}", call.name, answered.result);
        messages.push(user_message(&result));
    }
    messages
}

fn finish_tool() -> ToolDef {
    ToolDef {
        name: FINISH_TOOL.into(),
        description: "Stop, with your final answer.".into(),
        parameters: json!({
            "type": "object",
            "properties": {"answer": {"type": "string"}},
            "required": ["answer"],
        }),
    }
}

/// The schema only constrains the model and is not shown to it, so the tools are also described.
fn schema_instructions(tools: &[ToolDef]) -> String {
    let mut instructions = String::from(
        "\n\nReply with one JSON object: \
         {\"thought\": ..., \"tool\": ..., \"arguments\": {...}}. The tools:",
    );
    for tool in tools {
        let parameters = parameter_names(tool).join(", ");
        let line = format!("\n{}({parameters}): {}", tool.name, tool.description);
        instructions.push_str(&line);
    }
    instructions
}

fn parameter_names(tool: &ToolDef) -> Vec<&str> {
    match tool.parameters["properties"].as_object() {
        Some(properties) => properties.keys().map(String::as_str).collect(),
        None => Vec::new(),
    }
}

/// Allows exactly one call of one of the tools.
fn call_schema(tools: &[ToolDef]) -> Value {
    let mut choices = Vec::new();
    for tool in tools {
        choices.push(json!({
            "type": "object",
            "properties": {
                "thought": {"type": "string"},
                "tool": {"enum": [tool.name]},
                "arguments": tool.parameters,
            },
            "required": ["thought", "tool", "arguments"],
        }));
    }
    json!({"anyOf": choices})
}

pub struct OllamaDecoder;

impl Decoder for OllamaDecoder {
    fn read(&mut self, line: &Value, reply: &mut Reply) -> Result<StreamState, RequestFailure> {
        let message = &line["message"];
        reply.text.push_str(text(&message["content"]));
        // A watched agent may send a bare prompt, whose answer is no message.
        reply.text.push_str(text(&line["response"]));
        reply.thinking.push_str(text(&message["thinking"]));
        for call in list(&message["tool_calls"]) {
            let id = text(&call["id"]);
            let name = text(&call["function"]["name"]);
            let arguments = call["function"]["arguments"].clone();
            reply.calls.push(Call::new(id, name, arguments));
        }
        if line["done"] != true {
            return Ok(StreamState::Open);
        }
        reply.cut_off = line["done_reason"] == "length";
        if let Some(output_tokens) = line.get("eval_count") {
            reply.usage = Some(Usage {
                input_tokens: number(&line["prompt_eval_count"]),
                output_tokens: number(output_tokens),
                ..Usage::default()
            });
        }
        Ok(StreamState::Ended)
    }
}
