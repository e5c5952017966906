//! A codec with the run's settings laid over it, and without the fields that its server refuses.
//!
//! Servers that speak one format differ in the optional fields that they take, and so do the models
//! of one server. No list could keep up, but a refusal names the field.

use serde_json::{Value, json};

use super::{Codec, Decoder, Prompt};
use crate::domain::Tuning;
use crate::state::Exchange;

/// Each field that a request can do without, and how a refusal names it. A field comes before the
/// one that holds it.
const OPTIONAL_FIELDS: &[(&str, &str)] = &[
    ("/reasoning/summary", "summar"),
    ("/reasoning", "reasoning"),
    ("/reasoning_effort", "reasoning"),
    ("/output_config", "effort"),
    ("/output_config", "output_config"),
    ("/thinking/display", "display"),
    ("/thinking", "thinking"),
    ("/generationConfig/thinkingConfig", "thinking"),
    ("/temperature", "temperature"),
    ("/include", "include"),
    ("/include", "encrypted"),
    ("/store", "store"),
    ("/service_tier", "service_tier"),
    ("/stream_options", "stream_options"),
    ("/cache_control", "cache_control"),
    ("/cache_control_injection_points", "cache_control"),
];

const OLD_CAP: &str = "max_tokens";
const NEW_CAP: &str = "max_completion_tokens";

pub struct TunedCodec {
    codec: Box<dyn Codec>,
    tuning: Tuning,
    /// As JSON pointers.
    refused: Vec<&'static str>,
    /// The server wants the cap by its newer name.
    renames_the_cap: bool,
}

impl TunedCodec {
    pub fn new(codec: Box<dyn Codec>, tuning: Tuning) -> Self {
        Self {
            codec,
            tuning,
            refused: Vec::new(),
            renames_the_cap: false,
        }
    }

    /// The flags that the person gave, and that make no difference to a request.
    pub fn unused_flags(&self, max_output: u64) -> Vec<String> {
        let all = self.tuning;
        let without_effort = Tuning {
            effort: None,
            ..all
        };
        let without_temperature = Tuning {
            temperature: None,
            ..all
        };
        let fields = |tuning| self.codec.tuning(tuning, max_output);
        [
            ("--effort", without_effort),
            ("--temperature", without_temperature),
        ]
        .into_iter()
        .filter(|(_, without)| *without != all && fields(*without) == fields(all))
        .map(|(flag, _)| flag.to_owned())
        .collect()
    }

    /// Leaves out, from now on, the first optional field that these words name. Gives its name.
    pub fn drop_field_named_in(
        &mut self,
        words: &str,
        prompt: &Prompt,
        cap: u64,
    ) -> Option<String> {
        let words = words.to_lowercase();
        let sent = [self.frame(prompt), self.cap(cap)];
        let (pointer, _) = OPTIONAL_FIELDS.iter().find(|(pointer, sign)| {
            words.contains(sign) && sent.iter().any(|it| it.pointer(pointer).is_some())
        })?;
        self.refused.push(pointer);
        Some(pointer.trim_start_matches('/').replace('/', "."))
    }

    /// Gives the cap its newer name from now on, if these words ask for that and it has not yet.
    pub fn rename_cap_if_asked_in(&mut self, words: &str) -> bool {
        let has_the_old_name = self.cap(1).get(OLD_CAP).is_some();
        let is_asked = has_the_old_name && words.contains(OLD_CAP) && words.contains(NEW_CAP);
        self.renames_the_cap |= is_asked;
        is_asked
    }

    fn without_refused(&self, mut fields: Value) -> Value {
        for pointer in &self.refused {
            if let Some((holder, name)) = pointer.rsplit_once('/')
                && let Some(Value::Object(holder)) = fields.pointer_mut(holder)
            {
                holder.shift_remove(name);
            }
        }
        fields
    }
}

impl Codec for TunedCodec {
    fn path(&self) -> String {
        self.codec.path()
    }

    fn frame(&self, prompt: &Prompt) -> Value {
        self.without_refused(self.codec.frame(prompt))
    }

    fn items(&self, exchange: &Exchange, native: Option<&Value>) -> Vec<Value> {
        self.codec.items(exchange, native)
    }

