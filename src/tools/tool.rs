//! What every tool is, whatever its source: a definition for the model, and a behaviour.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use super::arguments::{ArgumentBinding, Arguments};
use super::edit::EditRule;
use super::{Drafted, Modules, Servers};
use crate::domain::{Effect, FileAccess, Program, Question, Result, ToolDef, Verdict};
use crate::host::Launcher;
use crate::workspace::Confined;

#[derive(Clone)]
pub struct Tool {
    pub definition: ToolDef,
    pub binding: ArgumentBinding,
    pub behaviour: Behaviour,
}

/// What a tool does when it is called. Its [`Effect`] follows from this, so the two cannot differ.
///
/// A tool that edits or asks does neither itself. It says what it wants, and the engine does it,
/// because the engine owns the journal, protection and the line to the person.
#[derive(Clone)]
pub enum Behaviour {
    /// It runs by itself, and changes nothing.
    Reads(Arc<dyn Callable>),
    /// It runs by itself, and may change anything.
    Runs(Arc<dyn Callable>),
    /// The same, but the model decides what runs, so the person is first asked a question about
    /// the tool of this name and its arguments.
    RunsOnApproval(Arc<dyn Callable>, fn(&str, &Arguments) -> Question),
    /// It runs in WebAssembly with this access, and works out the files that it would change.
    Sandboxed(FileAccess, Arc<dyn Sandboxed>),
    /// It works out the next contents of the file that its `path` argument names.
    EditsFile(EditRule),
    /// It works out the next state of this program.
    SetsState(Arc<Program>),
    /// It words a question for the person.
    Asks(fn(&Arguments) -> String),
}

impl Behaviour {
    pub fn effect(&self) -> Effect {
        match self {
            Self::Reads(_) => Effect::Reads,
            Self::Runs(_) | Self::RunsOnApproval(..) => Effect::Opaque,
            Self::Sandboxed(FileAccess::None | FileAccess::Read, _) => Effect::Reads,
            Self::Sandboxed(FileAccess::Write, _) => Effect::Edits,
            Self::EditsFile(_) | Self::SetsState(_) => Effect::Edits,
            Self::Asks(_) => Effect::Asks,
        }
    }

    pub fn needs_approval(&self) -> bool {
        matches!(self, Self::RunsOnApproval(..))
    }
}

/// The code of a tool that runs by itself.
#[async_trait]
pub trait Callable: Send + Sync {
    /// The future is dropped when the call is interrupted, and that must end its work.
    ///
    /// The error ends the run, so it is only for a fault that is not the call's own.
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Observation>;

    /// The file whose text the call shows the model, if that is what it does.
    fn file_shown(&self, _arguments: &Arguments) -> Option<String> {
        None
    }
}

/// The code of a tool that runs a WebAssembly module. Its terms are those of a [`Callable`].
#[async_trait]
pub trait Sandboxed: Send + Sync {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Drafted>;
}

/// What the model is told: a tool's output, or why it failed.
pub type Observation = Result<String, String>;

/// What a run lends to a tool for one call.
pub struct ToolContext<'run> {
    pub files: &'run Confined,
    /// The gate's latest verdict, whose output can be read as a file.
    pub verdict: Option<&'run Verdict>,
    pub launcher: &'run Launcher,
    pub modules: &'run Modules,
    /// The paths that checkpoints hold. Only scripts need them, so other calls have none here.
    pub checkpointed: &'run [String],
    pub servers: &'run Servers,
    pub time_limit: Duration,
    /// How much output will be shown whole. A tool that can answer in parts stays within it.
    pub max_bytes: usize,
    pub approval: Approval,
    /// Shows a command's output to whoever watches the run, as it comes.
    pub watch: &'run (dyn Fn(&[u8]) + Sync),
}

/// Whether the person has read this very call and said yes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approval {
    Given,
    NotAsked,
}
