//! A request as the inspector shows it: an outline of its messages, tools and settings.
//!
//! It reads the bytes that were sent, in whichever provider's format, so it shows what the model
//! really got.

use serde_json::{Map, Value};

use super::page::{FoldedPart, Novelty, PageWriter, Passage};
use super::request_parts::{self, RequestPart};
use crate::domain::{Purpose, units};

/// Typical of English and code inside JSON. It serves when a request's tokens were not counted.
const USUAL_TOKENS_PER_BYTE: f64 = 0.28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestForm {
    Outline,
    ExactBytes,
}

pub(super) struct SentRequest<'a> {
    pub purpose: Purpose,
    pub body: &'a str,
    /// For the whole body, when they were counted.
    pub tokens: Option<u64>,
    /// The body of the request before it, if it has one to be compared with.
    pub previous: Option<&'a str>,
}

impl SentRequest<'_> {
    pub fn write(&self, form: RequestForm, page: &mut PageWriter) {
        // An agent is given a prompt and not a request.
        let Some(fields) = fields_of(self.body) else {
            let remark = "its own requests cannot be seen";
            return page.section("Given to the agent", remark, self.body);
        };
        let title = match self.purpose {
            Purpose::Act => "Sent to the model",
            Purpose::Judge => "Sent to the judge",
            Purpose::Fallback => "Sent for the fallback turn",
        };
        match form {
            RequestForm::ExactBytes => {
                let remark = format!("{} bytes, exactly", self.body.len());
                page.section(title, &remark, self.body);
            }
            RequestForm::Outline => {
                let parts = self.folded_parts(&fields);
                page.heading(title, &self.totals(&parts));
                page.passages.extend(parts.into_iter().map(Passage::Folded));
            }
        }
    }

    fn folded_parts(&self, fields: &Map<String, Value>) -> Vec<FoldedPart> {
        let parts = request_parts::of(fields);
        let novelties = match self.previous.and_then(fields_of) {
            Some(previous) => request_parts::novelties(&parts, &request_parts::of(&previous)),
            None => vec![Novelty::Same; parts.len()],
        };
        let folded = |(part, novelty): (&RequestPart, Novelty)| FoldedPart {
            title: part.title.clone(),
            preview: part.preview(),
            tokens: part.is_read().then(|| self.share_of_tokens(part.bytes())),
            novelty,
            is_masked: part.is_masked(),
            passages: part.passages(),
        };
        parts.iter().zip(novelties).map(folded).collect()
    }

    fn totals(&self, parts: &[FoldedPart]) -> String {
        let all = units::count(self.share_of_tokens(self.body.len()));
        let mut totals = format!("{} bytes · ~{all} tokens", self.body.len());
        if self.previous.is_some() {
            let new = parts.iter().filter(|part| part.novelty != Novelty::Same);
            let tokens = new.filter_map(|part| part.tokens).sum();
            totals += &format!(" · ~{} new", units::count(tokens));
        }
        totals
    }

    /// Providers count only whole requests, so a part is charged by its size.
    fn share_of_tokens(&self, bytes: usize) -> u64 {
        let per_byte = match self.tokens {
            Some(tokens) => tokens as f64 / self.body.len().max(1) as f64,
            None => USUAL_TOKENS_PER_BYTE,
        };
        (bytes as f64 * per_byte).round() as u64
    }
}

fn fields_of(body: &str) -> Option<Map<String, Value>> {
    serde_json::from_str(body).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::state::MASKED;

    /// Every byte of the body counts as one token.
    fn written(body: &str, previous: Option<&str>, form: RequestForm) -> Vec<Passage<'static>> {
        let request = SentRequest {
            purpose: Purpose::Act,
            body,
            tokens: Some(body.len() as u64),
            previous,
        };
        let mut page = PageWriter::default();
        request.write(form, &mut page);
        page.passages
    }

    fn outline(body: Value, previous: Option<Value>) -> Vec<FoldedPart> {
        let previous = previous.map(|body| body.to_string());
        let passages = written(&body.to_string(), previous.as_deref(), RequestForm::Outline);
        let folded = |passage| match passage {
            Passage::Folded(part) => Some(part),
            _ => None,
        };
        passages.into_iter().filter_map(folded).collect()
    }

    fn novelties(body: Value, previous: Value) -> Vec<Novelty> {
        let parts = outline(body, Some(previous));
        parts.iter().map(|part| part.novelty).collect()
    }

    fn user(words: &str) -> Value {
        json!({"role": "user", "content": words})
    }

    fn text(text: &str) -> Passage<'static> {
        let text = text.into();
        Passage::Text { text, depth: 0 }
    }

    #[test]
    fn messages_come_before_tools_and_each_has_its_share_of_the_tokens() {
        let tools = json!([{"functionDeclarations": [{"name": "a"}, {"name": "b"}]}]);
        let body = json!({"model": "m", "tools": tools, "messages": [user("Go.")], "system": "Hi"});

        let parts = outline(body, None);
        let rows: Vec<_> = parts.iter().map(|it| (&*it.title, it.tokens)).collect();
        let expected = [
            ("system", Some(4)),
            ("1 user", Some(31)),
            ("tool a", Some(12)),
            ("tool b", Some(12)),
            ("settings", None),
        ];
        assert_eq!(rows, expected);
        assert_eq!(parts[1].preview, "Go.");
        assert_eq!(parts[1].passages, [text("Go.")]);
    }

    #[test]
    fn a_message_is_new_even_if_it_repeats_an_earlier_one() {
        let before = json!({"messages": [user("a")]});
        let now = json!({"messages": [user("a"), user("a")]});

        assert_eq!(novelties(now, before), [Novelty::Same, Novelty::New]);
    }

    #[test]
    fn a_message_that_has_only_moved_or_lost_its_cache_mark_is_not_new() {
        let marked = json!([{"type": "text", "text": "b", "cache_control": {"ttl": "5m"}}]);
        let before = json!({"messages": [user("a"), {"role": "user", "content": marked}]});

        let now = json!({"messages": [user("b")]});
        assert_eq!(novelties(now, before), [Novelty::Same]);
    }

    #[test]
    fn a_message_that_was_rewritten_in_its_place_has_changed() {
        let before = json!({"messages": [user("a, b"), user("c")]});
        let now = json!({"messages": [user("a"), user("c"), user("d")]});

        let expected = [Novelty::Changed, Novelty::Same, Novelty::New];
        assert_eq!(novelties(now, before), expected);
    }

    #[test]
    fn a_message_that_has_just_been_masked_has_changed() {
        let before = json!({"input": [user("a")]});

        let parts = outline(json!({"input": [user(MASKED)]}), Some(before));
        assert!(parts[0].is_masked);
        assert_eq!(parts[0].novelty, Novelty::Changed);
    }

    #[test]
    fn the_exact_form_is_the_body_as_it_was_sent() {
        let body = r#"{ "model": "m" }"#;

        assert_eq!(
            written(body, None, RequestForm::ExactBytes)[1..],
            [text(body)]
        );
    }

    #[test]
    fn a_body_that_is_no_request_was_given_to_an_agent() {
        let title = Passage::Heading {
            title: "Given to the agent".into(),
            remark: "its own requests cannot be seen".into(),
        };

        assert_eq!(
            written("Go.", None, RequestForm::Outline),
            [title, text("Go.")]
        );
    }
}
