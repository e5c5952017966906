use serde_json::{Value, json};

use super::Failure;
use super::codec::{Codec, Decoder, Prompt, answered, arguments, number, text};
use crate::domain::{Call, Reply, Usage};
use crate::state::Exchange;

/// An invented service that streams one JSON object a line.
struct Acme;

impl Codec for Acme {
    fn path(&self) -> String {
        "/generate".into()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        json!({"rules": prompt.system, "tools": prompt.tools, "turns": []})
    }

    fn items(&self, exchange: &Exchange, _native: Option<&Value>) -> Vec<Value> {
        let said = exchange
            .reply
            .iter()
            .map(|reply| json!({"model": reply.text}));
        let call = |(call, result): (&Call, _)| json!({"call": call.name, "with": arguments(call), "gave": result});
        said.chain(answered(exchange).map(call))
            .chain(exchange.message().map(|text| json!({"user": text})))
            .collect()
    }

    fn cap(&self, max_output: u64) -> Value {
        json!({"limit": max_output})
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(Acme)
    }
}

impl Decoder for Acme {
    fn event(&mut self, event: &Value, reply: &mut Reply) -> Result<bool, Failure> {
        reply.text.push_str(text(&event["text"]));
        reply.calls.extend(
            event["call"]
                .as_str()
                .map(|name| Call::new("", name, event["with"].clone())),
        );
        let Some(end) = event.get("end") else {
            return Ok(false);
        };
        let (input_tokens, output_tokens) = (number(&end["in"]), number(&end["out"]));
        reply.usage = Some(Usage {
            input_tokens,
            output_tokens,
            ..Usage::default()
        });
        Ok(true)
    }
}

#[test]
fn a_request_goes_out_and_a_reply_comes_back() {
    let conversation = &crate::state::Conversation::of("Hi");
    let mut encoder = super::Encoder::default();
    encoder.prepare(
        &Acme,
        "acme:one",
        &Prompt {
            system: "",
            tools: &[],
            conversation,
            format: None,
            continues: true,
        },
    );
    assert_eq!(
        encoder.body(&Acme, 99),
        r#"{"rules":"","tools":[],"turns":[{"user":"Hi"}],"limit":99}"#
    );

    let mut stream = super::stream::Stream::new(&Acme);
    stream
        .push(b"{\"text\":\"Hello\"}\n{\"end\":{\"in\":3,\"out\":1}}\n")
        .unwrap();
    assert_eq!(stream.finish().unwrap().text, "Hello");
}
