//! Runs an engine's command for ourselves, and never waits for it for ever.
//!
//! These calls block. They are short, and have to be made where nothing can be awaited: a job that
//! is dropped must have ended before the files are looked at.

use std::fs::File;
use std::io::{self, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

use crate::domain::{LogFailure, text};

/// A busy engine takes seconds to answer. One that takes this long has hung.
const PATIENCE: Duration = Duration::from_secs(90);

/// An engine's complaint ends with its cause.
const COMPLAINT_BYTES: usize = 600;

/// What the command prints. The error is its complaint.
pub(super) fn answer_to(mut command: Command) -> io::Result<String> {
    command.stdin(Stdio::null());
    let mut client = Client::start(command)?;
    let answer = client.read_within_patience(io::read_to_string)?;
    if client.child.wait()?.success() {
        Ok(answer)
    } else {
        Err(client.complaint())
    }
}

/// What an engine has said, on one line and safe to show.
pub(super) fn complaint(words: &str) -> io::Error {
    let words = text::plain(words);
    let end = text::tail(&words, COMPLAINT_BYTES);
    io::Error::other(Vec::from_iter(end.split_whitespace()).join(" "))
}

/// The engine's command while it runs. Dropping it ends the command.
pub(super) struct Client {
    pub child: Child,
    stderr: File,
}

impl Client {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let stderr = tempfile::tempfile()?;
        command.stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        // Ctrl-C is for us to act on, and must not reach it.
        let child = command.process_group(0).spawn()?;
        Ok(Self { child, stderr })
    }

    /// Has `read` take what it wants of the standard output, unless the engine hangs.
    pub fn read_within_patience<T: Send + 'static>(
        &mut self,
        read: fn(ChildStdout) -> io::Result<T>,
    ) -> io::Result<T> {
        let stdout = self.child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(read(stdout)))?;
        receiver.recv_timeout(PATIENCE).unwrap_or_else(|_| {
            let seconds = PATIENCE.as_secs();
            Err(io::Error::other(format!("nothing came in {seconds}s")))
        })
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// What it has written to standard error.
    pub fn complaint(&mut self) -> io::Error {
        let rewound = self.stderr.rewind();
        match rewound.and_then(|()| io::read_to_string(&self.stderr)) {
            Ok(words) => complaint(&words),
            Err(cause) => cause,
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if !self.has_exited() {
            let group = Pid::from_child(&self.child);
            kill_process_group(group, Signal::KILL).or_log("end the engine's command");
            self.child.wait().or_log("wait for the engine's command");
        }
    }
}
