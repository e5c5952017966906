//! What a person can tell a live run, and what it can ask them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Limits, Reason};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Pause,
    Continue,
    Step,
    Phase,
    /// Abandon the model call, command or gate in flight.
    Interrupt,
    Cancel,
    Message(String),
    SwitchModel(String),
    SetLimits(Limits),
    SetState(Value),
    SetBreakpoints(Vec<String>),
    /// Replace the arguments of the pending call.
    EditCall(Value),
    /// Do not run the pending call, and tell the model this.
    SkipCall(String),
    Answer(Answer),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Shell(String),
    Protected(String),
    /// The model's own question, through `ask_human`.
    Model(String),
    Review,
    Limit(Reason),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Yes,
    Always,
    /// A refusal, with a note for the model.
    No(String),
    Text(String),
}
