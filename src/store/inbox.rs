//! Directives from other processes, as lines of a file in the run's folder.
//!
//! It is a file and not a socket, because on every kernel the sandbox can keep a command from
//! writing a file. A command that could reach the run could approve its own review.

use std::fs::File;
use std::io::{self, Read, Write};

use crate::domain::{Context, Directive, LogFailure, Result};
use crate::host::{self, Dirs};

/// The run's end of the inbox.
pub struct Inbox {
    file: File,
    /// The start of a line whose end has not arrived.
    unread: Vec<u8>,
}

impl Inbox {
    /// Starts empty: what was sent to an earlier process is not for this one.
    pub fn open(dirs: &Dirs, id: &str) -> Result<Self> {
        let doing = "cannot open the run's inbox";
        let file = open_file(dirs, id).or_failed(doing)?;
        file.set_len(0).or_failed(doing)?;
        Ok(Self {
            file,
            unread: Vec::new(),
        })
    }

    pub fn send(dirs: &Dirs, id: &str, directive: &Directive) -> Result<()> {
        let mut line = serde_json::to_vec(directive).or_failed("cannot encode a command")?;
        // One write, so that the lines of two senders cannot mix.
        line.push(b'\n');
        let sent = open_file(dirs, id).and_then(|mut file| file.write_all(&line));
        sent.or_failed(format_args!("cannot reach run {id}"))
    }

    /// The directives that have arrived whole since the last call.
    pub fn take(&mut self) -> Vec<Directive> {
        self.file
            .read_to_end(&mut self.unread)
            .or_log("read the run's inbox");
        let mut directives = Vec::new();
        while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
            let line: Vec<u8> = self.unread.drain(..=end).collect();
            directives
                .extend(serde_json::from_slice::<Directive>(&line).or_log("read a directive"));
        }
        directives
    }
}

fn open_file(dirs: &Dirs, id: &str) -> io::Result<File> {
    host::fs::private_log(&dirs.run(id).join("inbox"))
}
