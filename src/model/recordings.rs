//! Real providers' streams, read from `$SPINLOOP_CORPUS`, decode to their documented values however they are split.

use serde_json::{Value, json};

use super::codec::{Codec, Encoder, Prompt};
use super::stream::Stream;
use super::{Failure, anthropic, chat, gemini, ollama, responses, text_calls};
use crate::domain::{Event, Purpose, Reply, ToolDef};
use crate::state::Conversation;

fn codec_for(file: &str) -> Box<dyn Codec> {
    let model = String::from("m");
    match file {
        _ if file.contains("anthropic") => Box::new(anthropic::Anthropic { model }),
        _ if file.contains("gemini") => Box::new(gemini::Gemini { model }),
        _ if file.contains("responses") => Box::new(responses::Responses { model }),
        _ if file.ends_with(".sse") => Box::new(chat::Chat::plain("m")),
        _ => Box::new(ollama::Ollama {
            model,
            window: 4096,
            tools: true,
            thinks: false,
            options: Default::default(),
        }),
    }
}

fn recording(file: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/services/captures/{file}",
        std::env::var("SPINLOOP_CORPUS").unwrap()
    ))
    .unwrap()
}

fn decode(file: &str, bytes: &[u8], piece: usize) -> Result<Reply, Failure> {
    let mut stream = Stream::new(&*codec_for(file));
    bytes
        .chunks(piece)
        .try_for_each(|chunk| stream.push(chunk))?;
    stream.finish()
}

#[test]
#[ignore = "needs the recordings in $SPINLOOP_CORPUS"]
fn every_recording_decodes_to_its_documented_values() {
    let florence = json!([["weather", {"location": "Florence, Italy"}]]);
    let sums = json!([["add", {"a": 2, "b": 3}], ["multiply", {"a": 2, "b": 3}]]);
    let pelicans = json!([
        ["pelican_name_generator", {}],
        ["pelican_name_generator", {}]
    ]);
    let four = json!([["write_file", {"content": "four", "path": "d.txt"}]]);
    for (file, calls, tokens, billed) in [
        (
            "anthropic/parallel-empty-arguments.sse",
            &pelicans,
            (542, 62),
            None,
        ),
        (
            "anthropic/thinking-tool-call.sse",
            &florence,
            (424, 119),
            None,
        ),
        (
            "gemini/signature-parallel-calls.sse",
            &sums,
            (157, 470),
            None,
        ),
        (
            "gemini/signature-tool-call.sse",
            &json!([["get_country", {}]]),
            (29, 212),
            None,
        ),
        ("openai/chat-parallel-calls.sse", &sums, (106, 50), None),
        (
            "openai/chat-tool-call.sse",
            &json!([["get_capital", {"country": "UK"}]]),
            (53, 15),
            None,
        ),
        (
            "openai/responses-reasoning-tool-call.sse",
            &json!([["final_result", {"result": 6666}]]),
            (53, 469),
            None,
        ),
        (
            "openrouter/encrypted-reasoning-tool-call.sse",
            &florence,
            (65, 16),
            Some("0.00004025"),
        ),
        (
            "openrouter/signed-reasoning-tool-call.sse",
            &florence,
            (607, 143),
            Some("0.001322"),
        ),
        ("ollama/chat-tool-call.ndjson", &four, (255, 37), None),
        ("ollama/openai-tool-call.sse", &four, (255, 37), None),
    ] {
        let bytes = recording(file);
        let reply = decode(file, &bytes, bytes.len()).unwrap();
        assert_eq!(reply, decode(file, &bytes, 1).unwrap(), "{file}");
        assert_eq!(
            reply
                .calls
                .iter()
                .map(|call| json!([call.name, call.arguments]))
                .collect::<Value>(),
            *calls,
            "{file}"
        );
        assert_eq!(
            reply
                .usage
                .map(|usage| (usage.input_tokens, usage.output_tokens)),
            Some(tokens),
            "{file}"
        );
        assert_eq!(
            reply.billed.map(|cost| cost.exact()).as_deref(),
            billed,
            "{file}"
        );
        assert!(
            decode(file, &bytes[..bytes.len() / 2], 7).is_err(),
            "half of {file} passed for a reply"
        );
    }
}

#[test]
#[ignore = "needs the recordings in $SPINLOOP_CORPUS"]
fn errors_and_calls_inside_the_text_are_found() {
    let file = "openrouter/error-in-stream.sse";
    let failure = decode(file, &recording(file), 1).unwrap_err();
    assert!(failure.message.contains("Token limit reached"));
    assert_eq!(
        failure
            .usage
            .map(|usage| (usage.input_tokens, usage.output_tokens)),
        Some((43, 10))
    );

    let tools = [ToolDef {
        name: "write_file".into(),
        description: String::new(),
        parameters: json!({}),
    }];
    for (file, calls) in [
        ("ollama/chat-tool-call-left-in-text.ndjson", 1),
        ("ollama/chat-schema-constrained.json", 1),
        ("ollama/chat-text.ndjson", 0),
        ("ollama/anthropic-text.sse", 0),
    ] {
        let mut reply = decode(file, &recording(file), 1).unwrap();
        text_calls::settle(&mut reply, &tools);
        assert_eq!(
            (reply.calls.len(), reply.text.contains("write_file")),
            (calls, false),
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs the recordings in $SPINLOOP_CORPUS"]
fn signed_reasoning_goes_back_only_to_the_model_that_wrote_it() {
    for (file, field) in [
        ("anthropic/thinking-tool-call.sse", "signature"),
        ("gemini/signature-parallel-calls.sse", "thoughtSignature"),
        (
            "openai/responses-reasoning-tool-call.sse",
            "encrypted_content",
        ),
        ("openrouter/encrypted-reasoning-tool-call.sse", "data"),
        ("openrouter/signed-reasoning-tool-call.sse", "signature"),
    ] {
        let bytes = recording(file);
        let reply = decode(file, &bytes, 100).unwrap();
        let signed = regex::Regex::new(&format!(r#""{field}":"([^"]{{40,}})""#)).unwrap();
        let signature = signed
            .captures(&reply.native.as_ref().unwrap().data.to_string())
            .unwrap()[1]
            .to_owned();
        assert!(
            String::from_utf8_lossy(&bytes).contains(&signature),
            "{file}"
        );

        let mut conversation = Conversation::of("Go");
        conversation.apply(&Event::Replied {
            purpose: Purpose::Act,
            reply,
            cost: None,
            ms: 0,
        });
        let prompt = Prompt {
            system: "s",
            tools: &[],
            conversation: &conversation,
            format: None,
            continues: true,
        };
        let sends = |codec: &dyn Codec, model: &str| {
            let mut encoder = Encoder::default();
            encoder.prepare(codec, model, &prompt);
            serde_json::from_slice::<Value>(&encoder.body(codec, 10))
                .unwrap()
                .to_string()
                .contains(&signature)
        };
        assert!(sends(&*codec_for(file), ""), "{file}");
        for other in ["anthropic", "gemini", "responses", ".sse", "ollama"] {
            assert!(!sends(&*codec_for(other), "another"), "{file} to {other}");
        }
    }
}
