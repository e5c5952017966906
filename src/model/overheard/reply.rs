//! Reads a reply as its bytes pass by, whether it is a stream or one JSON document.

use serde_json::{Value, json};

use super::Wire;
use crate::domain::Reply;
use crate::domain::json::{list, text};
use crate::model::RequestFailure;
use crate::model::codec::anthropic::AnthropicCodec;
use crate::model::codec::chat::ChatCodec;
use crate::model::codec::gemini::GeminiCodec;
use crate::model::codec::responses::ResponsesCodec;
use crate::model::codec::{Codec, DONE, ollama};
use crate::model::stream::{MAX_STREAM_BYTES, ReplyStream};

pub struct ReplyReader {
    wire: Wire,
    stream: Result<ReplyStream, RequestFailure>,
    /// For a reply that is one document, what has arrived of that.
    document: Option<Vec<u8>>,
}

impl ReplyReader {
    pub fn of_a_stream(wire: Wire) -> Self {
        // A decoder has no use for the model's name.
        let decoder = match wire {
            Wire::Messages => AnthropicCodec::new("").decoder(),
            Wire::Responses => ResponsesCodec::new("").decoder(),
            Wire::Chat => ChatCodec::new("").decoder(),
            Wire::Gemini => GeminiCodec::new("").decoder(),
            Wire::Ollama => Box::new(ollama::OllamaDecoder),
        };
        Self {
            wire,
            stream: Ok(ReplyStream::read_by(decoder)),
            document: None,
        }
    }

    pub fn of_a_document(wire: Wire) -> Self {
        Self {
            document: Some(Vec::new()),
            ..Self::of_a_stream(wire)
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        if let Some(document) = &mut self.document {
            let room = MAX_STREAM_BYTES - document.len();
            document.extend_from_slice(&bytes[..bytes.len().min(room)]);
        } else if let Ok(stream) = &mut self.stream
            && let Err(failure) = stream.push(bytes)
        {
            self.stream = Err(failure);
        }
    }

    /// Whether no more bytes could change what it has read.
    pub fn has_ended(&self) -> bool {
        !self.stream.as_ref().is_ok_and(ReplyStream::is_open)
    }

    pub fn words_so_far(&self) -> String {
        let stream = self.stream.as_ref().ok();
        stream.map_or(String::new(), |it| it.reply_so_far().thought())
    }

    pub fn finish(self) -> Result<Reply, RequestFailure> {
        let mut stream = self.stream?;
        if let Some(document) = self.document {
            match serde_json::from_slice(&document) {
                Ok(whole) => stream.push_events(as_events(self.wire, whole))?,
                // Some servers call a stream JSON too.
                Err(_) => stream.push(&document)?,
            }
        }
        let mut reply = stream.finish()?;
        // Signed reasoning is for whoever goes on with the conversation, and the requests have it.
        reply.native = None;
        Ok(reply)
    }
}

/// The events in which a whole reply would have been streamed.
fn as_events(wire: Wire, mut whole: Value) -> Vec<Value> {
    match wire {
        Wire::Messages => events_of_a_message(&whole),
        Wire::Responses => {
            let done = |item| json!({"type": "response.output_item.done", "item": item});
            let mut events = Vec::from_iter(list(&whole["output"]).iter().map(done));
            let kind = format!("response.{}", text(&whole["status"]));
            events.push(json!({"type": kind, "response": whole}));
            events
        }
        Wire::Chat => {
            if let Some(Value::Object(choice)) = whole.pointer_mut("/choices/0")
                && let Some(message) = choice.remove("message")
            {
                choice.insert("delta".into(), message);
            }
            vec![whole, DONE.into()]
        }
        Wire::Gemini | Wire::Ollama => match whole {
            Value::Array(chunks) => chunks,
            chunk => vec![chunk],
        },
    }
}

fn events_of_a_message(message: &Value) -> Vec<Value> {
    if message["type"] != "message" {
        return vec![message.clone()];
    }
    let mut events = Vec::new();
    for block in list(&message["content"]) {
        events.push(json!({"type": "content_block_start", "content_block": block}));
        let thought = json!({"thinking": block["thinking"]});
        events.push(json!({"type": "content_block_delta", "delta": thought}));
    }
    let ending = json!({"stop_reason": message["stop_reason"]});
    events.push(json!({"type": "message_delta", "delta": ending, "usage": message["usage"]}));
    events.push(json!({"type": "message_stop"}));
    events
}

/// Takes the chunk with the usage out of a stream of Chat Completions, whose client did not ask for
/// it. That chunk has no choices, and a client that expects one in each would fail on it.
#[derive(Default)]
pub struct UsageFilter {
    unfinished_line: Vec<u8>,
}

impl UsageFilter {
    /// What the client may have of the stream so far.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut passed = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished_line.extend(piece);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.unfinished_line);
                if !is_only_the_usage(&line) {
                    passed.extend(line);
                }
            }
        }
        passed
    }

    pub fn finish(self) -> Vec<u8> {
        self.unfinished_line
    }
}

