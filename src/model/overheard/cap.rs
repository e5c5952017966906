//! Lowers the output cap of an overheard request, which is all that makes a budget hold.

use bytes::Bytes;
use serde_json::{Value, json};

use super::request::is_wrapped;
use super::{OverheardRequest, Wire};
use crate::domain::json;
use crate::model::codec::Codec;
use crate::model::codec::chat::ChatCodec;

/// Gemini takes each name in both spellings.
const GEMINI_CAPS: [&str; 4] = [
    "/generationConfig/maxOutputTokens",
    "/generationConfig/max_output_tokens",
    "/generation_config/maxOutputTokens",
    "/generation_config/max_output_tokens",
];
const REPLY_COUNTS: [&str; 4] = [
    "/n",
    "/generationConfig/candidateCount",
    "/generationConfig/candidate_count",
    "/generation_config/candidate_count",
];
/// Thinking is paid from the same cap, and Anthropic refuses an allowance that is not below it.
const THINKING_ALLOWANCES: [&str; 2] = [
    "/thinking/budget_tokens",
    "/generationConfig/thinkingConfig/thinkingBudget",
];
/// Nor does it take a smaller allowance than this.
const FEWEST_THINKING_TOKENS: u64 = 1024;

/// A request as it goes out under a budget.
pub struct CappedRequest {
    /// `None` if it can go as it came.
    pub body: Option<Bytes>,
    /// We have asked for the usage, and the client does not expect it.
    pub has_added_usage: bool,
}

impl OverheardRequest {
    /// The cap that it has.
    pub fn output_cap(&self) -> Option<u64> {
        self.numbers_at(self.places_of_the_cap()).max()
    }

    /// How many replies it asks for, each of which may reach the cap.
    pub fn replies(&self) -> u64 {
        self.numbers_at(&REPLY_COUNTS).max().unwrap_or(1).max(1)
    }

    /// The request with a cap of at most this, if one is given, and sure to be told its usage.
    pub fn capped(&mut self, tokens: Option<u64>) -> CappedRequest {
        let tokens = tokens.filter(|it| self.output_cap().is_none_or(|own| *it < own));
        if let Some(tokens) = tokens {
            self.set_cap(tokens);
        }
        // A stream of Chat Completions gives its usage only when it is asked to.
        let lacks_usage = self.wire == Wire::Chat
            && self.is_streamed
            && self.json["stream_options"]["include_usage"] != true;
        if lacks_usage {
            set(&mut self.json, "/stream_options/include_usage", json!(true));
        }
        let is_changed = tokens.is_some() || lacks_usage;
        CappedRequest {
            body: is_changed.then(|| self.json.to_string().into()),
            has_added_usage: lacks_usage,
        }
    }

    fn set_cap(&mut self, tokens: u64) {
        let mut places = Vec::from_iter(self.places_of_the_cap().iter().map(|it| it.to_string()));
        places.retain(|place| self.fields().pointer(place).is_some_and(Value::is_number));
        if places.is_empty() {
            places.push(self.usual_place_of_the_cap());
        }
        let fields = if is_wrapped(&self.json) {
            &mut self.json["request"]
        } else {
            &mut self.json
        };
        for place in places {
            set(fields, &place, tokens.into());
        }
        for place in THINKING_ALLOWANCES {
            let allowance = fields.pointer(place).and_then(Value::as_u64);
            if allowance.is_some_and(|allowance| allowance >= tokens) {
                set(
                    fields,
                    place,
                    (tokens / 2).max(FEWEST_THINKING_TOKENS).into(),
                );
            }
        }
    }

