//! Wire formats: how a prompt is written for a server, and how its streamed answer is read.
//!
//! A codec does no I/O. The same prompt must always give the same bytes, because the journal
//! stores each request as an addition to the last and providers cache by prefix.

pub mod anthropic;
pub mod chat;
pub mod gemini;
pub mod ollama;
pub mod responses;
pub mod tuned;
mod usage;

use serde_json::{Value, json};

use super::RequestFailure;
use crate::domain::{Call, Native, Reply, ToolDef, Tuning};
use crate::state::{Conversation, Exchange};

/// A wire format.
pub trait Codec: Send + Sync {
    /// Where requests go, below the provider's base URL.
    fn path(&self) -> String;

    /// The request without the conversation. Its last field must be the array that the
    /// conversation is appended to.
    fn frame(&self, prompt: &Prompt) -> Value;

    /// The items that one exchange adds to that array. `native` is the reply as this very model
    /// signed it, which has to go back unchanged.
    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value>;

    /// The fields that cap the output. They go last, so that a new cap leaves the prefix alone.
    fn cap(&self, max_output: u64) -> Value;

    /// The fields that say how to answer, which are laid over those of the cap. A null is left out.
    fn tuning(&self, _tuning: Tuning, _max_output: u64) -> Value {
        Value::Null
    }

    /// A decoder for one reply.
    fn decoder(&self) -> Box<dyn Decoder>;
}

/// Builds one reply from the JSON events of a stream.
pub trait Decoder: Send {
    /// Adds an event to the reply. The marker [`DONE`] arrives as a JSON string.
    fn read(&mut self, event: &Value, reply: &mut Reply) -> Result<StreamState, RequestFailure>;

    /// Whether the model has written something that the reply does not show yet, such as a call.
    fn has_unfinished_output(&self) -> bool {
        false
    }

    /// Whether the reply is known to be whole, although [`DONE`] has not arrived.
    fn lacks_only_the_marker(&self) -> bool {
        false
    }
}

/// The one event that is not JSON. It ends a stream of Chat Completions.
pub const DONE: &str = "[DONE]";

/// Whether a stream's end marker has arrived. A stream that closes without it has failed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StreamState {
    Open,
    Ended,
}

/// What a model is asked, in no provider's format.
#[derive(Clone, Copy)]
pub struct Prompt<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolDef],
    pub conversation: &'a Conversation,
    /// A JSON schema for the reply, for servers that can enforce one.
    pub format: Option<&'a Value>,
    /// This prompt continues the last one that had this set, with the same system text and tools.
    pub continues: bool,
}

/// A call of the model's, with what it was told in return.
pub struct CallWithResult<'a> {
    pub call: &'a Call,
    pub result: &'a str,
    pub failed: bool,
}

/// Each call of an exchange with its result.
pub fn answered_calls(exchange: &Exchange) -> Vec<CallWithResult<'_>> {
    let Some(reply) = &exchange.reply else {
        return Vec::new();
    };
    let mut answered = Vec::new();
    for (index, call) in reply.calls.iter().enumerate() {
        answered.push(CallWithResult {
            call,
            result: exchange.result(index),
            failed: exchange.failed(index),
        });
    }
    answered
}

/// A call's arguments as an object, which every provider insists on even for a malformed call.
pub fn argument_object(call: &Call) -> Value {
    if call.arguments.is_object() {
        call.arguments.clone()
    } else {
        json!({})
    }
}

/// The text to send back for a reply. Providers refuse a turn with neither text nor calls.
fn reply_text(reply: &Reply) -> Option<&str> {
    if !reply.text.trim().is_empty() {
        Some(&reply.text)
    } else if reply.calls.is_empty() {
        Some("(no reply)")
    } else {
        None
    }
}

/// Signed reasoning for [`Reply::native`]. A decoder does not know the model's spec, so
/// [`Model::send`](super::Model::send) fills that in.
fn signed_reasoning(data: impl Into<Value>) -> Native {
    Native {
        model: String::new(),
        data: data.into(),
    }
}

/// Extends a JSON string. Any other value is replaced.
fn append_text(target: &mut Value, more: &str) {
    match target {
        Value::String(text) => text.push_str(more),
        _ => *target = more.into(),
    }
}

/// A tool in the form that Chat Completions and Ollama share.
fn function_tool(tool: &ToolDef) -> Value {
    json!({"type": "function", "function": tool})
}

/// The user's turn in the form that Chat Completions, Responses and Ollama share.
fn user_message(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn is_in_any_family(model: &str, families: &[&str]) -> bool {
    families.iter().any(|family| model.starts_with(family))
}
