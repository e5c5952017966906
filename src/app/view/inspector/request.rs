//! A request as the inspector shows it: settings, then messages, then tools, each with its tokens.
//!
//! It reads the bytes that were sent, in whichever provider's format, so it shows what the model
//! really got.

use serde_json::{Map, Value};

use super::page::PageWriter;
use crate::domain::{Purpose, units};
use crate::state::MASKED;

/// The fields in which the providers' formats keep the conversation.
const CONVERSATION_FIELDS: [&str; 3] = ["messages", "input", "contents"];

/// Schemas are long and the same in every request, so they come last, a line to each.
const SCHEMA_FIELDS: [&str; 2] = ["tools", "format"];

/// Typical of English and code inside JSON. It serves when a request's tokens were not counted.
const USUAL_TOKENS_PER_BYTE: f64 = 0.28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestForm {
    Readable,
    ExactBytes,
}

pub(super) struct SentRequest<'a> {
    pub purpose: Purpose,
    pub body: &'a str,
    /// For the whole body, when they were counted.
    pub tokens: Option<u64>,
}

impl SentRequest<'_> {
    pub fn write(&self, form: RequestForm, page: &mut PageWriter) {
        // An agent is given a prompt and not a request.
        let Ok(Value::Object(fields)) = serde_json::from_str(self.body) else {
            let remark = "its own requests cannot be seen";
            return page.section("Given to the agent", remark, self.body);
        };
        let title = match self.purpose {
            Purpose::Act => "Sent to the model",
            Purpose::Judge => "Sent to the judge",
            Purpose::Fallback => "Sent for the fallback turn",
        };
        let bytes = self.body.len();
        match form {
            RequestForm::ExactBytes => {
                page.section(title, &format!("{bytes} bytes, exactly"), self.body);
            }
            RequestForm::Readable => {
                page.heading(title, &format!("{bytes} bytes"));
                write_settings(&fields, page);
                self.write_conversation(&fields, page);
                self.write_schemas(&fields, page);
            }
        }
    }

    fn write_conversation(&self, fields: &Map<String, Value>, page: &mut PageWriter) {
        let lists = CONVERSATION_FIELDS
            .iter()
            .filter_map(|name| fields.get(*name)?.as_array());
        for (index, message) in lists.flatten().enumerate() {
            let role = message["role"].as_str().or(message["type"].as_str());
            let title = format!("{} {}", index + 1, role.unwrap_or("item"));

            let json = message.to_string();
            let mut remark = self.share_of_tokens(&json);
            if json.contains(MASKED) {
                remark.push_str(" · masked");
            }
            page.heading(&title, &remark);
            write_message(message, page);
        }
    }

    fn write_schemas(&self, fields: &Map<String, Value>, page: &mut PageWriter) {
        for (name, value) in fields {
            if !SCHEMA_FIELDS.contains(&name.as_str()) {
                continue;
            }
            page.heading(name, &self.share_of_tokens(&value.to_string()));
            match value {
                Value::Array(schemas) => {
                    for schema in schemas {
                        page.aside(schema.to_string());
                    }
                }
                schema => page.aside(schema.to_string()),
            }
        }
    }

    /// Providers count only whole requests, so a part is charged by its size.
    fn share_of_tokens(&self, part: &str) -> String {
        let per_byte = match self.tokens {
            Some(tokens) => tokens as f64 / self.body.len().max(1) as f64,
            None => USUAL_TOKENS_PER_BYTE,
        };
        let tokens = (part.len() as f64 * per_byte).ceil() as u64;
        format!("~{} tokens", units::count(tokens))
    }
}

fn write_settings(fields: &Map<String, Value>, page: &mut PageWriter) {
    for (name, value) in fields {
        let name = name.as_str();
        if !CONVERSATION_FIELDS.contains(&name) && !SCHEMA_FIELDS.contains(&name) {
            page.outline(Some(name), value, 0);
        }
    }
}

fn write_message(message: &Value, page: &mut PageWriter) {
    for (name, value) in message.as_object().into_iter().flatten() {
        match (name.as_str(), value) {
            // The role is in the heading.
            ("role", _) | (_, Value::Null) => {}
            ("content", Value::String(content)) => page.text(content, 0),
            _ => page.outline(Some(name), value, 0),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::app::view::inspector::Passage;

    /// Every byte of the body counts as one token.
    fn written(body: &str, form: RequestForm) -> Vec<Passage<'static>> {
        let request = SentRequest {
            purpose: Purpose::Act,
            body,
            tokens: Some(body.len() as u64),
        };
        let mut page = PageWriter::default();
        request.write(form, &mut page);
        page.passages
    }

    fn heading(title: &str, remark: &str) -> Passage<'static> {
        Passage::Heading {
            title: title.into(),
            remark: remark.into(),
        }
    }

    fn text(text: &str) -> Passage<'static> {
        let text = text.into();
        Passage::Text { text, depth: 0 }
    }

    #[test]
    fn messages_come_before_tools_and_each_has_its_share_of_the_tokens() {
        let body = r#"{"tools":[{}],"messages":[{"role":"user","content":"Go."}]}"#;

        let expected = [
            heading("Sent to the model", "59 bytes"),
            heading("1 user", "~31 tokens"),
            text("Go."),
            heading("tools", "~4 tokens"),
            Passage::Aside("{}".into()),
        ];
        assert_eq!(written(body, RequestForm::Readable), expected);
    }

    #[test]
    fn a_masked_message_is_marked() {
        let body = json!({"input": [{"type": "output", "content": MASKED}]}).to_string();

        let passages = written(&body, RequestForm::Readable);
        let is_marked = matches!(
            &passages[1],
            Passage::Heading { remark, .. } if remark.ends_with("masked")
        );
        assert!(is_marked, "{passages:?}");
    }

    #[test]
    fn the_exact_form_is_the_body_as_it_was_sent() {
        let body = r#"{ "model": "m" }"#;

        assert_eq!(written(body, RequestForm::ExactBytes)[1..], [text(body)]);
    }

    #[test]
    fn a_body_that_is_no_request_was_given_to_an_agent() {
        let title = heading("Given to the agent", "its own requests cannot be seen");

        assert_eq!(written("Go.", RequestForm::Readable), [title, text("Go.")]);
    }
}
