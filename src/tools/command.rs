//! What the tools that run a command have in common.

use super::ToolContext;
use crate::domain::{Result, units};
use crate::host::{Job, Output};

/// Runs a job within the call's time limit, in view of whoever watches the run.
pub async fn run(job: Job, context: &ToolContext<'_>) -> Result<Output> {
    let launcher = context.launcher;
    launcher.run(job, context.time_limit, context.watch).await
}

/// What the model is told about a command that was ended at the time limit.
pub fn timed_out(output_so_far: &str, context: &ToolContext) -> String {
    let limit = units::duration(units::millis(context.time_limit));
    format!(
        "it timed out after {limit} and was ended. \
         Run something shorter; a person can raise --tool-timeout.\n{output_so_far}"
    )
}