    fn cap(&self, max_output: u64) -> Value {
        let mut fields = self.codec.cap(max_output);
        if self.renames_the_cap {
            fields = json!({NEW_CAP: max_output});
        }
        lay_over(&mut fields, self.codec.tuning(self.tuning, max_output));
        self.without_refused(fields)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        self.codec.decoder()
    }
}

/// A null stands for a setting that was not made, and an object of nulls for a group of them.
fn lay_over(fields: &mut Value, more: Value) {
    let Value::Object(more) = more else {
        return;
    };
    for (name, value) in more {
        match value {
            Value::Null => {}
            Value::Object(ref group) if group.values().all(Value::is_null) => {}
            Value::Object(_) => lay_over(&mut fields[name], value),
            _ => fields[name] = value,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::domain::Effort;
    use crate::model::codec::anthropic::AnthropicCodec;
    use crate::model::codec::chat::ChatCodec;
    use crate::model::codec::gemini::GeminiCodec;
    use crate::model::codec::ollama::OllamaCodec;
    use crate::model::codec::responses::ResponsesCodec;
    use crate::model::testing::prompt_of;
    use crate::state::Conversation;

    const SET: Tuning = Tuning {
        effort: Some(Effort::High),
        temperature: Some(0.5),
        max_output: None,
    };

    fn sent(codec: impl Codec + 'static, tuning: Tuning) -> Value {
        TunedCodec::new(Box::new(codec), tuning).cap(9000)
    }

    #[test]
    fn each_format_gets_the_settings_in_its_own_terms() {
        let thinker = OllamaCodec {
            model: "gpt-oss".to_owned(),
            thinks: true,
            ..OllamaCodec::default()
        };
        let thoughts = json!({"includeThoughts": true, "thinkingLevel": "high"});

        assert_eq!(
            sent(ChatCodec::new("m"), SET),
            json!({"max_tokens": 9000, "reasoning_effort": "high", "temperature": 0.5})
        );
        assert_eq!(
            sent(ResponsesCodec::new("gpt-6"), SET)["reasoning"],
            json!({"summary": "auto", "effort": "high"})
        );
        assert_eq!(
            sent(GeminiCodec::new("gemini-3.8-flash"), SET)["generationConfig"],
            json!({"maxOutputTokens": 9000, "thinkingConfig": thoughts, "temperature": 0.5})
        );
        let to_ollama = sent(thinker, SET);
        assert_eq!(to_ollama["think"], "high");
        assert_eq!(to_ollama["options"]["temperature"], 0.5);
    }

    #[test]
    fn a_new_claude_is_asked_for_summaries_and_an_old_one_thinks_only_when_told_to() {
        let to = |model, tuning| sent(AnthropicCodec::new(model), tuning);
        let summarized = json!({"type": "adaptive", "display": "summarized"});

        assert_eq!(
            to("claude-sonnet-5-5", Tuning::default())["thinking"],
            summarized
        );
        assert_eq!(
            to("claude-opus-4-6", SET)["output_config"]["effort"],
            "high"
        );
        assert_eq!(
            to("claude-haiku-4-5", Tuning::default()),
            json!({"max_tokens": 9000})
        );
        assert_eq!(
            to("claude-haiku-4-5", SET)["thinking"]["budget_tokens"],
            4500
        );
    }

    #[test]
    fn a_setting_that_a_provider_would_refuse_is_not_sent_and_is_named() {
        let codec = TunedCodec::new(Box::new(AnthropicCodec::new("claude-sonnet-5-5")), SET);

        assert!(codec.cap(9000).get("temperature").is_none());
        assert_eq!(codec.unused_flags(9000), ["--temperature"]);
    }

    #[test]
    fn a_refusal_takes_out_the_field_that_it_names_once_and_no_other() {
        let mut codec = TunedCodec::new(Box::new(ResponsesCodec::new("gpt-6")), SET);
        let conversation = Conversation::of("Go");
        let mut refuse = |words| codec.drop_field_named_in(words, &prompt_of(&conversation), 9);

        assert_eq!(
            refuse("Verify to get summaries.").unwrap(),
            "reasoning.summary"
        );
        assert_eq!(refuse("Verify to get summaries."), None);
        assert_eq!(refuse("Bad input."), None);
        assert_eq!(codec.cap(9)["reasoning"], json!({"effort": "high"}));
    }
}
