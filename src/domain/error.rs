//! The error for "we could not carry on". A failing tool is an observation and a failing gate is a verdict.

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a loop could not be started or recorded. The message names the cause and, where there is one, the fix.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    bad_input: bool,
    message: String,
}

impl Error {
    pub(crate) fn input(message: impl Display) -> Self {
        Self {
            bad_input: true,
            message: message.to_string(),
        }
    }

    pub(crate) fn failed(message: impl Display) -> Self {
        Self {
            bad_input: false,
            message: message.to_string(),
        }
    }

    pub(crate) fn help(mut self, fix: impl Display) -> Self {
        self.message = format!("{}\nhelp: {fix}", self.message);
        self
    }

    /// True when the loop was refused as described, so nothing was run or spent.
    pub fn is_bad_input(&self) -> bool {
        self.bad_input
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Prints the message, because that is what a `main` returning this error shows.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Turns any error into ours, saying what was being attempted.
pub trait Context<T> {
    fn or_failed(self, doing: impl Display) -> Result<T>;
    fn or_input(self, doing: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn or_failed(self, doing: impl Display) -> Result<T> {
        self.map_err(|cause| Error::failed(format!("{doing}: {cause}")))
    }

    fn or_input(self, doing: impl Display) -> Result<T> {
        self.map_err(|cause| Error::input(format!("{doing}: {cause}")))
    }
}
