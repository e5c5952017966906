//! The provider in `docs/adding-a-backend.md`. It is compiled and run here, and a test of the
//! repository holds the two texts together.

use serde_json::{Value, json};

use crate::domain::json::{number, text};
use crate::domain::{Call, Reply, Usage};
use crate::model::RequestFailure;
use crate::model::catalog::NamesOnly;
use crate::model::codec::{Codec, Decoder, Prompt, StreamState, answered_calls, argument_object};
use crate::model::provider::{KeyHeader, Provider};
use crate::state::Exchange;

/// An invented service that streams one JSON object a line.
pub const PROVIDER: Provider = Provider {
    name: "acme",
    title: "Acme",
    address_variable: "ACME_BASE_URL",
    default_address: Some("https://api.acme.example"),
    api_path: "/v1",
    key_variables: &["ACME_API_KEY"],
    key_header: KeyHeader::Bearer,
    extra_headers: &[],
    codec: |model| Box::new(AcmeCodec(model.name.to_owned())),
    falls_back_to_chat: false,
    catalog: &NamesOnly,
    local_server: None,
};

/// Holds the model's name.
struct AcmeCodec(String);

impl Codec for AcmeCodec {
    fn path(&self) -> String {
        "/generate".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        json!({"model": self.0, "rules": prompt.system, "tools": prompt.tools, "turns": []})
    }

    fn items(&self, exchange: &Exchange, _native: Option<&Value>) -> Vec<Value> {
        let mut turns = Vec::new();
        if let Some(reply) = &exchange.reply {
            turns.push(json!({"said": reply.text}));
        }
        for answered in answered_calls(exchange) {
            turns.push(json!({
                "call": answered.call.name,
                "with": argument_object(answered.call),
                "gave": answered.result,
            }));
        }
        if let Some(message) = exchange.message() {
            turns.push(json!({"user": message}));
        }
        turns
    }

    fn cap(&self, max_output: u64) -> Value {
        json!({"limit": max_output})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(AcmeDecoder)
    }
}

struct AcmeDecoder;

impl Decoder for AcmeDecoder {
    fn read(&mut self, event: &Value, reply: &mut Reply) -> Result<StreamState, RequestFailure> {
        reply.text.push_str(text(&event["text"]));
        if let Some(tool) = event["call"].as_str() {
            reply.calls.push(Call::new("", tool, event["with"].clone()));
        }
        let Some(end) = event.get("end") else {
            return Ok(StreamState::Open);
        };
        reply.usage = Some(Usage {
            input_tokens: number(&end["in"]),
            output_tokens: number(&end["out"]),
            ..Usage::default()
        });
        Ok(StreamState::Ended)
    }
}

mod tests {
    use super::*;
    use crate::model::encoder::Encoder;
    use crate::model::endpoint::Endpoint;
    use crate::model::testing::{decode, model_named, prompt_of};
    use crate::state::Conversation;

    #[test]
    fn the_key_goes_to_the_default_address() {
        let variable = |name: &str| match name {
            "ACME_API_KEY" => Some("secret".to_owned()),
            _ => None,
        };
        let endpoint = Endpoint::resolve(&PROVIDER, variable).unwrap();

        assert_eq!(endpoint.base, "https://api.acme.example/v1");
        assert_eq!(endpoint.headers["authorization"], "Bearer secret");
    }

    #[test]
    fn a_request_is_the_frame_then_the_turns_then_the_cap() {
        let codec = AcmeCodec("one".into());
        let mut encoder = Encoder::default();
        encoder.prepare(
            &codec,
            &model_named("acme:one"),
            &prompt_of(&Conversation::of("Hi")),
        );

        assert_eq!(
            encoder.body(&codec, 99),
            r#"{"model":"one","rules":"","tools":[],"turns":[{"user":"Hi"}],"limit":99}"#
        );
    }

    #[test]
    fn a_stream_becomes_a_reply() {
        let stream = b"{\"text\":\"Hello\"}\n{\"end\":{\"in\":3,\"out\":1}}\n";
        let reply = decode(&AcmeCodec("one".into()), stream, 1).unwrap();

        assert_eq!(reply.text, "Hello");
    }
}
