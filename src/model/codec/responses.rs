//! OpenAI's Responses API.
//!
//! Nothing is stored at OpenAI, so encrypted reasoning has to go back with each request, among
//! the other items of its reply and in their order.

use serde_json::{Value, json};

use super::{
    Codec, Decoder, Prompt, StreamState, answered_calls, argument_object, reply_text,
    signed_reasoning, usage, user_message,
};
use crate::domain::json::{list, text};
use crate::domain::{Call, Effort, Reply, ToolDef, Tuning};
use crate::model::{Remedy, RequestFailure};
use crate::state::Exchange;

/// Only these errors pass by themselves. Any other code is a rule that the request has broken.
const PASSING_CODES: [&str; 4] = [
    "server_error",
    "rate_limit_exceeded",
    "server_is_overloaded",
    "slow_down",
];

/// The items that the client has to answer. We offer only functions, but other programs do not.
const CALL_TYPES: [&str; 4] = [
    "function_call",
    "custom_tool_call",
    "local_shell_call",
    "tool_search_call",
];

pub struct ResponsesCodec {
    model: String,
}

impl ResponsesCodec {
    pub fn new(model: &str) -> Self {
        Self {
            model: model.to_owned(),
        }
    }

    /// The gpt-4 family does not, and refuses to be asked for it.
    fn may_reason(&self) -> bool {
        !self.model.starts_with("gpt-4")
    }
}

impl Codec for ResponsesCodec {
    fn path(&self) -> String {
        "/responses".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        let mut frame = json!({
            "model": self.model,
            "stream": true,
            "store": false,
            // A project can be set to a dearer tier than the one that our prices are for.
            "service_tier": "default",
        });
        if self.may_reason() {
            frame["include"] = json!(["reasoning.encrypted_content"]);
        }
        frame["instructions"] = prompt.system.into();
        frame["tools"] = prompt.tools.iter().map(tool_definition).collect();
        frame["input"] = json!([]);
        frame
    }

    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value> {
        let mut items = native.map(list).unwrap_or_default().to_vec();
        if items.is_empty()
            && let Some(reply) = &exchange.reply
        {
            items = assistant_items(reply);
        }
        for answered in answered_calls(exchange) {
            items.push(json!({
                "type": "function_call_output",
                "call_id": answered.call.id,
                "output": answered.result,
            }));
        }
        if let Some(message) = exchange.message() {
            items.push(user_message(&message));
        }
        items
    }

    fn cap(&self, max_output: u64) -> Value {
        json!({"max_output_tokens": max_output})
    }

    fn tuning(&self, tuning: Tuning, _max_output: u64) -> Value {
        let effort = tuning.effort.map(|effort| effort.min(Effort::Xhigh).name());
        let reasoning = self
            .may_reason()
            .then(|| json!({"summary": "auto", "effort": effort}));
        json!({"reasoning": reasoning, "temperature": tuning.temperature})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<ResponsesDecoder>::default()
    }
}

fn tool_definition(tool: &ToolDef) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        // Strict mode allows no optional parameters.
        "strict": false,
    })
}

fn assistant_items(reply: &Reply) -> Vec<Value> {
    let mut items = Vec::new();
    if let Some(words) = reply_text(reply) {
        // OpenAI also takes a bare role and text, but llama.cpp does not.
        let content = json!([{"type": "output_text", "text": words}]);
        items.push(json!({"type": "message", "role": "assistant", "content": content}));
    }
    for call in &reply.calls {
        items.push(json!({
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": argument_object(call).to_string(),
        }));
    }
    items
}

#[derive(Default)]
struct ResponsesDecoder {
    finished_items: Vec<Value>,
    has_begun_an_item: bool,
}

