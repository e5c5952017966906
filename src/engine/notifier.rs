//! Runs the `--notify` command, which reads the run's result so far from its standard input.
//!
//! A notification that fails is logged. It never affects the run.

use std::time::Duration;

use super::workbench::Workbench;
use crate::domain::{Context, LogFailure, Result};
use crate::host::{JobKind, Process};

/// Enough to post a message somewhere. A command that hangs must not hold up the exit for long.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// For a run that goes on, or has to keep listening for the person.
pub fn notify_in_background(bench: &mut Workbench) {
    let Some(command) = &bench.state().spec.notify else {
        return;
    };
    if let Some(process) = spawn(bench, command).or_log("run the notify command") {
        bench.notifications.spawn(async {
            let finished = process.finish(TIME_LIMIT, |_| {}).await;
            finished.or_log("run the notify command");
        });
    }
}

/// For a run that has ended, whose process would otherwise exit and take the commands with it.
pub async fn notify_and_wait(bench: &mut Workbench) {
    // The ending is heard of last.
    wait_for_notifications(bench).await;
    notify_in_background(bench);
    wait_for_notifications(bench).await;
}

async fn wait_for_notifications(bench: &mut Workbench) {
    while bench.notifications.join_next().await.is_some() {}
}

fn spawn(bench: &Workbench, command: &str) -> Result<Process> {
    let outcome = bench.recorder.outcome()?;
    let json = serde_json::to_string(&outcome).or_failed("cannot encode the result")?;
    let job = bench.launcher.shell_job(JobKind::Notify, command);
    let mut process = bench.launcher.spawn(job.piped_stdin()).or_failed(command)?;
    process.send(json + "\n");
    Ok(process)
}
