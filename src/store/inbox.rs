//! Commands from other processes, as lines in the run's folder.
//!
//! It is a file and not a socket, because the sandbox can keep a command from writing a file on every kernel.

use std::fs::File;
use std::io::{Read, Write};

use crate::domain::{Context, Directive, Result};
use crate::host::{self, Dirs};

pub struct Inbox {
    file: File,
    unread: Vec<u8>,
}

impl Inbox {
    /// Starts empty: what was sent to an earlier process is not for this one.
    pub fn open(dirs: &Dirs, id: &str) -> Result<Self> {
        let file = host::fs::private_log(&dirs.run(id).join("inbox"))
            .and_then(|file| file.set_len(0).map(|()| file));
        Ok(Self {
            file: file.or_failed("cannot open the run's inbox")?,
            unread: Vec::new(),
        })
    }

    pub fn send(dirs: &Dirs, id: &str, command: &Directive) -> Result<()> {
        let line = serde_json::to_string(command).or_failed("cannot encode a command")? + "\n";
        let sent = host::fs::private_log(&dirs.run(id).join("inbox"))
            .and_then(|mut file| file.write_all(line.as_bytes()));
        sent.or_failed(format_args!("cannot reach run {id}"))
    }

    pub fn take(&mut self) -> Vec<Directive> {
        let _ = self.file.read_to_end(&mut self.unread);
        let whole = self
            .unread
            .iter()
            .rposition(|byte| *byte == b'\n')
            .map_or(0, |end| end + 1);
        let lines: Vec<u8> = self.unread.drain(..whole).collect();
        lines
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()
    }
}
