//! A call whose tool exists and whose arguments fit, in the terms that the engine acts on.

use std::sync::Arc;

use super::arguments::Arguments;
use super::tool::{Behaviour, Callable};
use super::{Edit, Observation, StateUpdate, ToolContext};
use crate::domain::{Call, Effect, Question, Result};

pub enum Invocation {
    /// The engine awaits the tool, with a checkpoint around it if its effect is opaque.
    Runs(Execution),
    /// The engine writes the file, if protection allows.
    EditsFile(Edit),
    /// The engine records the program's next state.
    SetsState(StateUpdate),
    /// The engine puts this question to the person.
    Asks(String),
}

/// A call to a tool that runs by itself.
pub struct Execution {
    /// The call on one line, for the screen.
    pub title: String,
    /// Either [`Effect::Reads`] or [`Effect::Opaque`].
    pub effect: Effect,
    /// What the person is asked first, unless they have allowed all such calls.
    pub approval_question: Option<Question>,
    callable: Arc<dyn Callable>,
    arguments: Arguments,
}

impl Invocation {
    pub(super) fn new(call: &Call, behaviour: &Behaviour, arguments: Arguments) -> Self {
        match behaviour {
            Behaviour::Reads(callable) => {
                Self::Runs(Execution::new(call, Effect::Reads, callable, arguments))
            }
            Behaviour::Runs(callable) => {
                Self::Runs(Execution::new(call, Effect::Opaque, callable, arguments))
            }
            Behaviour::RunsOnApproval(callable, question) => Self::Runs(Execution {
                approval_question: Some(question(&arguments)),
                ..Execution::new(call, Effect::Opaque, callable, arguments)
            }),
            Behaviour::EditsFile(rule) => Self::EditsFile(Edit::new(*rule, arguments)),
            Behaviour::SetsState(program) => Self::SetsState(StateUpdate::new(program, arguments)),
            Behaviour::Asks(question) => Self::Asks(question(&arguments)),
        }
    }
}

impl Execution {
    fn new(
        call: &Call,
        effect: Effect,
        callable: &Arc<dyn Callable>,
        arguments: Arguments,
    ) -> Self {
        Self {
            title: call.title(),
            effect,
            approval_question: None,
            callable: Arc::clone(callable),
            arguments,
        }
    }

    /// The file whose text this shows the model, by the path that the model gave.
    pub fn file_shown(&self) -> Option<String> {
        self.callable.file_shown(&self.arguments)
    }

    /// Dropping the future ends whatever the tool has started.
    pub async fn run(&self, context: &ToolContext<'_>) -> Result<Observation> {
        self.callable.call(&self.arguments, context).await
    }
}
