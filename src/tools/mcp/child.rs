//! A server that is a process of ours, and speaks on its standard input and output.

use std::path::Path;
use std::time::Duration;

use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::process::ChildStdin;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::entry::Program;
use crate::domain::text;
use crate::host::{Completion, Job, JobKind, Launcher, Process};

const PIPE_BYTES: usize = 64 << 10;

/// Enough of its standard error for a stack trace.
const LAST_WORDS_BYTES: usize = 2000;

/// A server that is on its way out gets this long to say why.
const GRACE: Duration = Duration::from_millis(500);

/// Dropping it ends the server.
pub struct Child {
    stop: oneshot::Sender<()>,
    relay: JoinHandle<String>,
}

/// What the server writes, and what it reads.
pub type Pipes = (DuplexStream, ChildStdin);

impl Child {
    pub fn start(
        program: &Program,
        workdir: &Path,
        launcher: &Launcher,
    ) -> Result<(Self, Pipes), String> {
        let folder = workdir.join(program.folder.as_deref().unwrap_or_default());
        if !folder.is_dir() {
            return Err(format!("its `cwd`, {}, is no folder", folder.display()));
        }
        let mut job = Job::new(JobKind::Server, &program.command, &folder)
            .args(&program.arguments)
            .piped_stdin()
            .separate_stderr();
        for (name, value) in &program.variables {
            job = job.env(name, value);
        }
        let mut process = launcher
            .spawn(job)
            .map_err(|cause| format!("cannot run `{}`: {cause}", program.command))?;
        let input = process.take_stdin().ok_or("it has no input")?;

        let (output, relayed) = tokio::io::duplex(PIPE_BYTES);
        let (stop, stopped) = oneshot::channel();
        let relay = tokio::spawn(relay(process, relayed, stopped));
        Ok((Self { stop, relay }, (output, input)))
    }

    pub fn has_ended(&self) -> bool {
        self.relay.is_finished()
    }

    /// Ends it, and gives its exit status and the end of its standard error, if it has those.
    pub async fn last_words(mut self) -> String {
        if let Ok(words) = tokio::time::timeout(GRACE, &mut self.relay).await {
            return words.unwrap_or_default();
        }
        drop(self.stop);
        self.relay.await.unwrap_or_default()
    }
}

/// Passes the server's output on until it exits or is stopped, and gives its last words.
async fn relay(mut process: Process, mut to: DuplexStream, stop: oneshot::Receiver<()>) -> String {
    let pass_on = async {
        while let Some(piece) = process.read().await {
            // With nobody left to hear it, it is still read for the sake of its standard error.
            to.write_all(piece).await.ok();
        }
    };
    tokio::select! {
        () = pass_on => {}
        _ = stop => {}
    }
    let output = match process.end() {
        Ok(output) => output,
        Err(error) => return error.message().to_owned(),
    };
    let said = text::plain(text::tail(output.stderr.trim(), LAST_WORDS_BYTES));
    match output.completion {
        Completion::Exited(code) => format!("it exited with {code}\n{said}"),
        Completion::TimedOut => said,
    }
}
