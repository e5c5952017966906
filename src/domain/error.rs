//! The error for "we could not go on".
//!
//! Most things that go wrong in a loop are not errors: a failing tool is an observation, and a
//! failing gate is a verdict.

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a loop could not be started or recorded.
///
/// It prints as the cause and, where there is one, a line that begins `help:` with the fix.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    fixes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ErrorKind {
    /// What was asked for is refused, so nothing was run or spent.
    BadInput,
    /// What was asked for was tried, and did not work.
    Failed,
}

impl Error {
    pub(crate) fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    pub(crate) fn failed(message: impl Display) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
            fixes: Vec::new(),
        }
    }

    /// Adds something that the person can do about it.
    pub(crate) fn help(mut self, fix: impl Display) -> Self {
        self.fixes.push(fix.to_string());
        self
    }

    /// Says what was being attempted, and keeps the kind and the fixes.
    pub(crate) fn context(mut self, doing: impl Display) -> Self {
        self.message = format!("{doing}: {}", self.message);
        self
    }

    /// What went wrong, without the fixes.
    pub(crate) fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn fixes(&self) -> &[String] {
        &self.fixes
    }

    /// True when the loop was refused as described, so nothing was run or spent.
    pub fn is_bad_input(&self) -> bool {
        self.kind == ErrorKind::BadInput
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)?;
        for fix in &self.fixes {
            write!(formatter, "\nhelp: {fix}")?;
        }
        Ok(())
    }
}

/// Prints the message, because that is what a `main` returning this error shows.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

/// Turns any error into ours, saying what was being attempted.
pub trait Context<T> {
    /// For something that was tried and did not work.
    fn or_failed(self, doing: impl Display) -> Result<T>;
    /// For something that the person gave us, and can put right.
    fn or_input(self, doing: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn or_failed(self, doing: impl Display) -> Result<T> {
        self.map_err(|cause| Error::failed(cause).context(doing))
    }

    fn or_input(self, doing: impl Display) -> Result<T> {
        self.map_err(|cause| Error::input(cause).context(doing))
    }
}

/// For an error that must not stop the work, and must not vanish either.
pub trait LogFailure<T> {
    /// Writes the error to the diagnostic log as "could not `attempt`".
    fn or_log(self, attempt: impl Display) -> Option<T>;
}

impl<T, E: Display> LogFailure<T> for Result<T, E> {
    fn or_log(self, attempt: impl Display) -> Option<T> {
        self.inspect_err(|cause| log::warn!("could not {attempt}: {cause}"))
            .ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fix_prints_on_a_line_of_its_own() {
        let error = Error::input("no goal").help("give one").help("or a file");

        assert_eq!(
            error.to_string(),
            "no goal\nhelp: give one\nhelp: or a file"
        );
    }

    #[test]
    fn context_keeps_the_kind_and_the_fixes() {
        let error = Error::input("it is empty")
            .help("fill it")
            .context("goal.txt");

        assert!(error.is_bad_input());
        assert_eq!(error.message(), "goal.txt: it is empty");
        assert_eq!(error.fixes(), ["fill it"]);
    }
}
