//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::Failure;
use super::codec::{
    Codec, Decoder, Prompt, answered, arguments, list, native, number, text, words,
};
use crate::domain::{Call, Reply, ToolDef, Usage};
use crate::state::Exchange;

pub struct Responses {
    pub model: String,
}

impl Codec for Responses {
    fn path(&self) -> String {
        "/responses".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        let tool = |ToolDef {
                        name,
                        description,
                        parameters,
                    }: &ToolDef| json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false});
        let mut frame =
            json!({"model": self.model, "stream": true, "store": false, "service_tier": "default"});
        // The gpt-4 family does not reason, and refuses to be asked for it.
        if !self.model.starts_with("gpt-4") {
            frame["include"] = json!(["reasoning.encrypted_content"]);
        }
        frame["instructions"] = prompt.system.into();
        frame["tools"] = prompt.tools.iter().map(tool).collect();
        frame["input"] = json!([]);
        frame
    }

    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value> {
        let mut items = native.map(list).unwrap_or_default().to_vec();
        if let Some(reply) = exchange.reply.as_ref().filter(|_| items.is_empty()) {
            items.extend(words(reply).map(|words| json!({"role": "assistant", "content": words})));
            items.extend(reply.calls.iter().map(|call| {
                let arguments = arguments(call).to_string();
                json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments})
            }));
        }
        let result = |(call, output): (&Call, _)| json!({"type": "function_call_output", "call_id": call.id, "output": output});
        items.extend(answered(exchange).map(result));
        items.extend(
            exchange
                .message()
                .map(|message| json!({"role": "user", "content": message})),
        );
        items
    }

    fn cap(&self, max_output: u64) -> Value {
        json!({"max_output_tokens": max_output})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Items>::default()
    }
}

#[derive(Default)]
struct Items(Vec<Value>);

impl Decoder for Items {
    fn event(&mut self, event: &Value, reply: &mut Reply) -> Result<bool, Failure> {
        let response = &event["response"];
        match text(&event["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => {
                reply.text.push_str(text(&event["delta"]))
            }
            "response.reasoning_summary_text.delta" => {
                reply.thinking.push_str(text(&event["delta"]))
            }
            "response.output_item.done" => self.0.push(event["item"].clone()),
            "response.failed" => return Err(Failure::in_stream(response)),
            "error" => return Err(Failure::in_stream(event)),
            "response.incomplete"
                if response["incomplete_details"]["reason"] != "max_output_tokens" =>
            {
                return Err(Failure::blocked(text(
                    &response["incomplete_details"]["reason"],
                )));
            }
            kind @ ("response.completed" | "response.incomplete") => {
                reply.cut_off = kind == "response.incomplete";
                self.finish(&response["usage"], reply);
                return Ok(true);
            }
            _ => {}
        }
        Ok(false)
    }
}

impl Items {
    fn finish(&mut self, usage: &Value, reply: &mut Reply) {
        let of = |kind: &'static str| self.0.iter().filter(move |item| item["type"] == kind);
        let joined = |kind, field: &str| -> String {
            of(kind)
                .flat_map(|item| list(&item[field]))
                .flat_map(|part| [text(&part["text"]), text(&part["refusal"])])
                .collect()
        };
        if reply.text.is_empty() {
            reply.text = joined("message", "content");
        }
        if reply.thinking.is_empty() {
            reply.thinking = joined("reasoning", "summary");
        }
        let call = |item: &Value| {
            Call::new(
                text(&item["call_id"]),
                text(&item["name"]),
                item["arguments"].clone(),
            )
        };
        reply.calls = of("function_call").map(call).collect();
        reply.usage = usage["input_tokens"].is_number().then(|| Usage {
            input_tokens: number(&usage["input_tokens"]),
            cached_tokens: number(&usage["input_tokens_details"]["cached_tokens"]),
            cache_write_tokens: number(&usage["input_tokens_details"]["cache_write_tokens"]),
            output_tokens: number(&usage["output_tokens"]),
        });
        // Reasoning may not go back without the item that followed it.
        while self.0.pop_if(|item| item["type"] == "reasoning").is_some() {}
        if self
            .0
            .iter()
            .any(|item| item["encrypted_content"].is_string() || item["phase"].is_string())
        {
            reply.native = native(std::mem::take(&mut self.0));
        }
    }
}