fn is_only_the_usage(line: &[u8]) -> bool {
    let data = line.strip_prefix(b"data:").unwrap_or_default();
    let chunk: Value = serde_json::from_slice(data).unwrap_or_default();
    chunk["usage"].is_object() && list(&chunk["choices"]).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(wire: Wire, document: Value) -> Reply {
        let mut reader = ReplyReader::of_a_document(wire);
        reader.push(document.to_string().as_bytes());
        reader.finish().unwrap()
    }

    /// Each document below says the same.
    fn assert_is_read(reply: Reply) {
        let usage = reply.usage.unwrap();
        assert_eq!(reply.thought(), "hm\n\nok");
        assert_eq!(reply.calls[0].title(), "ls src");
        assert_eq!((usage.input_tokens, usage.output_tokens), (9, 4));
    }

    #[test]
    fn a_whole_message_is_read() {
        let content = json!([
            {"type": "thinking", "thinking": "hm"},
            {"type": "text", "text": "ok"},
            {"type": "tool_use", "id": "c", "name": "ls", "input": {"path": "src"}},
        ]);
        let usage = json!({"input_tokens": 9, "output_tokens": 4});

        let message = json!({"type": "message", "content": content, "usage": usage});

        assert_is_read(whole(Wire::Messages, message));
    }

    #[test]
    fn a_whole_response_is_read() {
        let output = json!([
            {"type": "reasoning", "summary": [{"text": "hm"}]},
            {"type": "message", "content": [{"text": "ok"}]},
            {"type": "function_call", "name": "ls", "arguments": r#"{"path": "src"}"#},
        ]);
        let usage = json!({"input_tokens": 9, "output_tokens": 4});

        let response = json!({"status": "completed", "output": output, "usage": usage});

        assert_is_read(whole(Wire::Responses, response));
    }

    #[test]
    fn a_whole_completion_is_read() {
        let call = json!({"id": "c", "function": {"name": "ls", "arguments": {"path": "src"}}});
        let message = json!({"reasoning": "hm", "content": "ok", "tool_calls": [call]});
        let choice = json!({"message": message, "finish_reason": "tool_calls"});
        let usage = json!({"prompt_tokens": 9, "completion_tokens": 4});

        assert_is_read(whole(
            Wire::Chat,
            json!({"choices": [choice], "usage": usage}),
        ));
    }

    #[test]
    fn gemini_s_reply_is_read_alone_in_a_list_and_wrapped() {
        let parts = json!([
            {"text": "hm", "thought": true},
            {"text": "ok"},
            {"functionCall": {"name": "ls", "args": {"path": "src"}}},
        ]);
        let chunk = json!({
            "candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 9, "candidatesTokenCount": 4},
        });

        assert_is_read(whole(Wire::Gemini, json!([chunk])));
        assert_is_read(whole(Wire::Gemini, json!({"response": chunk})));
        assert_is_read(whole(Wire::Gemini, chunk));
    }

    #[test]
    fn a_document_that_was_cut_short_is_no_reply() {
        let mut reader = ReplyReader::of_a_document(Wire::Chat);

        reader.push(br#"{"choices": [{"mess"#);

        assert!(reader.finish().is_err());
    }

    #[test]
    fn only_the_chunk_with_nothing_but_the_usage_is_taken_out_wherever_the_bytes_are_split() {
        let words = "data: {\"choices\":[{}],\"usage\":{}}\n\n";
        let stream = format!("{words}data: {{\"choices\":[],\"usage\":{{}}}}\n\ndata: [DONE]");
        for split in 0..stream.len() {
            let mut filter = UsageFilter::default();
            let (head, tail) = stream.as_bytes().split_at(split);

            let passed = [filter.push(head), filter.push(tail), filter.finish()].concat();

            assert_eq!(passed, format!("{words}\ndata: [DONE]").as_bytes());
        }
    }
}
