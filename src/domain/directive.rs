//! What a person can tell a live run, and what it can ask them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Doubt, Limits, Reason};

/// An order to a live run, from its screen or through its inbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Directive {
    /// Pause before the next activity.
    Pause,
    Continue,
    /// Go on, and pause before the next step.
    Step,
    /// Do one activity, and pause again.
    Phase,
    /// Abandon the model call, command or gate in flight.
    Interrupt,
    Cancel,
    /// Words for the model, which it reads with its next request.
    Message(String),
    SwitchModel(String),
    SetLimits(Limits),
    /// Change some fields of a `.loop` program's state.
    SetState(Value),
    SetBreakpoints(Vec<String>),
    /// Replace the arguments of the pending call.
    EditCall(Value),
    /// Do not run the pending call, and tell the model this.
    SkipCall(String),
    /// Let these tests fail from now on. Each is a test's whole name.
    Excuse(Vec<String>),
    /// Take the latest verdict as green, if it is doubted.
    AcceptDoubt,
    Answer(Answer),
}

impl Directive {
    /// Whether it changes what is sent or run, which in a watched agent is not ours to change.
    pub fn needs_our_own_loop(&self) -> bool {
        matches!(
            self,
            Self::Interrupt
                | Self::Message(_)
                | Self::SwitchModel(_)
                | Self::EditCall(_)
                | Self::SkipCall(_)
        )
    }
}

/// Something that only a person can decide. The run waits for the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// May this command run?
    Shell(String),
    /// May this tool of an MCP server be called? It has an argument on each line.
    Tool { name: String, arguments: String },
    /// May the model change this protected file?
    Protected(String),
    /// The model's own question, through `ask_human`.
    Model(String),
    /// Is the work good?
    Review,
    /// A limit is reached. Should the run go on?
    Limit(Reason),
    /// The model has stopped, and the gate has this doubt. Is the work accepted all the same?
    Doubt(Doubt),
    /// The person approved the edits to these files. May they be reverted?
    Revert(Vec<String>),
}

impl Question {
    /// Whether it asks leave for a call, which can also be given for the rest of the run.
    pub fn is_about_a_call(&self) -> bool {
        matches!(self, Self::Shell(_) | Self::Tool { .. })
    }

    /// Whether a run that nobody attends ends on it, to be resumed with the answer.
    pub fn outlasts_the_process(&self) -> bool {
        matches!(self, Self::Model(_) | Self::Review | Self::Doubt(_))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Yes,
    /// Yes, and do not ask again in this run.
    Always,
    /// A refusal, with a note for the model.
    No(String),
    /// Words in place of a yes or a no.
    Text(String),
}
