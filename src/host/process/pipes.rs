//! The pipes through which a child's output reaches us.

use std::io::{self, PipeReader, Read};

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::Command;

use crate::domain::LogFailure;

/// What a pipe holds on Linux, so that one read can empty it.
const READ_SIZE: usize = 64 << 10;

/// A shell command with which a wrapper says that the job itself is about to start.
pub(in crate::host) const ANNOUNCE_START: &str = r"printf '\0'";
const ANNOUNCEMENT: u8 = 0;

/// Our ends of the pipes, before anything waits on them.
pub(super) struct Pipes {
    stdout: PipeReader,
    /// `None` when it shares the other.
    stderr: Option<PipeReader>,
}

impl Pipes {
    pub fn attach_to(command: &mut Command, has_separate_stderr: bool) -> io::Result<Self> {
        let (stdout, stdout_writer) = io::pipe()?;
        let mut stderr = None;
        if has_separate_stderr {
            let (reader, writer) = io::pipe()?;
            stderr = Some(reader);
            command.stderr(writer);
        } else {
            command.stderr(stdout_writer.try_clone()?);
        }
        command.stdout(stdout_writer);
        Ok(Self { stdout, stderr })
    }

    /// Waits for [`ANNOUNCE_START`]. If anything else comes, it is the wrapper's own complaint.
    pub fn await_announcement(&mut self) -> io::Result<()> {
        let mut printed = Vec::new();
        (&self.stdout).take(1).read_to_end(&mut printed)?;
        if printed == [ANNOUNCEMENT] {
            return Ok(());
        }
        self.stderr
            .as_ref()
            .unwrap_or(&self.stdout)
            .read_to_end(&mut printed)?;
        Err(io::Error::other(String::from_utf8_lossy(&printed).trim()))
    }

    /// The standard output, and the standard error.
    pub fn open(self) -> io::Result<(OutputPipe, OutputPipe)> {
        let stderr = self.stderr.map(OutputPipe::open).transpose()?;
        Ok((OutputPipe::open(self.stdout)?, stderr.unwrap_or_default()))
    }
}

/// Our end of a child's output. By default it is closed.
#[derive(Default)]
pub(super) struct OutputPipe {
    receiver: Option<Receiver>,
    pub buffer: Vec<u8>,
}

impl OutputPipe {
    fn open(reader: PipeReader) -> io::Result<Self> {
        Ok(Self {
            receiver: Some(Receiver::from_owned_fd(reader.into())?),
            buffer: vec![0; READ_SIZE],
        })
    }

    pub fn is_open(&self) -> bool {
        self.receiver.is_some()
    }

    /// Reads into the buffer and returns the length. That is 0 once, at the end of the output;
    /// after that it waits for ever, so that a `select!` passes it over.
    pub async fn read(&mut self) -> usize {
        let Some(receiver) = &mut self.receiver else {
            return std::future::pending().await;
        };
        let read = receiver.read(&mut self.buffer).await;
        let length = read.or_log("read a child's output").unwrap_or(0);
        if length == 0 {
            self.receiver = None;
        }
        length
    }
}
