//! Real providers' streams decode to their documented values, however their bytes are split.
//!
//! Our own recordings are in the repository. Those of other authors are read from
//! `$SPINLOOP_CORPUS`, and are skipped without it.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use strum::VariantArray;

use super::Charge;
use super::codec::Codec;
use super::codec::anthropic::AnthropicCodec;
use super::codec::chat::ChatCodec;
use super::codec::gemini::GeminiCodec;
use super::codec::ollama::OllamaCodec;
use super::codec::responses::ResponsesCodec;
use super::encoder::Encoder;
use super::testing::{add_reply, decode, model_named, prompt_of, tool_named};
use super::text_calls;
use crate::domain::Reply;
use crate::state::Conversation;

#[derive(Clone, Copy, Debug, VariantArray)]
enum WireFormat {
    Anthropic,
    Chat,
    Gemini,
    Ollama,
    Responses,
}

impl WireFormat {
    fn codec(self) -> Box<dyn Codec> {
        match self {
            Self::Anthropic => Box::new(AnthropicCodec::new("m")),
            Self::Chat => Box::new(ChatCodec::new("m")),
            Self::Gemini => Box::new(GeminiCodec::new("m")),
            Self::Ollama => Box::new(OllamaCodec {
                calls_tools: true,
                ..OllamaCodec::default()
            }),
            Self::Responses => Box::new(ResponsesCodec::new("m")),
        }
    }
}

struct Recording {
    format: WireFormat,
    bytes: Vec<u8>,
}

impl Recording {
    fn ours(format: WireFormat, file: &str) -> Self {
        let captures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/captures");
        let bytes = std::fs::read(captures.join(file)).unwrap();
        Self { format, bytes }
    }

    fn from_corpus(format: WireFormat, file: &str) -> Option<Self> {
        let Some(corpus) = std::env::var_os("SPINLOOP_CORPUS") else {
            // The test harness would swallow what `eprintln!` prints in a test that passes.
            let line = format!("skipped {file}: $SPINLOOP_CORPUS is not set\n");
            std::io::stderr().write_all(line.as_bytes()).unwrap();
            return None;
        };
        let captures = PathBuf::from(corpus).join("services/captures");
        let bytes = std::fs::read(captures.join(file)).unwrap();
        Some(Self { format, bytes })
    }

    /// The reply, which must not depend on how the stream arrives.
    fn reply(&self) -> Reply {
        let codec = &*self.format.codec();
        let reply = decode(codec, &self.bytes, self.bytes.len()).unwrap();

        let byte_by_byte = decode(codec, &self.bytes, 1);
        assert_eq!(byte_by_byte.unwrap(), reply);
        let without_last_line_breaks = decode(codec, self.bytes.trim_ascii_end(), 100);
        assert_eq!(without_last_line_breaks.unwrap(), reply);
        let half = decode(codec, &self.bytes[..self.bytes.len() / 2], 7);
        assert!(half.is_err(), "half of the stream passed for a reply");
        reply
    }

    /// Compares the calls, the input and output tokens, and the provider's own figure.
    #[track_caller]
    fn assert_decodes_to(&self, expected: Value) {
        let reply = self.reply();
        let mut calls = Vec::new();
        for call in reply.calls {
            calls.push(json!({call.name: call.arguments}));
        }
        let usage = reply.usage.unwrap();
        let mut decoded = json!({
            "calls": calls,
            "input": usage.input_tokens,
            "output": usage.output_tokens,
        });
        if let Some(billed) = reply.billed {
            decoded["billed"] = billed.exact().into();
        }
        assert_eq!(decoded, expected);
    }

