//! Why an agent CLI could not take its step.
//!
//! Trouble is told only from what a CLI reports about itself. The output of its tools may well
//! speak of rate limits and logins, and is never read for them.

use std::time::Duration;

use super::limit_reset;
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
const PASSING_SIGNS: [&str; 14] = [
    "overloaded",
    "at capacity",
    "high demand",
    "stream disconnected",
    "connection",
    "unable to connect",
    "api error: terminated",
    "socket",
    "timed out",
    "internal server error",
    "service unavailable",
    "api error: 5",
    "status 5",
    "status: 5",
];

/// The message goes on one line of the timeline.
const MAX_MESSAGE_CHARACTERS: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    LoggedOut,
    RateLimited {
        lifts_in: Option<Duration>,
    },
    /// Its provider is overloaded or out of reach, or it has crashed in the middle of its work.
    Passing(String),
    Other(String),
}

impl Trouble {
    /// Judges an error by the HTTP status that the CLI met, or else by its words.
    pub(super) fn from_error(http_status: Option<u64>, message: &str) -> Self {
        let lower_case = message.to_lowercase();
        let shows_any = |signs: &[&str]| signs.iter().any(|sign| lower_case.contains(sign));
        let headline = text::headline(message, MAX_MESSAGE_CHARACTERS);
        let rate_limited = || Self::RateLimited {
            lifts_in: limit_reset::told_in(&lower_case, &jiff::ZonedDateTime::now()),
        };
        match http_status {
            Some(401) => Self::LoggedOut,
            Some(429) => rate_limited(),
            Some(408 | 500..) => Self::Passing(headline),
            _ if shows_any(&LOGGED_OUT_SIGNS) => Self::LoggedOut,
            _ if shows_any(&RATE_LIMIT_SIGNS) => rate_limited(),
            None if shows_any(&PASSING_SIGNS) => Self::Passing(headline),
            _ => Self::Other(headline),
        }
    }

    /// Whether another try may go well, with nothing changed.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::RateLimited { .. } | Self::Passing(_))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overload_or_a_lost_stream_may_pass_and_a_bad_request_does_not() {
        let may_pass = |status, words| Trouble::from_error(status, words).may_pass();

        assert!(may_pass(Some(529), "Overloaded"));
        assert!(may_pass(None, "Selected model is at capacity."));
        assert!(may_pass(None, "stream disconnected before completion"));
        assert!(!may_pass(Some(400), "no tool called connection"));
        assert!(!may_pass(None, "unknown option --fast"));
    }
}
