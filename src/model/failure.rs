//! Why a request failed, and whether trying again can help.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

use super::codec::{list, text};
use crate::domain::{Usage, Usd, text::headline};

#[derive(Clone, Debug)]
pub struct Failure {
    pub message: String,
    pub remedy: Remedy,
    pub status: Option<u16>,
    /// The server may have started work, so it may bill for it.
    pub may_be_billed: bool,
    pub usage: Option<Usage>,
    pub billed: Option<Usd>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    /// Try again, after the time that the server asked for.
    Retry(Option<Duration>),
    /// The prompt is longer than the window.
    Shorten,
    None,
}

const NO_CREDIT: [&str; 7] = [
    "insufficient_quota",
    "_spend_limit_reached",
    "credit balance is too low",
    "API usage limits",
    "PerDay",
    "budget_exceeded",
    "Budget has been exceeded",
];
const OVERFLOW: [&str; 7] = [
    "context_length_exceeded",
    "prompt is too long",
    "exceeds the maximum number of tokens allowed",
    "exceeds the context length",
    "maximum context length",
    "exceeds the context window",
    "ContextWindowExceeded",
];

impl Failure {
    /// An exchange that began and did not end properly.
    pub fn broken(message: impl Into<String>) -> Self {
        let remedy = Remedy::Retry(None);
        Self {
            message: message.into(),
            remedy,
            status: None,
            may_be_billed: true,
            usage: None,
            billed: None,
        }
    }

    /// The model was stopped for what it wrote or was asked, which will happen again.
    pub fn blocked(reason: &str) -> Self {
        Self {
            remedy: Remedy::None,
            ..Self::broken(format!(
                "the provider stopped the reply: {}",
                headline(reason, 200)
            ))
        }
    }

    /// An error that arrived under status 200.
    pub fn in_stream(event: &Value) -> Self {
        let code = event["error"]["code"]
            .as_u64()
            .and_then(|code| u16::try_from(code).ok());
        let invalid = (event["error"]["type"] == "invalid_request_error").then_some(400);
        let failure = Self::refused(
            code.or(invalid).unwrap_or(500),
            &HeaderMap::new(),
            &event.to_string(),
        );
        Self {
            message: format!("error in the stream: {}", words(event)),
            status: None,
            may_be_billed: true,
            ..failure
        }
    }

    pub fn refused(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_else(|_| body.into());
        let json = json.get(0).unwrap_or(&json);
        let header = |name: &str| {
            headers
                .get(name)
                .and_then(|value| value.to_str().ok())
                .map(str::trim)
        };
        let wait = asked_wait(header("retry-after-ms"), header("retry-after"), json);
        let says = |signs: &[&str]| signs.iter().any(|sign| body.contains(sign));
        let no_credit = says(&NO_CREDIT) || status == 402 && wait.is_none();
        let remedy = match (status, header("x-should-retry")) {
            _ if says(&OVERFLOW) => Remedy::Shorten,
            _ if no_credit => Remedy::None,
            (401, _) | (_, Some("false")) => Remedy::None,
            (402 | 408 | 409 | 429 | 500.., _) | (_, Some("true")) => Remedy::Retry(wait),
            _ => Remedy::None,
        };
        let help = if no_credit {
            "\nhelp: the account is out of credit; add some, then resume the run"
        } else {
            ""
        };
        let message = format!("status {status}: {}{help}", words(json));
        Self {
            remedy,
            status: Some(status),
            may_be_billed: false,
            ..Self::broken(message)
        }
    }
}

fn words(body: &Value) -> String {
    let places = [
        &body["error"]["message"],
        &body["error"],
        &body["message"],
        &body["detail"],
        body,
    ];
    let words = places
        .into_iter()
        .find_map(Value::as_str)
        .map_or_else(|| body.to_string(), String::from);
    // Scrubbed before it is cut, because half a key would no longer be recognised.
    headline(&crate::host::Secrets::from_env().scrub(&words), 400)
}

fn asked_wait(
    milliseconds: Option<&str>,
    retry_after: Option<&str>,
    body: &Value,
) -> Option<Duration> {
    let until = |date: &str| {
        let then = jiff::fmt::rfc2822::DateTimeParser::new()
            .parse_timestamp(date)
            .ok()?;
        Some(
            then.duration_since(jiff::Timestamp::now())
                .as_secs_f64()
                .max(0.0),
        )
    };
    let delay = |detail: &Value| text(&detail["retryDelay"]).strip_suffix('s')?.parse().ok();
    let seconds = milliseconds
        .and_then(|ms| ms.parse::<f64>().ok().map(|ms| ms / 1000.0))
        .or_else(|| retry_after.and_then(|after| after.parse().ok().or_else(|| until(after))))
        .or_else(|| list(&body["error"]["details"]).iter().find_map(delay))?;
    Duration::try_from_secs_f64(seconds.min(86_400.0)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remedy(status: u16, header: &[(&'static str, &str)], body: &str) -> Remedy {
        let headers = header
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect();
        Failure::refused(status, &headers, body).remedy
    }

    #[test]
    fn the_server_s_own_wait_is_used() {
        let after = |ms| Remedy::Retry(Some(Duration::from_millis(ms)));
        assert_eq!(remedy(429, &[("retry-after", "1.5")], ""), after(1500));
        assert_eq!(
            remedy(429, &[("retry-after", "9"), ("retry-after-ms", "20")], ""),
            after(20)
        );
        assert_eq!(
            remedy(503, &[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")], ""),
            after(0)
        );
        assert_eq!(
            remedy(429, &[], r#"{"error":{"details":[{"retryDelay":"36s"}]}}"#),
            after(36_000)
        );
        assert_eq!(remedy(402, &[("retry-after", "2")], ""), after(2000));
    }

    #[test]
    fn a_bad_key_and_empty_credit_are_never_retried() {
        for (status, body) in [
            (401, ""),
            (402, ""),
            (429, r#"{"error":{"type":"insufficient_quota"}}"#),
            (
                429,
                r#"{"error":{"details":{"error_code":"monthly_spend_limit_reached"}}}"#,
            ),
            (
                429,
                r#"{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDay"}]}]}}"#,
            ),
            (429, r#"{"error":{"type":"budget_exceeded"}}"#),
        ] {
            assert_eq!(remedy(status, &[], body), Remedy::None, "{status} {body}");
        }
        assert_eq!(
            remedy(500, &[("x-should-retry", "false")], ""),
            Remedy::None
        );
    }
}
