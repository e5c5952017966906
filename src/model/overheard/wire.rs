//! Tells the wire formats apart by their paths, and says a few things in each.

use reqwest::StatusCode;
use serde_json::{Value, json};

/// These only count tokens, which is free, although they name a model.
const FREE_PATH_ENDINGS: [&str; 3] = ["/count_tokens", ":countTokens", "/input_tokens"];
/// These spend money without naming a model in their body.
const PAID_PATH_PARTS: [&str; 4] = ["/models/", "/deployments/", "/batches", "/runs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    /// Anthropic's.
    Messages,
    /// OpenAI's newer one.
    Responses,
    Chat,
    Gemini,
    Ollama,
}

impl Wire {
    /// `None` for a path at which no reply is asked for.
    pub fn of_path(path: &str) -> Option<Self> {
        let ends_with = |ending| path.ends_with(ending);
        if ends_with("/messages") && !path.contains("/threads/") {
            Some(Self::Messages)
        } else if ends_with("/responses") {
            Some(Self::Responses)
        } else if ends_with("/chat/completions") {
            Some(Self::Chat)
        } else if ends_with(":streamGenerateContent") || ends_with(":generateContent") {
            Some(Self::Gemini)
        } else if ends_with("/api/chat") || ends_with("/api/generate") {
            Some(Self::Ollama)
        } else {
            None
        }
    }

    /// The status on which this format's clients give up at once. Codex tries a 402 six times.
    pub fn status_that_stops(self) -> StatusCode {
        match self {
            Self::Responses => StatusCode::BAD_REQUEST,
            _ => StatusCode::PAYMENT_REQUIRED,
        }
    }

    /// The body of an error, as this format's own servers write it.
    pub fn error(self, status: StatusCode, message: &str) -> Value {
        let (kind, code) = match status.as_u16() {
            429 => ("rate_limit_error", "rate_limit_exceeded"),
            500.. => ("overloaded_error", "server_error"),
            // Of the codes on which Codex stops, only this one has it show the message.
            _ => ("invalid_request_error", "invalid_prompt"),
        };
        match self {
            Self::Messages => json!({"type": "error", "error": {"type": kind, "message": message}}),
            Self::Responses | Self::Chat => {
                json!({"error": {"type": kind, "code": code, "message": message}})
            }
            Self::Gemini => json!({"error": {"code": status.as_u16(), "message": message}}),
            Self::Ollama => json!({"error": message}),
        }
    }

    /// The same error for a stream that has begun, whose status can no longer say it.
    pub fn error_in_stream(self, status: StatusCode, message: &str) -> String {
        let error = self.error(status, message);
        match self {
            Self::Messages => format!("event: error\ndata: {error}\n\n"),
            Self::Responses => {
                let response = json!({"status": "failed", "error": error["error"]});
                let event = json!({"type": "response.failed", "response": response});
                format!("event: response.failed\ndata: {event}\n\n")
            }
            Self::Chat => format!("data: {error}\n\n"),
            // Google's clients look for an error in bare JSON, and not in an event.
            Self::Gemini | Self::Ollama => format!("{error}\n"),
        }
    }
}

/// Whether a request that is in none of the formats could be billed, as one for embeddings is.
pub fn may_cost_money(path: &str, body: &[u8]) -> bool {
    if FREE_PATH_ENDINGS.iter().any(|it| path.ends_with(it)) {
        return false;
    }
    // JSON and a form both put the field's name in quotes.
    let field = br#""model""#;
    PAID_PATH_PARTS.iter().any(|it| path.contains(it))
        || body.windows(field.len()).any(|it| it == field)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::overheard::ReplyReader;

    #[test]
    fn a_format_is_known_by_the_end_of_its_path() {
        let gemini = "/v1beta/models/gemini-2.5-flash:streamGenerateContent";

        assert_eq!(Wire::of_path("/v1/messages"), Some(Wire::Messages));
        assert_eq!(Wire::of_path("/messages"), Some(Wire::Messages));
        assert_eq!(Wire::of_path(gemini), Some(Wire::Gemini));
        assert_eq!(Wire::of_path("/v1/messages/count_tokens"), None);
        assert_eq!(Wire::of_path("/v1/threads/t1/messages"), None);
    }

    #[test]
    fn another_request_may_cost_money_if_it_names_a_model_and_does_more_than_count() {
        let names_one = br#"{"model": "m"}"#;

        assert!(may_cost_money("/v1/embeddings", names_one));
        assert!(may_cost_money("/v1beta/models/m:embedContent", b"{}"));
        assert!(!may_cost_money("/v1/messages/count_tokens", names_one));
        assert!(!may_cost_money("/v1beta/models/m:countTokens", b"{}"));
        assert!(!may_cost_money("/api/events", br#"{"name": "start"}"#));
    }

    #[test]
    fn an_error_in_a_stream_reads_as_one_in_each_format() {
        use Wire::*;
        for wire in [Messages, Responses, Chat, Gemini, Ollama] {
            let mut reader = ReplyReader::of_a_stream(wire);

            let error = wire.error_in_stream(StatusCode::PAYMENT_REQUIRED, "no more");
            reader.push(error.as_bytes());

            let failure = reader.finish().unwrap_err();
            assert!(failure.message.contains("no more"), "{wire:?}: {failure:?}");
        }
    }
}
