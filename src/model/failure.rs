//! Why a request failed, whether trying again can help, and what it may have cost.
//!
//! Providers tell some causes apart only in words. Those words are read here and nowhere else.

use std::fmt;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::{overflow, retry_after};
use crate::domain::{Error, Usage, Usd, json, text};
use crate::host::Secrets;

/// Signs that the account cannot pay. Several come under status 429, like a passing rate limit.
const NO_CREDIT_SIGNS: [&str; 7] = [
    "insufficient_quota",
    "_spend_limit_reached",
    "credit balance is too low",
    "API usage limits",
    "PerDay",
    "budget_exceeded",
    "Budget has been exceeded",
];

/// The types of error in a stream that another try would meet again.
const LASTING_TYPES: [&str; 4] = [
    "invalid_request_error",
    "authentication_error",
    "permission_error",
    "not_found_error",
];
/// Parts of the codes by which a provider says that a request is against its rules.
const POLICY_SIGNS: [&str; 3] = ["policy", "content_filter", "invalid_prompt"];

/// Signs that the model replied, and that the server could not make a call of what it wrote.
const UNPARSED_CALL_SIGNS: [&str; 13] = [
    // Ollama has a parser for each family of models, and passes on that parser's error.
    "error parsing tool call",
    "invalid tool call arguments",
    "XML syntax error",
    "expected element type",
    "failed to parse XML",
    "failed to parse JSON:",
    "mismatched arg_key and arg_value",
    "empty function name",
    // Groq.
    "tool_use_failed",
    "output_parse_failed",
    "Failed to call a function",
    // llama.cpp.
    "Failed to parse input at pos",
    "does not match the expected peg-",
];

/// What the server says of a call, and the call that it quotes, each go back to the model in this
/// many bytes. The middle is left out, since the cause often comes after the whole call.
const MAX_COMPLAINT_BYTES: usize = 500;

/// A server's words go on one line of the timeline, and may be a whole page of HTML.
const MAX_EXPLANATION_CHARACTERS: usize = 400;
const MAX_REASON_CHARACTERS: usize = 200;

/// A request that brought no usable reply.
#[derive(Clone, Debug)]
pub struct RequestFailure {
    pub kind: FailureKind,
    /// What happened, on one line.
    pub message: String,
    /// What a person can do about it.
    pub help: Vec<String>,
    pub remedy: Remedy,
    /// What the server found wrong with the model's call, for [`Remedy::TellModel`].
    pub complaint: String,
    pub charge: Box<Charge>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureKind {
    /// No HTTP answer came.
    Unreachable,
    /// The server answered with this status instead of a reply.
    Refused(StatusCode),
    /// The answer began, and did not end as a reply.
    Incomplete,
}

/// What the loop itself can do about a failure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    /// Try again, after the time that the server asked for if it did.
    Retry(Option<Duration>),
    /// Send it again at once, since it is now written in another way.
    SendAnew,
    /// Send less, because the prompt is longer than the window, which the server may have stated.
    Shorten(Option<u64>),
    /// Nothing but a person's money helps.
    AddCredit,
    /// Tell the model that its call could not be parsed. The same request would invite the same
    /// slip.
    TellModel,
    GiveUp,
}

/// What a failed request may have cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Charge {
    /// The server turned it away, or was never reached.
    Nothing,
    /// The server took it, and failed before the model had written anything.
    AtMostTheInput,
    Unknown,
    /// At least one of these is there.
    Reported {
        usage: Option<Usage>,
        billed: Option<Usd>,
    },
}

impl RequestFailure {
    /// An exchange that began and did not end properly.
    pub fn broken(message: impl Into<String>) -> Self {
        Self {
            kind: FailureKind::Incomplete,
            message: message.into(),
            help: Vec::new(),
            remedy: Remedy::Retry(None),
            complaint: String::new(),
            charge: Box::new(Charge::Unknown),
        }
    }