    fn places_of_the_cap(&self) -> &'static [&'static str] {
        match self.wire {
            Wire::Messages => &["/max_tokens"],
            Wire::Responses => &["/max_output_tokens"],
            Wire::Chat => &["/max_tokens", "/max_completion_tokens"],
            Wire::Gemini => &GEMINI_CAPS,
            Wire::Ollama => &["/options/num_predict"],
        }
    }

    fn usual_place_of_the_cap(&self) -> String {
        let takes_the_newer_name = || {
            let cap = ChatCodec::new(&self.model).cap(0);
            cap.get("max_completion_tokens").is_some()
        };
        let place = match self.wire {
            Wire::Chat if takes_the_newer_name() => "/max_completion_tokens",
            Wire::Gemini if self.fields()["generation_config"].is_object() => {
                "/generation_config/max_output_tokens"
            }
            _ => self.places_of_the_cap()[0],
        };
        place.to_owned()
    }

    fn numbers_at(&self, places: &[&str]) -> impl Iterator<Item = u64> {
        let numbers = places.iter();
        numbers.filter_map(|place| self.fields().pointer(place)?.as_u64())
    }
}

fn set(holder: &mut Value, pointer: &str, value: Value) {
    json::set(holder, pointer.split('/').skip(1), value);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capped(wire: Wire, json: Value, tokens: u64) -> Value {
        let mut request = OverheardRequest::of(wire, json);
        let as_it_came = request.body.clone();
        let body = request.capped(Some(tokens)).body.unwrap_or(as_it_came);
        serde_json::from_slice(&body).unwrap()
    }

    #[test]
    fn a_cap_is_only_ever_lowered() {
        let asking = |tokens| json!({"model": "m", "max_tokens": tokens});

        assert_eq!(capped(Wire::Messages, asking(9000), 5000), asking(5000));
        assert_eq!(capped(Wire::Messages, asking(100), 5000), asking(100));
    }

    #[test]
    fn a_request_without_a_cap_gets_one_by_the_name_that_its_model_takes() {
        let of = |wire, model| capped(wire, json!({"model": model}), 7);

        assert_eq!(of(Wire::Responses, "gpt-5.5")["max_output_tokens"], 7);
        assert_eq!(of(Wire::Chat, "gpt-5.5")["max_completion_tokens"], 7);
        assert_eq!(of(Wire::Chat, "qwen3")["max_tokens"], 7);
        assert_eq!(
            of(Wire::Gemini, "g")["generationConfig"]["maxOutputTokens"],
            7
        );
        assert_eq!(of(Wire::Ollama, "qwen3")["options"]["num_predict"], 7);
    }

    #[test]
    fn both_of_chat_s_caps_are_lowered() {
        let with = |one, other| json!({"max_tokens": one, "max_completion_tokens": other});

        assert_eq!(capped(Wire::Chat, with(5, 9000), 7), with(7, 7));
    }

    #[test]
    fn the_allowance_for_thinking_stays_below_the_cap() {
        let allowance_after = |tokens| {
            let json = json!({"max_tokens": 32_000, "thinking": {"budget_tokens": tokens}});
            capped(Wire::Messages, json, 5000)["thinking"]["budget_tokens"].clone()
        };

        assert_eq!(allowance_after(16_000), 2500);
        assert_eq!(allowance_after(4999), 4999);
    }

    #[test]
    fn a_wrapped_request_is_capped_inside() {
        let json = json!({"model": "m", "request": {"contents": [], "generationConfig": 1}});

        let sent = capped(Wire::Gemini, json, 7);

        assert_eq!(sent["request"]["generationConfig"]["maxOutputTokens"], 7);
    }

    #[test]
    fn only_a_stream_of_chat_is_asked_for_its_usage() {
        let adds = |wire, json| {
            OverheardRequest::of(wire, json)
                .capped(None)
                .has_added_usage
        };
        let asks = json!({"stream": true, "stream_options": {"include_usage": true}});

        assert!(adds(Wire::Chat, json!({"stream": true})));
        assert!(!adds(Wire::Chat, asks));
        assert!(!adds(Wire::Chat, json!({})));
        assert!(!adds(Wire::Responses, json!({"stream": true})));
    }
}
