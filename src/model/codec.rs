//! What a wire format has to provide, and the encoder that serialises each message only once.

use bytes::{Bytes, BytesMut};
use serde_json::{Value, json};

use super::Failure;
pub use crate::domain::json::{list, number, text};
use crate::domain::{Call, Native, Reply, ToolDef};
use crate::state::{Conversation, Exchange};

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

/// A wire format. It does no I/O.
pub trait Codec: Send + Sync {
    /// Where requests go, below the provider's base URL.
    fn path(&self) -> String;
    /// The request without the conversation. Its last field is the array that the conversation is appended to.
    fn frame(&self, prompt: &Prompt) -> Value;
    /// The items of one exchange. `native` is this model's own reasoning, to send back unchanged.
    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value>;
    /// The fields that cap the output. They go last, so that a new cap leaves the prefix alone.
    fn cap(&self, max_output: u64) -> Value;
    fn decoder(&self) -> Box<dyn Decoder>;
}

/// Builds one reply from the JSON events of a stream.
pub trait Decoder: Send {
    /// Returns true at the stream's end marker. `[DONE]` arrives as that string.
    fn event(&mut self, event: &Value, reply: &mut Reply) -> Result<bool, Failure>;
}

#[derive(Default)]
pub struct Encoder {
    text: String,
    /// The conversation's epoch, the exchanges that can no longer change, and where their text ends.
    settled: Option<(u64, usize, usize)>,
    /// The last two bodies. The older one's memory is used again, because fresh pages cost more than the copy.
    sent: [Bytes; 2],
}

impl Encoder {
    pub fn prepare(&mut self, codec: &dyn Codec, model: &str, prompt: &Prompt) -> usize {
        let Conversation { exchanges, epoch } = prompt.conversation;
        let first = match self
            .settled
            .take()
            .filter(|(settled, ..)| prompt.continues && settled == epoch)
        {
            Some((_, count, end)) => {
                self.text.truncate(end);
                count
            }
            None => {
                self.text = codec.frame(prompt).to_string();
                self.text.truncate(self.text.len() - "]}".len());
                0
            }
        };
        for (at, exchange) in exchanges.iter().enumerate().skip(first) {
            self.settled = prompt.continues.then_some((*epoch, at, self.text.len()));
            let native = exchange
                .reply
                .as_ref()
                .and_then(|reply| reply.native.as_ref());
            let own = native.filter(|native| prompt.continues && native.model == model);
            for item in codec.items(exchange, own.map(|native| &native.data)) {
                if !self.text.ends_with('[') {
                    self.text.push(',');
                }
                self.text.push_str(&item.to_string());
            }
        }
        self.text.len()
    }

    pub fn body(&mut self, codec: &dyn Codec, max_output: u64) -> Bytes {
        self.sent.swap(0, 1);
        let mut body = BytesMut::from(std::mem::take(&mut self.sent[0]));
        body.clear();
        for part in [&self.text, "],", &codec.cap(max_output).to_string()[1..]] {
            body.extend_from_slice(part.as_bytes());
        }
        self.sent[0] = body.freeze();
        self.sent[0].clone()
    }
}

pub fn append(target: &mut Value, more: &str) {
    match target {
        Value::String(text) => text.push_str(more),
        _ => *target = more.into(),
    }
}

pub fn native(data: impl Into<Value>) -> Option<Native> {
    Some(Native {
        model: String::new(),
        data: data.into(),
    })
}

/// A call's arguments as every provider insists on them: an object.
pub fn arguments(call: &Call) -> Value {
    if call.arguments.is_object() {
        call.arguments.clone()
    } else {
        json!({})
    }
}

/// The words of a reply, for providers that refuse an empty turn.
pub fn words(reply: &Reply) -> Option<&str> {
    match (reply.text.trim().is_empty(), reply.calls.is_empty()) {
        (false, _) => Some(&reply.text),
        (true, true) => Some("(no reply)"),
        (true, false) => None,
    }
}

/// Each call of an exchange with its result.
pub fn answered(exchange: &Exchange) -> impl Iterator<Item = (&Call, &str)> {
    exchange
        .reply
        .iter()
        .flat_map(|reply| &reply.calls)
        .enumerate()
        .map(|(at, call)| (call, exchange.result(at)))
}

/// A tool in the form that Chat Completions and Ollama share.
pub fn function(tool: &ToolDef) -> Value {
    json!({"type": "function", "function": tool})
}
