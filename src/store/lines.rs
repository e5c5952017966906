//! Reads the event lines in a range of a file that another process may be appending to.
//!
//! A trace keeps the same lines as a journal, with a comma after each and a `]` after the last,
//! so both are read here.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use serde::de::IgnoredAny;

use crate::domain::{Context, Result};

/// Large enough that a long journal takes few system calls. A short range gets a smaller buffer.
const MAX_BUFFER: u64 = 256 << 10;

/// Where [`each_line`] stopped.
pub struct LinesEnd {
    /// The end of the last whole line.
    pub offset: u64,
    /// An unfinished line follows.
    pub is_torn: bool,
}

/// Shows `visit` each line that is not blank, with the offset at which it starts.
pub fn each_line(
    file: &File,
    range: Range<u64>,
    visit: impl FnMut(&[u8], u64),
) -> Result<LinesEnd> {
    read_lines(FileRange::new(file, range), visit).or_failed("cannot read the journal")
}

fn read_lines(source: FileRange, mut visit: impl FnMut(&[u8], u64)) -> io::Result<LinesEnd> {
    let mut end = LinesEnd {
        offset: source.unread.start,
        is_torn: false,
    };
    let mut source = BufReader::with_capacity(source.len().min(MAX_BUFFER) as usize, source);
    let mut line = Vec::new();
    // What follows a trace's `]` is its result, which can be as large as its events.
    while !matches!(source.fill_buf()?.first(), None | Some(b']')) {
        line.clear();
        source.read_until(b'\n', &mut line)?;
        // An editor may have saved a whole last line without its end.
        if !line.ends_with(b"\n") && !is_json(&line) {
            end.is_torn = true;
            break;
        }
        let trimmed = line.trim_ascii();
        if !trimmed.is_empty() {
            visit(trimmed.strip_suffix(b",").unwrap_or(trimmed), end.offset);
        }
        end.offset += line.len() as u64;
    }
    Ok(end)
}

pub fn is_json(line: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

/// Reads a range of a file without moving the file's cursor, so a shared reference is enough.
pub struct FileRange<'a> {
    file: &'a File,
    unread: Range<u64>,
}

impl<'a> FileRange<'a> {
    pub fn new(file: &'a File, unread: Range<u64>) -> Self {
        Self { file, unread }
    }

    fn len(&self) -> u64 {
        self.unread.end.saturating_sub(self.unread.start)
    }
}

impl Read for FileRange<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.len().min(buffer.len() as u64) as usize;
        let read = self
            .file
            .read_at(&mut buffer[..wanted], self.unread.start)?;
        self.unread.start += read as u64;
        Ok(read)
    }
}
