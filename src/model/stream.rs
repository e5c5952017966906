//! Turns the bytes of a response into a reply.
//!
//! A reply counts only once its stream has said that it is finished, so that a half-received call
//! never runs.

use serde_json::Value;

use super::codec::{Codec, DONE, Decoder, StreamState};
use super::framing::Framer;
use super::{Charge, Remedy, RequestFailure};
use crate::domain::{Reply, Usage, text};

/// A server that ignores the output cap is cut off after this many bytes on the wire.
pub const MAX_STREAM_BYTES: usize = 64 << 20;
/// It is also cut off after this many bytes of text and thinking, far more than any cap allows.
const MAX_WORD_BYTES: usize = 1 << 20;
/// An endless reply repeats itself, so only this much of it is worth a place in the journal.
const KEPT_BYTES: usize = 16 << 10;

pub struct ReplyStream {
    framer: Framer,
    decoder: Box<dyn Decoder>,
    reply: Reply,
    state: StreamState,
    received_bytes: usize,
}

impl ReplyStream {
    pub fn new(codec: &dyn Codec) -> Self {
        Self::read_by(codec.decoder())
    }

    pub fn read_by(decoder: Box<dyn Decoder>) -> Self {
        Self {
            framer: Framer::new(),
            decoder,
            reply: Reply::default(),
            state: StreamState::Open,
            received_bytes: 0,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), RequestFailure> {
        self.received_bytes += bytes.len();
        self.framer.push(bytes);
        self.decode_events()?;
        if self.is_endless() {
            self.cut_off();
        }
        Ok(())
    }

    /// For events that did not arrive as a stream.
    pub fn push_events(&mut self, events: Vec<Value>) -> Result<(), RequestFailure> {
        events.iter().try_for_each(|event| self.decode(event))
    }

    pub fn is_open(&self) -> bool {
        self.state == StreamState::Open
    }

    pub fn reply_so_far(&self) -> &Reply {
        &self.reply
    }

    pub fn finish(mut self) -> Result<Reply, RequestFailure> {
        self.framer.close();
        self.decode_events()?;
        if self.is_open() && self.decoder.lacks_only_the_marker() {
            self.decode(&DONE.into())?;
        }
        if self.is_open() {
            let message = "the stream broke off before its end";
            return Err(RequestFailure::broken(message));
        }
        // Even an empty reply has a token that ends it.
        self.reply.usage.take_if(|usage| usage.output_tokens == 0);
        Ok(self.reply)
    }

    fn decode_events(&mut self) -> Result<(), RequestFailure> {
        while self.is_open()
            && let Some(event) = self.framer.next_event()
        {
            self.decode(&event?)?;
        }
        Ok(())
    }

    fn decode(&mut self, event: &Value) -> Result<(), RequestFailure> {
        let usage_before = self.reply.usage;
        // The decoder sees an error too, because the error may come with the usage.
        let mut decoded = self.decoder.read(event, &mut self.reply);
        // A decoder that knows this kind of error says more about it than we can.
        let is_known = decoded.is_err() && event["type"] == "error";
        if !event["error"].is_null() && !is_known {
            decoded = Err(RequestFailure::in_stream(event));
        }
        // Usage from earlier in the stream may be short of what will be billed.
        let usage_is_final = self.reply.usage != usage_before || event == DONE;
        self.state = decoded.map_err(|failure| RequestFailure {
            charge: Box::new(self.charge(usage_is_final, failure.remedy)),
            ..failure
        })?;
        Ok(())
    }

    fn charge(&self, usage_is_final: bool, remedy: Remedy) -> Charge {
        let Reply {
            text,
            thinking,
            calls,
            billed,
            ..
        } = &self.reply;
        let has_words = !(text.is_empty() && thinking.is_empty() && calls.is_empty());
        // A call that the server could not parse was written, although none of it has arrived.
        let has_output =
            has_words || self.decoder.has_unfinished_output() || remedy == Remedy::TellModel;
        let can_be_true = |usage: &Usage| usage.output_tokens > 0 || !has_output;
        match (
            self.reply
                .usage
                .filter(|it| usage_is_final && can_be_true(it)),
            *billed,
        ) {
            (None, None) if has_output => Charge::Unknown,
            (None, None) => Charge::AtMostTheInput,
            (usage, billed) => Charge::Reported { usage, billed },
        }
    }

    fn is_endless(&self) -> bool {
        let word_bytes = self.reply.text.len() + self.reply.thinking.len();
        self.received_bytes > MAX_STREAM_BYTES || word_bytes > MAX_WORD_BYTES
    }

    fn cut_off(&mut self) {
        self.reply.text = text::clip(&self.reply.text, KEPT_BYTES);
        self.reply.thinking = text::clip(&self.reply.thinking, KEPT_BYTES);
        self.reply.cut_off = true;
        // Without a usage, the request costs all that was reserved for it.
        self.reply.usage = None;
        self.state = StreamState::Ended;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::codec::chat::ChatCodec;
    use crate::model::testing::decode;

    const HELLO: &str = "data: {\"choices\":[{\"delta\":{\"content\":\"Hello\"}}]}\n\n";

    fn decode_chat(body: &str) -> Result<Reply, RequestFailure> {
        decode(&ChatCodec::new("m"), body.as_bytes(), body.len())
    }

    #[test]
    fn a_stream_without_its_end_marker_is_tried_again() {
        assert_eq!(decode_chat(HELLO).unwrap_err().remedy, Remedy::Retry(None));
    }

    #[test]
    fn whatever_follows_the_end_marker_is_ignored() {
        let reply = decode_chat(&format!("{HELLO}data: [DONE]\n\nrubbish\n\n{HELLO}"));

        assert_eq!(reply.unwrap(), Reply::saying("Hello"));
    }

    #[test]
    fn an_error_in_place_of_the_stream_is_understood() {
        let failure = decode_chat(r#"{"error": {"code": "context_length_exceeded"}}"#);

        assert_eq!(failure.unwrap_err().remedy, Remedy::Shorten(None));
    }
}
