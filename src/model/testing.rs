//! What this module's unit tests share.

use serde_json::json;

use super::RequestFailure;
use super::codec::{Codec, Prompt};
use super::stream::ReplyStream;
use crate::domain::{Event, ModelInfo, Purpose, Reply, ToolDef};
use crate::state::Conversation;

pub fn prompt_of(conversation: &Conversation) -> Prompt<'_> {
    Prompt {
        system: "",
        tools: &[],
        conversation,
        format: None,
        continues: true,
    }
}

pub fn model_named(spec: &str) -> ModelInfo {
    ModelInfo {
        spec: spec.into(),
        ..ModelInfo::default()
    }
}

pub fn add_reply(conversation: &mut Conversation, reply: Reply) {
    conversation.apply(&Event::Replied {
        purpose: Purpose::Act,
        reply,
        cost: None,
        ms: 0,
    });
}

pub fn tool_named(name: &str) -> ToolDef {
    ToolDef {
        name: name.into(),
        description: String::new(),
        parameters: json!({}),
    }
}

/// Decodes a stream that arrives `piece_size` bytes at a time.
pub fn decode(codec: &dyn Codec, bytes: &[u8], piece_size: usize) -> Result<Reply, RequestFailure> {
    let mut stream = ReplyStream::new(codec);
    for piece in bytes.chunks(piece_size) {
        stream.push(piece)?;
    }
    stream.finish()
}
