//! Chat Completions, as OpenRouter, LiteLLM and most other servers speak it.

use serde_json::{Map, Value, json};

use super::Failure;
use super::codec::{
    Codec, Decoder, Prompt, answered, append, arguments, function, list, native, number, text,
    words,
};
use crate::domain::json::dollars;
use crate::domain::{Billing, Call, Reply, Usage};
use crate::state::Exchange;

pub struct Chat {
    model: String,
    extras: Map<String, Value>,
}

impl Chat {
    pub fn plain(model: &str) -> Self {
        Self {
            model: model.to_owned(),
            extras: Map::new(),
        }
    }

    pub fn open_router(model: &str, billing: Billing) -> Self {
        let mut chat = Self::plain(model);
        if model.starts_with("anthropic/") {
            chat.extras
                .insert("cache_control".into(), json!({"type": "ephemeral"}));
        }
        if let Billing::Priced(price) = billing {
            // Otherwise the call could be routed to a host that charges more than was reserved.
            let (prompt, completion) = price.long.map_or((price.input, price.output), |long| {
                (long.input, long.output)
            });
            chat.extras.insert(
                "provider".into(),
                json!({"max_price": {"prompt": prompt, "completion": completion}}),
            );
        }
        chat
    }
}

impl Codec for Chat {
    fn path(&self) -> String {
        "/chat/completions".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        let mut frame =
            json!({"model": self.model, "stream": true, "stream_options": {"include_usage": true}});
        self.extras
            .iter()
            .for_each(|(name, value)| frame[name] = value.clone());
        if !prompt.tools.is_empty() {
            frame["tools"] = prompt.tools.iter().map(function).collect();
        }
        frame["messages"] = json!([{"role": "system", "content": prompt.system}]);
        frame
    }

    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value> {
        let assistant = |reply: &Reply| {
            let mut message = json!({"role": "assistant", "content": words(reply)});
            if !reply.calls.is_empty() {
                let call = |call: &Call| {
                    let function =
                        json!({"name": call.name, "arguments": arguments(call).to_string()});
                    json!({"id": call.id, "type": "function", "function": function})
                };
                message["tool_calls"] = reply.calls.iter().map(call).collect();
            }
            if self.model.contains("deepseek") {
                message["reasoning_content"] = " ".into();
            }
            native
                .and_then(Value::as_object)
                .into_iter()
                .flatten()
                .for_each(|(name, value)| message[name] = value.clone());
            message
        };
        let result = |(call, result): (&Call, _)| json!({"role": "tool", "tool_call_id": call.id, "content": result});
        let message = exchange
            .message()
            .map(|message| json!({"role": "user", "content": message}));
        exchange
            .reply
            .iter()
            .map(assistant)
            .chain(answered(exchange).map(result))
            .chain(message)
            .collect()
    }

    fn cap(&self, max_output: u64) -> Value {
        // OpenAI's models refuse the old name, and other servers ignore the new one.
        let openai = ["gpt-4", "gpt-5", "gpt-6", "o1", "o3", "o4"]
            .iter()
            .any(|family| self.model.starts_with(family));
        json!({if openai { "max_completion_tokens" } else { "max_tokens" }: max_output})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Chunks>::default()
    }
}

#[derive(Default)]
struct Chunks {
    /// Index, id, name and arguments so far.
    calls: Vec<(Value, String, String, String)>,
    details: Vec<Value>,
    plain_reasoning: bool,
}

impl Decoder for Chunks {
    fn event(&mut self, chunk: &Value, reply: &mut Reply) -> Result<bool, Failure> {
        if chunk == "[DONE]" {
            self.finish(reply);
            return Ok(true);
        }
        if chunk["usage"]["prompt_tokens"].is_number() {
            read_usage(&chunk["usage"], reply);
        }
        let delta = &chunk["choices"][0]["delta"];
        reply
            .text
            .extend([text(&delta["content"]), text(&delta["refusal"])]);
        reply.thinking.push_str(
            delta["reasoning_content"]
                .as_str()
                .unwrap_or(text(&delta["reasoning"])),
        );
        self.plain_reasoning |= !text(&delta["reasoning_content"]).is_empty();
        list(&delta["reasoning_details"])
            .iter()
            .for_each(|detail| self.join_detail(detail));
        list(&delta["tool_calls"])
            .iter()
            .for_each(|piece| self.join_call(piece));
        match text(&chunk["choices"][0]["finish_reason"]) {
            "length" => reply.cut_off = true,
            "content_filter" => return Err(Failure::blocked("content_filter")),
            "error" => return Err(Failure::broken("the upstream failed during the reply")),
            _ => {}
        }
        Ok(false)
    }
}

impl Chunks {
    fn join_call(&mut self, piece: &Value) {
        let (id, function) = (text(&piece["id"]), &piece["function"]);
        let more = match &function["arguments"] {
            whole @ Value::Object(_) => whole.to_string(),
            more => text(more).to_owned(),
        };
        // Some servers give every call the same index, and only a new id tells them apart.
        match self
            .calls
            .iter_mut()
            .rfind(|call| call.0 == piece["index"] && (id.is_empty() || call.1 == id))
        {
            Some(call) => call.3.push_str(&more),
            None => self.calls.push((
                piece["index"].clone(),
                id.into(),
                text(&function["name"]).into(),
                more,
            )),
        }
    }

    fn join_detail(&mut self, piece: &Value) {
        let same = |detail: &&mut Value| {
            detail["index"] == piece["index"] && detail["type"] == piece["type"]
        };
        let Some(fields) = piece.as_object() else {
            return;
        };
        let Some(detail) = self
            .details
            .iter_mut()
            .find(same)
            .filter(|detail| detail["data"].is_null())
        else {
            return self.details.push(piece.clone());
        };
        for (name, value) in fields
            .iter()
            .filter(|(_, value)| !value.is_null() && *value != "")
        {
            match name.as_str() {
                "text" | "summary" => append(&mut detail[name], text(value)),
                _ => detail[name] = value.clone(),
            }
        }
    }

    fn finish(&mut self, reply: &mut Reply) {
        reply.calls = self
            .calls
            .drain(..)
            .map(|(_, id, name, arguments)| Call::new(&id, &name, arguments.into()))
            .collect();
        if !self.details.is_empty() {
            reply.native = native(json!({"reasoning_details": self.details}));
        } else if self.plain_reasoning {
            reply.native = native(json!({"reasoning_content": reply.thinking}));
        }
    }
}

fn read_usage(usage: &Value, reply: &mut Reply) {
    let details = &usage["prompt_tokens_details"];
    reply.usage = Some(Usage {
        input_tokens: number(&usage["prompt_tokens"]),
        cached_tokens: number(&details["cached_tokens"]),
        cache_write_tokens: number(&details["cache_write_tokens"]),
        output_tokens: number(&usage["completion_tokens"]),
    });
    let upstream = dollars(&usage["cost_details"]["upstream_inference_cost"])
        .filter(|_| usage["is_byok"] == true);
    reply.billed = dollars(&usage["cost"]).map(|cost| cost + upstream.unwrap_or_default());
}