    /// The model was stopped for what it wrote or was asked, which would happen again.
    pub fn blocked(reason: &str) -> Self {
        let reason = text::headline(reason, MAX_REASON_CHARACTERS);
        Self {
            remedy: Remedy::GiveUp,
            ..Self::broken(format!("the provider stopped the reply: {reason}"))
        }
    }

    /// An error that arrived under status 200.
    pub fn in_stream(event: &Value) -> Self {
        let answer = ErrorAnswer {
            status: implied_status(&event["error"]),
            headers: &HeaderMap::new(),
            body: &event.to_string(),
            json: event,
        };
        Self {
            remedy: answer.remedy(),
            complaint: answer.complaint(),
            ..Self::broken(format!("error in the stream: {}", answer.explanation()))
        }
    }

    /// An answer with a status other than success.
    pub fn refused(provider: &str, status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_else(|_| body.into());
        let answer = ErrorAnswer {
            status: status.as_u16(),
            headers,
            body,
            // Gemini can wrap its error in a list.
            json: json.get(0).unwrap_or(&json),
        };
        let mut help = Vec::new();
        if answer.is_out_of_credit() && !answer.is_unparsed_call() {
            help.push("the account is out of credit; add some, then resume the run".into());
        }
        let explanation = answer.explanation();
        Self {
            kind: FailureKind::Refused(status),
            message: format!(
                "{provider} answered status {}: {explanation}",
                answer.status
            ),
            help,
            remedy: answer.remedy(),
            complaint: answer.complaint(),
            // The model has written a whole reply, although none of it arrived.
            charge: Box::new(if answer.is_unparsed_call() {
                Charge::Unknown
            } else {
                Charge::Nothing
            }),
        }
    }

    /// The error that ends a run.
    pub fn into_error(self) -> Error {
        let error = Error::failed(self.message);
        self.help.into_iter().fold(error, Error::help)
    }

    /// The error that keeps a run from starting. No journal scrubs it, so that is done here.
    pub fn into_input_error(self) -> Error {
        let error = Error::input(Secrets::from_env().scrub(&self.message));
        self.help.into_iter().fold(error, Error::help)
    }
}

impl fmt::Display for RequestFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// The HTTP status that an error inside a stream stands for.
fn implied_status(error: &Value) -> u16 {
    if let Some(code) = error["code"].as_u64()
        && let Ok(status) = u16::try_from(code)
    {
        status
    } else if LASTING_TYPES.contains(&json::text(&error["type"]))
        || POLICY_SIGNS
            .iter()
            .any(|sign| json::text(&error["code"]).contains(sign))
    {
        400
    } else {
        500
    }
}

/// All that a server said about an error.
struct ErrorAnswer<'a> {
    status: u16,
    headers: &'a HeaderMap,
    body: &'a str,
    json: &'a Value,
}

