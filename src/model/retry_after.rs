//! Reads how long a server asks us to wait, in each of the ways that providers say it.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::domain::LogFailure;
use crate::domain::json::list;

/// A day. A longer wait is more likely a mistake than a plan.
const MAX_WAIT_SECONDS: f64 = 86_400.0;

/// The wait from the most exact of the places that name one.
pub fn asked_wait(headers: &HeaderMap, body: &Value) -> Option<Duration> {
    let seconds = from_milliseconds_header(headers)
        .or_else(|| from_standard_header(headers))
        .or_else(|| from_error_details(body))?;
    Duration::try_from_secs_f64(seconds.min(MAX_WAIT_SECONDS)).or_log("use the server's wait")
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let value = headers.get(name)?.to_str().or_log("read a header")?;
    Some(value.trim())
}

fn from_milliseconds_header(headers: &HeaderMap) -> Option<f64> {
    let value = header(headers, "retry-after-ms")?;
    let milliseconds: f64 = value.parse().or_log("read retry-after-ms")?;
    Some(milliseconds / 1000.0)
}

/// `Retry-After` is either a number of seconds or a date.
fn from_standard_header(headers: &HeaderMap) -> Option<f64> {
    let value = header(headers, "retry-after")?;
    if let Ok(seconds) = value.parse() {
        return Some(seconds);
    }
    let date = DateTimeParser::new().parse_timestamp(value);
    let date = date.or_log("read retry-after")?;
    let seconds = date.duration_since(Timestamp::now()).as_secs_f64();
    Some(seconds.max(0.0))
}

/// Gemini sends no header, but a detail such as `{"retryDelay": "36s"}`.
fn from_error_details(body: &Value) -> Option<f64> {
    list(&body["error"]["details"]).iter().find_map(|detail| {
        let seconds = detail["retryDelay"].as_str()?.strip_suffix('s')?;
        seconds.parse().or_log("read retryDelay")
    })
}
