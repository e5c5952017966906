//! A program's tool whose body is a shell command.
//!
//! The arguments reach the command as environment variables, so nothing that the model gives is
//! ever parsed by the shell.

use std::sync::Arc;

use async_trait::async_trait;

use super::definition_of;
use crate::domain::{ProgramTool, Result, Type, text};
use crate::host::{BROKEN_PIPE, Completion, JobKind, Output};
use crate::tools::arguments::{ArgumentBinding, Arguments, as_text};
use crate::tools::command;
use crate::tools::tool::{Behaviour, Callable, Observation, Tool, ToolContext};

/// Enough of an output to show why it is not of the declared type.
const MAX_QUOTED_CHARS: usize = 200;

pub fn tool(declaration: &ProgramTool, command: &str) -> Tool {
    let body = ShellBody {
        command: command.to_owned(),
        returns: declaration.returns.clone().unwrap_or(Type::String),
    };
    Tool {
        definition: definition_of(declaration, declaration.parameters.len()),
        binding: ArgumentBinding::Typed(declaration.parameters.clone()),
        behaviour: Behaviour::Runs(Arc::new(body)),
    }
}

struct ShellBody {
    command: String,
    returns: Type,
}

#[async_trait]
impl Callable for ShellBody {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Observation> {
        let launcher = context.launcher;
        let mut job = match self.returns {
            Type::Bool => launcher.check_job(JobKind::ToolBody, &self.command),
            _ => launcher.shell_job(JobKind::ToolBody, &self.command),
        };
        for name in arguments.names() {
            job = job.env(name, arguments.text(name));
        }
        // A warning on standard error must not become part of the value.
        let output = command::run(job.separate_stderr(), context).await?;
        let observation = match output.completion {
            Completion::Exited(code) => self.result(code, &output),
            Completion::TimedOut => Err(command::timed_out(&output.text, context)),
        };
        Ok(observation)
    }
}

impl ShellBody {
    /// The result as the declared type, written so that [`Type::read`] reads it back.
    fn result(&self, exit_code: i32, output: &Output) -> Observation {
        // A bool is the exit status itself, so a failure is an answer too.
        if self.returns == Type::Bool {
            return Ok(matches!(exit_code, 0 | BROKEN_PIPE).to_string());
        }
        if exit_code != 0 {
            let Output { text, stderr, .. } = output;
            return Err(output.with_hindrance(format!("exit {exit_code}\n{text}{stderr}")));
        }
        match self.returns.read(&output.text) {
            Some(value) => Ok(as_text(&value)),
            None => Err(format!(
                "the output is not {}: {}",
                self.returns,
                text::headline(&output.text, MAX_QUOTED_CHARS)
            )),
        }
    }
}