impl ErrorAnswer<'_> {
    fn remedy(&self) -> Remedy {
        // This goes first, because the answer quotes the call, which may hold any other sign.
        if self.is_unparsed_call() {
            return Remedy::TellModel;
        }
        if self.status == 413 || (self.status != 429 && overflow::is_told_in(self.body)) {
            return Remedy::Shorten(overflow::window_stated_in(self.body));
        }
        if self.is_out_of_credit() {
            return Remedy::AddCredit;
        }
        if self.status == 401 {
            return Remedy::GiveUp;
        }
        let should_retry = match retry_after::header(self.headers, "x-should-retry") {
            Some("true") => true,
            Some("false") => false,
            _ => matches!(self.status, 402 | 408 | 409 | 429 | 500..),
        };
        if should_retry {
            Remedy::Retry(self.asked_wait())
        } else {
            Remedy::GiveUp
        }
    }

    fn is_unparsed_call(&self) -> bool {
        // Ollama's parsers for Mistral and Qwen may say no more than this. Under status 400 the
        // same words are about the request.
        let words = self.words();
        let is_terse_sign = words == "EOF"
            || words.starts_with("invalid character '")
            || (words.starts_with("tool '") && words.ends_with("' not found"));
        if is_terse_sign {
            return self.status == 500;
        }
        self.shows_any(&UNPARSED_CALL_SIGNS) && matches!(self.status, 400 | 500 | 502)
    }

    fn complaint(&self) -> String {
        if !self.is_unparsed_call() {
            return String::new();
        }
        let secrets = Secrets::from_env();
        let shortened = |words: &str| text::clip(&secrets.scrub(words), MAX_COMPLAINT_BYTES);
        let error = &self.json["error"];
        // OpenRouter's own message says only that its upstream failed.
        let mut complaint = match error["metadata"]["raw"].as_str() {
            Some(upstream) => shortened(upstream),
            None => shortened(&self.words()),
        };
        let attempt = json::text(&error["failed_generation"]);
        if !attempt.is_empty() {
            complaint += &format!("\nfailed_generation: {}", shortened(attempt));
        }
        complaint
    }

    /// OpenRouter adds a wait to a 402 that will pass by itself.
    fn is_out_of_credit(&self) -> bool {
        self.shows_any(&NO_CREDIT_SIGNS) || (self.status == 402 && self.asked_wait().is_none())
    }

    fn asked_wait(&self) -> Option<Duration> {
        retry_after::asked_wait(self.headers, self.json)
    }

    fn shows_any(&self, signs: &[&str]) -> bool {
        signs.iter().any(|sign| self.body.contains(sign))
    }

    fn explanation(&self) -> String {
        // It is scrubbed before it is cut, because half a key would not be recognised.
        let mut words = self.words();
        // OpenRouter's own message says only that its upstream failed.
        if let Some(upstream) = self.json["error"]["metadata"]["raw"].as_str() {
            words += &format!(": {upstream}");
        }
        let words = Vec::from_iter(words.split_whitespace()).join(" ");
        let scrubbed = Secrets::from_env().scrub(&words);
        text::headline(&scrubbed, MAX_EXPLANATION_CHARACTERS)
    }

    /// The server's own words, from wherever it put them.
    fn words(&self) -> String {
        let json = self.json;
        let places = [
            &json["error"]["message"],
            &json["error"],
            &json["message"],
            &json["detail"],
            json,
        ];
        match places.into_iter().find_map(Value::as_str) {
            Some(words) => words.to_owned(),
            None => json.to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refusal(status: u16, headers: &[(&'static str, &str)], body: &str) -> RequestFailure {
        let mut map = HeaderMap::new();
        for (name, value) in headers {
            map.insert(*name, value.parse().unwrap());
        }
        RequestFailure::refused("acme", status.try_into().unwrap(), &map, body)
    }

    fn retry_after_ms(milliseconds: u64) -> Remedy {
        Remedy::Retry(Some(Duration::from_millis(milliseconds)))
    }

    #[test]
    fn the_wait_in_the_header_is_used() {
        let failure = refusal(429, &[("retry-after", "1.5")], "");

        assert_eq!(failure.remedy, retry_after_ms(1500));
    }

    #[test]
    fn the_wait_in_milliseconds_wins() {
        let failure = refusal(429, &[("retry-after", "9"), ("retry-after-ms", "20")], "");

        assert_eq!(failure.remedy, retry_after_ms(20));
    }

    #[test]
    fn a_date_in_the_past_is_no_wait() {
        let failure = refusal(503, &[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")], "");

        assert_eq!(failure.remedy, retry_after_ms(0));
    }

    #[test]
    fn the_wait_in_the_body_is_used() {
        let failure = refusal(429, &[], r#"{"error":{"details":[{"retryDelay":"36s"}]}}"#);

        assert_eq!(failure.remedy, retry_after_ms(36_000));
    }

    #[test]
    fn a_demand_for_payment_is_retried_only_when_it_names_a_wait() {
        let with_wait = refusal(402, &[("retry-after", "2")], "");

        assert_eq!(with_wait.remedy, retry_after_ms(2000));
        assert_eq!(refusal(402, &[], "").remedy, Remedy::AddCredit);
    }

    #[test]
    fn a_bad_key_is_not_retried() {
        assert_eq!(refusal(401, &[], "").remedy, Remedy::GiveUp);
    }

    #[test]
    fn empty_credit_is_not_retried_although_a_rate_limit_is() {
        for body in [
            r#"{"error":{"type":"insufficient_quota"}}"#,
            r#"{"error":{"details":{"error_code":"monthly_spend_limit_reached"}}}"#,
            r#"{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDay"}]}]}}"#,
            r#"{"error":{"type":"budget_exceeded"}}"#,
        ] {
            assert_eq!(refusal(429, &[], body).remedy, Remedy::AddCredit, "{body}");
        }
        assert_eq!(refusal(429, &[], "{}").remedy, Remedy::Retry(None));
    }

    #[test]
    fn a_server_error_is_retried_unless_the_server_advises_against_it() {
        let advised_against = refusal(500, &[("x-should-retry", "false")], "");

        assert_eq!(advised_against.remedy, Remedy::GiveUp);
        assert_eq!(refusal(500, &[], "").remedy, Remedy::Retry(None));
    }

    #[test]
    fn a_call_that_ollama_cannot_parse_is_put_to_the_model() {
        for words in [
            "error parsing tool call: raw='{]', err=invalid character ']' after object key",
            "XML syntax error on line 4: element <parameter> closed by </function>",
            "expected element type <function> but have <parameter>",
            "llama-server returned invalid tool call arguments for \"search\": unexpected end",
            "tool 'grep' not found",
            "EOF",
            "invalid character '\\n' in string literal",
        ] {
            let error = json!({"error": words});
            let before_the_stream = refusal(500, &[], &error.to_string());

            for failure in [before_the_stream, RequestFailure::in_stream(&error)] {
                assert_eq!(failure.remedy, Remedy::TellModel, "{words}");
                assert_eq!(failure.complaint, words);
                assert_ne!(*failure.charge, Charge::Nothing, "{words}");
            }
        }
    }

    #[test]
    fn ollama_s_other_errors_are_not_blamed_on_the_model() {
        let remedy = |status, words| {
            let body = json!({"error": words}).to_string();
            refusal(status, &[], &body).remedy
        };

        assert_eq!(remedy(500, "runner: unexpected EOF"), Remedy::Retry(None));
        assert_eq!(remedy(404, "model 'm' not found"), Remedy::GiveUp);
        assert_eq!(remedy(400, "invalid character 'x'"), Remedy::GiveUp);
    }

    #[test]
    fn a_long_complaint_keeps_the_cause_at_its_end() {
        let words = format!(
            "error parsing tool call: raw='{}', err=EOF",
            "x".repeat(9000)
        );

        let complaint = refusal(500, &[], &json!({"error": words}).to_string()).complaint;

        assert!(complaint.ends_with("err=EOF"));
        assert!(complaint.len() < 2 * MAX_COMPLAINT_BYTES);
    }

    #[test]
    fn what_a_failed_call_quotes_is_no_sign_of_anything_else() {
        let attempt = "search(prompt is too long, insufficient_quota)";
        let error = json!({"error": {"code": "tool_use_failed", "failed_generation": attempt}});

        let failure = refusal(400, &[], &error.to_string());

        assert_eq!(failure.remedy, Remedy::TellModel);
        assert!(failure.help.is_empty());
    }

    #[test]
    fn help_stays_out_of_the_message_and_reaches_the_error() {
        let failure = refusal(402, &[], r#"{"error":"Pay up."}"#);

        assert_eq!(failure.message, "acme answered status 402: Pay up.");
        assert_eq!(
            failure.into_error().fixes(),
            ["the account is out of credit; add some, then resume the run"]
        );
    }
}
