//! Why an agent CLI could not take its step.
//!
//! Trouble is told only from what a CLI reports about itself. The output of its tools may well
//! speak of rate limits and logins, and is never read for them.

use crate::domain::text;

/// How the CLIs word these errors, in lower case, when they give no status.
const LOGGED_OUT_SIGNS: [&str; 6] = [
    "status 401",
    "unauthorized",
    "not logged in",
    "/login",
    "no authentication",
    "invalid api key",
];
const RATE_LIMIT_SIGNS: [&str; 4] = [
    "too many requests",
    "status: 429",
    "rate limit",
    "usage limit",
];

/// The message goes on one line of the timeline.
const MAX_MESSAGE_CHARACTERS: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    LoggedOut,
    RateLimited,
    Other(String),
}

impl Trouble {
    /// Judges an error by the HTTP status that the CLI met, or else by its words.
    pub(super) fn from_error(http_status: Option<u64>, message: &str) -> Self {
        let lower_case = message.to_lowercase();
        let shows_any = |signs: &[&str]| signs.iter().any(|sign| lower_case.contains(sign));
        match http_status {
            Some(401) => Self::LoggedOut,
            Some(429) => Self::RateLimited,
            _ if shows_any(&LOGGED_OUT_SIGNS) => Self::LoggedOut,
            _ if shows_any(&RATE_LIMIT_SIGNS) => Self::RateLimited,
            _ => Self::Other(text::headline(message, MAX_MESSAGE_CHARACTERS)),
        }
    }
}
