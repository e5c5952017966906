//! Turns prompts into request bodies, and serialises each message only once.
//!
//! A conversation grows at its end, so the text of the earlier exchanges is kept from one request
//! to the next. The result must be the same as if everything had been written afresh.

use bytes::{Bytes, BytesMut};
use serde_json::Value;

use super::codec::{Codec, Prompt};
use crate::domain::{ModelInfo, Style};
use crate::state::Exchange;

/// Encodes the requests to one model, always through the same codec.
#[derive(Default)]
pub struct Encoder {
    /// The request so far. It stops inside the conversation's array, which is still open.
    text: String,
    reusable: Option<ReusablePrefix>,
    /// The caller still holds the last body, to compare the next one with it.
    last_body: Bytes,
    /// Its memory is used again, because fresh pages cost more than the copy does.
    body_before_last: Bytes,
}

/// The start of the text that holds only exchanges which can no longer change.
struct ReusablePrefix {
    /// It is valid while the conversation has this epoch.
    epoch: u64,
    exchanges: usize,
    bytes: usize,
}

impl Encoder {
    /// Encodes all of the prompt but its output cap, and returns the size so far.
    pub fn prepare(&mut self, codec: &dyn Codec, model: &ModelInfo, prompt: &Prompt) -> usize {
        let conversation = prompt.conversation;
        let already_encoded = self.rewind(codec, prompt);
        let exchanges = conversation.exchanges.iter().enumerate();
        for (index, exchange) in exchanges.skip(already_encoded) {
            let mut native = None;
            if prompt.continues {
                // Signed reasoning is bound to the system text and tools of its own conversation.
                native = reasoning_signed_by(model.spec.as_str(), exchange);
                // The prefix ends before this exchange, since the last one can still be added to.
                self.reusable = Some(ReusablePrefix {
                    epoch: conversation.epoch,
                    exchanges: index,
                    bytes: self.text.len(),
                });
            }
            let items = match model.style {
                Style::Calls => codec.items(exchange, native),
                Style::Blocks => codec.items(&exchange.in_words(), native),
            };
            for item in items {
                self.append(&item);
            }
        }
        self.text.len()
    }

    /// Closes the [prepared](Self::prepare) request with its output cap.
    pub fn body(&mut self, codec: &dyn Codec, max_output: u64) -> Bytes {
        let cap = codec.cap(max_output).to_string();
        let cap_fields_and_closing_brace = &cap["{".len()..];

        let mut body = BytesMut::from(std::mem::take(&mut self.body_before_last));
        body.clear();
        body.extend_from_slice(self.text.as_bytes());
        body.extend_from_slice(b"],");
        body.extend_from_slice(cap_fields_and_closing_brace.as_bytes());

        self.body_before_last = std::mem::replace(&mut self.last_body, body.freeze());
        self.last_body.clone()
    }

    /// Cuts the text back to what this prompt can use, and returns how many exchanges that holds.
    fn rewind(&mut self, codec: &dyn Codec, prompt: &Prompt) -> usize {
        if let Some(prefix) = self.reusable.take()
            && prompt.continues
            && prefix.epoch == prompt.conversation.epoch
        {
            self.text.truncate(prefix.bytes);
            return prefix.exchanges;
        }
        // A codec's frame ends with the conversation's array, which is reopened to be added to.
        self.text = codec.frame(prompt).to_string();
        self.text.truncate(self.text.len() - "]}".len());
        0
    }

    fn append(&mut self, item: &Value) {
        let is_first = self.text.ends_with('[');
        if !is_first {
            self.text.push(',');
        }
        self.text.push_str(&item.to_string());
    }
}

/// Another model would refuse a signature that is not its own.
fn reasoning_signed_by<'a>(model: &str, exchange: &'a Exchange) -> Option<&'a Value> {
    let native = exchange.reply.as_ref()?.native.as_ref()?;
    if native.model == model {
        Some(&native.data)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Reply;
    use crate::model::codec::chat::ChatCodec;
    use crate::model::testing::{add_reply, prompt_of};
    use crate::state::Conversation;

    fn encode(encoder: &mut Encoder, prompt: &Prompt) -> Bytes {
        let codec = ChatCodec::new("m");
        encoder.prepare(&codec, &ModelInfo::default(), prompt);
        encoder.body(&codec, 10)
    }

    #[test]
    fn a_growing_conversation_is_encoded_as_if_afresh() {
        let mut encoder = Encoder::default();
        let mut conversation = Conversation::of("Go");
        for words in ["one", "two", "three"] {
            add_reply(&mut conversation, Reply::saying(words));
            let prompt = prompt_of(&conversation);

            let afresh = encode(&mut Encoder::default(), &prompt);
            assert_eq!(encode(&mut encoder, &prompt), afresh);
        }
    }

    #[test]
    fn a_question_on_the_side_leaves_no_trace_in_the_next_request() {
        let mut encoder = Encoder::default();
        let mut conversation = Conversation::of("Go");
        add_reply(&mut conversation, Reply::saying("one"));
        let before = encode(&mut encoder, &prompt_of(&conversation));

        let question = Conversation::of("Is it done?");
        let on_the_side = Prompt {
            continues: false,
            ..prompt_of(&question)
        };
        encode(&mut encoder, &on_the_side);

        assert_eq!(encode(&mut encoder, &prompt_of(&conversation)), before);
    }
}
