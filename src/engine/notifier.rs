//! Runs the `--notify` command, which reads the run's result so far from its standard input.
//!
//! A notification that fails is logged. It never affects the run.

use std::time::Duration;

use super::workbench::Workbench;
use crate::domain::{Context, LogFailure, Result};
use crate::host::{JobKind, Process};

/// Enough to post a message somewhere. A command that hangs must not hold up the exit for long.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// For a run that needs a person, and has to keep listening for them.
pub fn notify_in_background(bench: &Workbench) {
    if let Some(process) = start(bench) {
        tokio::spawn(process.finish(TIME_LIMIT, |_| {}));
    }
}

/// For a run that has ended, whose process would otherwise exit and take the command with it.
pub async fn notify_and_wait(bench: &Workbench) {
    if let Some(process) = start(bench) {
        let finished = process.finish(TIME_LIMIT, |_| {}).await;
        finished.or_log("run the notify command");
    }
}

fn start(bench: &Workbench) -> Option<Process> {
    let command = bench.state().spec.notify.as_ref()?;
    spawn(bench, command).or_log("run the notify command")
}

fn spawn(bench: &Workbench, command: &str) -> Result<Process> {
    let outcome = bench.recorder.outcome()?;
    let json = serde_json::to_string(&outcome).or_failed("cannot encode the result")?;
    let job = bench.launcher.shell_job(JobKind::Notify, command);
    let mut process = bench.launcher.spawn(job.piped_stdin()).or_failed(command)?;
    process.send(json + "\n");
    Ok(process)
}
