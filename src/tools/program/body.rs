//! A program's tool whose body is a shell command.
//!
//! The arguments reach the command as environment variables, so nothing that the model gives is
//! ever parsed by the shell.

use std::sync::Arc;

use async_trait::async_trait;

use super::{typed_output, with_body};
use crate::domain::{ProgramTool, Result, Type};
use crate::host::{BROKEN_PIPE, Completion, JobKind, Output};
use crate::tools::arguments::Arguments;
use crate::tools::command;
use crate::tools::tool::{Behaviour, Callable, Observation, Tool, ToolContext};

pub fn tool(declaration: &ProgramTool, command: &str) -> Tool {
    let body = ShellBody {
        command: command.to_owned(),
        returns: declaration.returns.clone().unwrap_or(Type::String),
    };
    with_body(declaration, Behaviour::Runs(Arc::new(body)))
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
    fn result(&self, exit_code: i32, output: &Output) -> Observation {
        // A bool is the exit status itself, so a failure is an answer too.
        if self.returns == Type::Bool {
            return Ok(matches!(exit_code, 0 | BROKEN_PIPE).to_string());
        }
        if exit_code != 0 {
            let Output { text, stderr, .. } = output;
            // Standard error comes first, since a condition shows only the start.
            let mut problem = format!("exit {exit_code}\n{stderr}");
            if !problem.ends_with('\n') && !text.is_empty() {
                problem.push('\n');
            }
            return Err(output.with_hindrance(problem + text));
        }
        typed_output(&self.returns, &output.text)
    }
}
