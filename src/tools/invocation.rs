//! A call whose tool exists and whose arguments fit, in the terms that the engine acts on.

use std::sync::Arc;

use super::arguments::Arguments;
use super::tool::{Behaviour, Callable, Sandboxed};
use super::{Drafted, Edit, StateUpdate, ToolContext};
use crate::domain::{Call, Effect, Question, Result};

pub enum Invocation {
    /// The engine awaits the tool, with a checkpoint around it if its effect is opaque. Then it
    /// writes the tool's drafts, if protection allows.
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
    pub effect: Effect,
    /// What the person is asked first, unless they have allowed all such calls.
    pub approval_question: Option<Question>,
    code: Code,
    arguments: Arguments,
}

enum Code {
    Native(Arc<dyn Callable>),
    Sandboxed(Arc<dyn Sandboxed>),
}

impl Invocation {
    pub(super) fn new(call: &Call, behaviour: &Behaviour, arguments: Arguments) -> Self {
        let effect = behaviour.effect();
        match behaviour {
            Behaviour::Reads(callable) | Behaviour::Runs(callable) => {
                let code = Code::Native(Arc::clone(callable));
                Self::Runs(Execution::new(call, effect, code, arguments))
            }
            Behaviour::RunsOnApproval(callable, question) => Self::Runs(Execution {
                approval_question: Some(question(&call.name, &arguments)),
                ..Execution::new(call, effect, Code::Native(Arc::clone(callable)), arguments)
            }),
            Behaviour::Sandboxed(_, sandboxed) => {
                let code = Code::Sandboxed(Arc::clone(sandboxed));
                Self::Runs(Execution::new(call, effect, code, arguments))
            }
            Behaviour::EditsFile(rule) => Self::EditsFile(Edit::new(*rule, arguments)),
            Behaviour::SetsState(program) => Self::SetsState(StateUpdate::new(program, arguments)),
            Behaviour::Asks(question) => Self::Asks(question(&arguments)),
        }
    }
}

impl Execution {
    fn new(call: &Call, effect: Effect, code: Code, arguments: Arguments) -> Self {
        Self {
            title: call.title(),
            effect,
            approval_question: None,
            code,
            arguments,
        }
    }

    /// The file whose text this shows the model, by the path that the model gave.
    pub fn file_shown(&self) -> Option<String> {
        match &self.code {
            Code::Native(callable) => callable.file_shown(&self.arguments),
            Code::Sandboxed(_) => None,
        }
    }

    /// Whether it runs code that is not ours, which can go on until its time is up.
    pub fn may_take_long(&self) -> bool {
        self.effect == Effect::Opaque || self.is_sandboxed()
    }

    /// Whether it runs in WebAssembly.
    pub fn is_sandboxed(&self) -> bool {
        matches!(self.code, Code::Sandboxed(_))
    }

    /// Dropping the future ends whatever the tool has started.
    pub async fn run(&self, context: &ToolContext<'_>) -> Result<Drafted> {
        match &self.code {
            Code::Native(callable) => Ok(callable.call(&self.arguments, context).await?.into()),
            Code::Sandboxed(sandboxed) => sandboxed.call(&self.arguments, context).await,
        }
    }
}