    /// Checks that the reply's signature, in `field`, goes back to its own model and to no other.
    #[track_caller]
    fn assert_signature_goes_back(&self, field: &str) {
        let mut reply = self.reply();
        let native = reply.native.as_mut().unwrap();
        native.model = "own".into();
        let pattern = regex::Regex::new(&format!(r#""{field}":"([^"]{{40,}})""#)).unwrap();
        let signature = pattern.captures(&native.data.to_string()).unwrap()[1].to_owned();
        assert!(String::from_utf8_lossy(&self.bytes).contains(&signature));

        assert!(request_after(&reply, self.format, "own").contains(&signature));
        for format in WireFormat::VARIANTS {
            let request = request_after(&reply, *format, "another");
            assert!(!request.contains(&signature), "{format:?}");
        }
    }
}

fn request_after(reply: &Reply, format: WireFormat, model: &str) -> String {
    let mut conversation = Conversation::of("Go");
    add_reply(&mut conversation, reply.clone());
    let codec = &*format.codec();
    let mut encoder = Encoder::default();
    encoder.prepare(codec, &model_named(model), &prompt_of(&conversation));
    let request: Value = serde_json::from_slice(&encoder.body(codec, 10)).unwrap();
    request.to_string()
}

fn weather_call() -> Value {
    json!([{"weather": {"location": "Florence, Italy"}}])
}

fn arithmetic_calls() -> Value {
    json!([{"add": {"a": 2, "b": 3}}, {"multiply": {"a": 2, "b": 3}}])
}

#[test]
fn ollama_s_call_reads_the_same_in_both_of_its_formats() {
    let calls = json!([{"write_file": {"content": "four", "path": "d.txt"}}]);
    for recording in [
        Recording::ours(WireFormat::Ollama, "ollama/chat-tool-call.ndjson"),
        Recording::ours(WireFormat::Chat, "ollama/openai-tool-call.sse"),
    ] {
        recording.assert_decodes_to(json!({"calls": calls, "input": 255, "output": 37}));
    }
}

#[test]
fn a_call_that_ollama_left_in_the_text_is_taken_out() {
    for file in [
        "ollama/chat-tool-call-left-in-text.ndjson",
        "ollama/chat-schema-constrained.json",
    ] {
        let mut reply = Recording::ours(WireFormat::Ollama, file).reply();
        text_calls::extract(&mut reply, &[tool_named("write_file")]);

        assert_eq!(reply.calls.len(), 1, "{file}");
        assert!(!reply.text.contains("write_file"), "{file}");
    }
}

#[test]
fn plain_text_holds_no_call() {
    for recording in [
        Recording::ours(WireFormat::Ollama, "ollama/chat-text.ndjson"),
        Recording::ours(WireFormat::Anthropic, "ollama/anthropic-text.sse"),
    ] {
        let mut reply = recording.reply();
        text_calls::extract(&mut reply, &[tool_named("write_file")]);

        assert_eq!(reply, recording.reply());
        assert_eq!(reply.calls, []);
    }
}

#[test]
fn anthropic_s_calls_without_input_have_empty_arguments() {
    let file = "anthropic/parallel-empty-arguments.sse";
    let Some(recording) = Recording::from_corpus(WireFormat::Anthropic, file) else {
        return;
    };
    let call = json!({"pelican_name_generator": {}});
    recording.assert_decodes_to(json!({"calls": [call, call], "input": 542, "output": 62}));
}

#[test]
fn anthropic_s_thinking_is_signed() {
    let file = "anthropic/thinking-tool-call.sse";
    let Some(recording) = Recording::from_corpus(WireFormat::Anthropic, file) else {
        return;
    };
    recording.assert_decodes_to(json!({"calls": weather_call(), "input": 424, "output": 119}));
    recording.assert_signature_goes_back("signature");
}

#[test]
fn gemini_s_parallel_calls_share_a_signature() {
    let file = "gemini/signature-parallel-calls.sse";
    let Some(recording) = Recording::from_corpus(WireFormat::Gemini, file) else {
        return;
    };
    recording.assert_decodes_to(json!({"calls": arithmetic_calls(), "input": 157, "output": 470}));
    recording.assert_signature_goes_back("thoughtSignature");
}

#[test]
fn gemini_s_thoughts_count_as_output() {
    let file = "gemini/signature-tool-call.sse";
    let Some(recording) = Recording::from_corpus(WireFormat::Gemini, file) else {
        return;
    };
    let calls = json!([{"get_country": {}}]);
    recording.assert_decodes_to(json!({"calls": calls, "input": 29, "output": 212}));
}

#[test]
fn openai_s_call_is_joined_from_its_pieces() {
    let file = "openai/chat-tool-call.sse";
    let Some(recording) = Recording::from_corpus(WireFormat::Chat, file) else {
        return;
    };
    let calls = json!([{"get_capital": {"country": "UK"}}]);
    recording.assert_decodes_to(json!({"calls": calls, "input": 53, "output": 15}));
}

#[test]
fn openai_s_parallel_calls_are_kept_apart() {
    let file = "openai/chat-parallel-calls.sse";
    let Some(recording) = Recording::from_corpus(WireFormat::Chat, file) else {
        return;
    };
    recording.assert_decodes_to(json!({"calls": arithmetic_calls(), "input": 106, "output": 50}));
}

#[test]
fn openai_s_reasoning_is_encrypted() {
    let file = "openai/responses-reasoning-tool-call.sse";
    let Some(recording) = Recording::from_corpus(WireFormat::Responses, file) else {
        return;
    };
    let calls = json!([{"final_result": {"result": 6666}}]);
    recording.assert_decodes_to(json!({"calls": calls, "input": 53, "output": 469}));
    recording.assert_signature_goes_back("encrypted_content");
}

#[test]
fn openrouter_passes_encrypted_reasoning_on() {
    let file = "openrouter/encrypted-reasoning-tool-call.sse";
    let Some(recording) = Recording::from_corpus(WireFormat::Chat, file) else {
        return;
    };
    recording.assert_decodes_to(
        json!({"calls": weather_call(), "input": 65, "output": 16, "billed": "0.00004025"}),
    );
    recording.assert_signature_goes_back("data");
}

#[test]
fn openrouter_passes_signed_reasoning_on() {
    let file = "openrouter/signed-reasoning-tool-call.sse";
    let Some(recording) = Recording::from_corpus(WireFormat::Chat, file) else {
        return;
    };
    recording.assert_decodes_to(
        json!({"calls": weather_call(), "input": 607, "output": 143, "billed": "0.001322"}),
    );
    recording.assert_signature_goes_back("signature");
}

#[test]
fn openrouter_s_error_in_the_stream_comes_with_its_usage() {
    let file = "openrouter/error-in-stream.sse";
    let Some(recording) = Recording::from_corpus(WireFormat::Chat, file) else {
        return;
    };
    let failure = decode(&*recording.format.codec(), &recording.bytes, 1).unwrap_err();
    let Charge::Reported {
        usage: Some(usage), ..
    } = *failure.charge
    else {
        panic!("{:?}", failure.charge);
    };

    assert!(failure.message.contains("Token limit reached"));
    assert_eq!(usage.input_tokens, 43);
    assert_eq!(usage.output_tokens, 10);
}
