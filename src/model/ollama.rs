//! Ollama's own chat format. A model without tool support is driven through a JSON schema instead.

use serde_json::{Map, Value, json};

use super::Failure;
use super::codec::{
    Codec, Decoder, Prompt, answered, arguments, function, list, number, text, words,
};
use crate::domain::{Call, Reply, ToolDef, Usage};
use crate::state::Exchange;

/// The pseudo-tool through which a schema-driven model stops.
pub const FINISH: &str = "finish";

pub struct Ollama {
    pub model: String,
    pub window: u64,
    pub tools: bool,
    pub thinks: bool,
    pub options: Map<String, Value>,
}

impl Codec for Ollama {
    fn path(&self) -> String {
        "/api/chat".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        // Without these two, Ollama drops old messages in silence.
        let mut frame =
            json!({"model": self.model, "stream": true, "truncate": false, "shift": false});
        let mut system = prompt.system.to_owned();
        if self.thinks {
            frame["think"] = true.into();
        }
        if let Some(format) = prompt.format {
            frame["format"] = format.clone();
        } else if self.tools && !prompt.tools.is_empty() {
            frame["tools"] = prompt.tools.iter().map(function).collect();
        } else if !prompt.tools.is_empty() {
            let (instructions, schema) = schema_for(prompt.tools);
            system.push_str(&instructions);
            frame["format"] = schema;
        }
        frame["messages"] = json!([{"role": "system", "content": system}]);
        frame
    }

    fn items(&self, exchange: &Exchange, _: Option<&Value>) -> Vec<Value> {
        let mut items = Vec::new();
        match &exchange.reply {
            Some(reply) if self.tools || reply.calls.is_empty() => {
                let mut message =
                    json!({"role": "assistant", "content": words(reply).unwrap_or_default()});
                if self.thinks && !reply.thinking.is_empty() {
                    message["thinking"] = reply.thinking.as_str().into();
                }
                if !reply.calls.is_empty() {
                    let call = |call: &Call| json!({"function": {"name": call.name, "arguments": arguments(call)}});
                    message["tool_calls"] = reply.calls.iter().map(call).collect();
                }
                items.push(message);
                let result = |(call, result): (&Call, _)| json!({"role": "tool", "tool_name": call.name, "content": result});
                items.extend(answered(exchange).map(result));
            }
            Some(reply) => {
                for (call, result) in answered(exchange) {
                    let said = json!({"thought": reply.text, "tool": call.name, "arguments": arguments(call)});
                    items.push(json!({"role": "assistant", "content": said.to_string()}));
                    items.push(json!({"role": "user", "content": format!("Result of {}:\n{result}", call.name)}));
                }
            }
            None => {}
        }
        items.extend(
            exchange
                .message()
                .map(|message| json!({"role": "user", "content": message})),
        );
        items
    }

    fn cap(&self, max_output: u64) -> Value {
        let mut options = self.options.clone();
        options.extend([
            ("num_ctx".into(), self.window.into()),
            ("num_predict".into(), max_output.into()),
        ]);
        json!({"options": options})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(Lines)
    }
}

fn schema_for(tools: &[ToolDef]) -> (String, Value) {
    let parameters = json!({"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]});
    let finish = ToolDef {
        name: FINISH.into(),
        description: "Stop, with your final answer.".into(),
        parameters,
    };
    let mut instructions = String::from(
        "\n\nReply with one JSON object: {\"thought\": ..., \"tool\": ..., \"arguments\": {...}}. The tools:",
    );
    let mut choices = Vec::new();
    for tool in tools.iter().chain([&finish]) {
        let names: Vec<_> = tool.parameters["properties"]
            .as_object()
            .into_iter()
            .flat_map(Map::keys)
            .cloned()
            .collect();
        instructions.push_str(&format!(
            "\n{}({}): {}",
            tool.name,
            names.join(", "),
            tool.description
        ));
        let properties = json!({"thought": {"type": "string"}, "tool": {"enum": [tool.name]}, "arguments": tool.parameters});
        choices.push(json!({"type": "object", "properties": properties, "required": ["thought", "tool", "arguments"]}));
    }
    (instructions, json!({"anyOf": choices}))
}

struct Lines;

impl Decoder for Lines {
    fn event(&mut self, line: &Value, reply: &mut Reply) -> Result<bool, Failure> {
        reply.text.push_str(text(&line["message"]["content"]));
        reply.thinking.push_str(text(&line["message"]["thinking"]));
        for call in list(&line["message"]["tool_calls"]) {
            let function = &call["function"];
            reply.calls.push(Call::new(
                text(&call["id"]),
                text(&function["name"]),
                function["arguments"].clone(),
            ));
        }
        if line["done"] == true {
            reply.cut_off = line["done_reason"] == "length";
            let (input_tokens, output_tokens) = (
                number(&line["prompt_eval_count"]),
                number(&line["eval_count"]),
            );
            reply.usage = line.get("eval_count").map(|_| Usage {
                input_tokens,
                output_tokens,
                ..Usage::default()
            });
        }
        Ok(line["done"] == true)
    }
}
