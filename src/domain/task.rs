//! A piece of work that is handed to a run from outside the engine.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A task has a conversation of its own, and ends in a report while the run goes on.
///
/// The run's step limit applies to each task afresh. Its budget and its time limit do not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// What the task means to whoever assigned it. The engine stores these and never reads them.
    #[serde(flatten)]
    pub tags: Map<String, Value>,
    pub prompt: String,
    pub access: TaskAccess,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskAccess {
    /// It works on the files, and the gate checks that work.
    ReadWrite,
    /// It may only look, and its one answer is its report.
    ReadOnly,
}
