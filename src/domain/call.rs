//! What a tool call can do, and how it went.

use serde::{Deserialize, Serialize};

/// What calling a tool can do. The engine decides by this, and never by a tool's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It changes nothing.
    Reads,
    /// It changes a file or a program's state, and the journal holds exactly that change.
    Edits,
    /// It runs code that we cannot see into, so more than the files may have changed.
    Opaque,
    /// It puts a question to the person.
    Asks,
}

/// How a tool call went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    Succeeded,
    /// It was started, and went wrong or was interrupted.
    Failed,
    /// It was not allowed or could not be understood, so nothing was done.
    Refused,
}

impl CallStatus {
    pub fn is_failure(self) -> bool {
        self != Self::Succeeded
    }
}
