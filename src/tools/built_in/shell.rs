//! `shell`: a command that the model writes.
//!
//! One that the person has read and approved runs with their own rights, unless the run has a
//! container. Any other runs in the sandbox, and that includes one which a program's condition
//! builds, since the model can put text into the state that it is built from.

use std::sync::Arc;

use async_trait::async_trait;

use super::BuiltIn;
use crate::domain::{Question, Result, Type, text};
use crate::host::{Completion, JobKind};
use crate::tools::arguments::Arguments;
use crate::tools::command;
use crate::tools::tool::{Approval, Behaviour, Callable, Observation, ToolContext};

pub fn tool() -> BuiltIn {
    let description = "Run a shell command. It has no input, and what it starts ends with it.";
    let behaviour = Behaviour::RunsOnApproval(Arc::new(Shell), approval_question);
    BuiltIn::new("shell", description, behaviour)
        .alias("execute")
        .known_elsewhere_as(&[
            "bash",
            "sh",
            "execute",
            "exec",
            "execute_bash",
            "execute_command",
            "run_command",
            "run_shell_command",
            "terminal",
        ])
        .required("command", Type::String)
        .or_given_as(&["cmd", "script"])
}

fn approval_question(_name: &str, arguments: &Arguments) -> Question {
    Question::Shell(arguments.text("command"))
}

struct Shell;

#[async_trait]
impl Callable for Shell {
    async fn call(&self, arguments: &Arguments, context: &ToolContext<'_>) -> Result<Observation> {
        let kind = match context.approval {
            Approval::Given => JobKind::ApprovedTool,
            Approval::NotAsked => JobKind::Tool,
        };
        let job = context.launcher.bash_job(kind, &arguments.text("command"));
        let output = command::run(job, context).await?;

        let text = output.with_hindrance(text::plain_keeping_tabs(&output.text));
        let observation = match output.completion {
            Completion::Exited(0) => Ok(text),
            Completion::Exited(code) => Err(format!("exit {code}\n{text}")),
            Completion::TimedOut => Err(command::timed_out(&text, context)),
        };
        Ok(observation)
    }
}