impl Decoder for ResponsesDecoder {
    fn read(&mut self, event: &Value, reply: &mut Reply) -> Result<StreamState, RequestFailure> {
        let response = &event["response"];
        let delta = text(&event["delta"]);
        if response["usage"].is_object() {
            reply.usage = usage::in_openai_s_form(&response["usage"], "input", "output");
        }
        match text(&event["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => reply.text.push_str(delta),
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                reply.thinking.push_str(delta);
            }
            "response.reasoning_summary_part.added" if !reply.thinking.is_empty() => {
                reply.thinking.push_str("\n\n");
            }
            "response.output_item.added" => self.has_begun_an_item = true,
            "response.output_item.done" => self.finished_items.push(event["item"].clone()),
            "response.failed" => return Err(failure_of(response)),
            "error" => return Err(failure_of(event)),
            "response.incomplete" => {
                let reason = text(&response["incomplete_details"]["reason"]);
                if reason != "max_output_tokens" {
                    return Err(RequestFailure::blocked(reason));
                }
                reply.cut_off = true;
                self.finish(reply);
                return Ok(StreamState::Ended);
            }
            "response.completed" => {
                self.finish(reply);
                return Ok(StreamState::Ended);
            }
            _ => {}
        }
        Ok(StreamState::Open)
    }

    fn has_unfinished_output(&self) -> bool {
        self.has_begun_an_item || !self.finished_items.is_empty()
    }
}

impl ResponsesDecoder {
    fn finish(&mut self, reply: &mut Reply) {
        // Some servers send no deltas, and only the finished items.
        if reply.text.is_empty() {
            reply.text = self.words_of("message", "content");
        }
        if reply.thinking.is_empty() {
            reply.thinking = self.words_of("reasoning", "summary");
        }
        let is_for_the_client = |item: &&Value| CALL_TYPES.contains(&text(&item["type"]));
        let calls = self.finished_items.iter().filter(is_for_the_client);
        reply.calls.extend(calls.map(call_in_item));

        let mut items = std::mem::take(&mut self.finished_items);
        // Reasoning may not go back without the item that followed it.
        while items.last().is_some_and(|item| item["type"] == "reasoning") {
            items.pop();
        }
        if items.iter().any(must_go_back_unchanged) {
            reply.native = Some(signed_reasoning(items));
        }
    }

    fn items_of(&self, kind: &str) -> impl Iterator<Item = &Value> {
        let items = self.finished_items.iter();
        items.filter(move |item| item["type"] == kind)
    }

    /// The words in all items of one kind, whose parts are listed under `field`.
    fn words_of(&self, kind: &str, field: &str) -> String {
        let mut words = String::new();
        for item in self.items_of(kind) {
            for part in list(&item[field]) {
                words.push_str(text(&part["text"]));
                words.push_str(text(&part["refusal"]));
            }
        }
        words
    }
}

/// The call that an item of any type stands for.
pub fn call_in_item(item: &Value) -> Call {
    let kind = text(&item["type"]);
    let arguments = match kind {
        // A custom tool takes raw text, such as a patch.
        "custom_tool_call" => json!({"input": item["input"]}),
        "web_search_call" | "local_shell_call" => item["action"].clone(),
        "image_generation_call" => json!({"prompt": item["revised_prompt"]}),
        _ => item["arguments"].clone(),
    };
    // The provider's own tools are named only by the type of their items.
    let name = item["name"]
        .as_str()
        .unwrap_or(kind.trim_end_matches("_call"));
    let id = item["call_id"].as_str().unwrap_or(text(&item["id"]));
    Call::new(id, name, arguments)
}

/// Neither encrypted reasoning nor a message's `phase` can be rebuilt from a [`Reply`].
fn must_go_back_unchanged(item: &Value) -> bool {
    item["encrypted_content"].is_string() || item["phase"].is_string()
}

fn failure_of(holder: &Value) -> RequestFailure {
    let mut failure = RequestFailure::in_stream(holder);
    let code = holder["error"]["code"].as_str().or(holder["code"].as_str());
    if code.is_some_and(|code| !PASSING_CODES.contains(&code))
        && matches!(failure.remedy, Remedy::Retry(_))
    {
        failure.remedy = Remedy::GiveUp;
    }
    failure
}
