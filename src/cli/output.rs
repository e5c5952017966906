//! Writes to the terminal, or to whatever stands in for it.
//!
//! A reader that stops early, like `head`, is no error, and no text of a model or a file reaches
//! the terminal with its escape sequences.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use serde::Serialize;

use crate::domain::{Context, Error, Result, text};
use crate::headless::eprint;
use crate::host;

/// Whether the full screen can be opened.
pub fn has_terminal() -> bool {
    let is_dumb = host::var("TERM").is_some_and(|term| term == "dumb");
    io::stdin().is_terminal() && io::stdout().is_terminal() && !is_dumb
}

/// Prints text that may hold anything, and ends it with exactly one line break.
pub fn print(words: &str) -> Result<()> {
    let words = text::plain(words);
    write_out(|out| writeln!(out, "{}", words.trim_end()).map_err(Error::failed))
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    write_out(|out| {
        serde_json::to_writer(&mut *out, value).map_err(Error::failed)?;
        writeln!(out).map_err(Error::failed)
    })
}

/// Tells the person something that is no part of the result.
pub fn print_note(note: &str) {
    eprint(&format!("note: {note}\n"));
}

pub fn print_error(error: &Error) {
    eprint(&format!("error: {error}\n"));
}

/// Lends standard output to `write`, for output that is long or has to stay as it is.
pub fn write_out(write: impl FnOnce(&mut StandardOutput) -> Result<()>) -> Result<()> {
    let mut out = StandardOutput {
        buffer: BufWriter::new(io::stdout()),
        reader_is_gone: false,
    };
    let written =
        write(&mut out).and_then(|()| out.flush().or_failed("cannot write to standard output"));
    if out.reader_is_gone { Ok(()) } else { written }
}

/// Remembers a broken pipe, because the error that comes back from a writer no longer has a kind.
pub struct StandardOutput {
    buffer: BufWriter<Stdout>,
    reader_is_gone: bool,
}

impl StandardOutput {
    fn watch<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        if let Err(error) = &result {
            self.reader_is_gone = error.kind() == io::ErrorKind::BrokenPipe;
        }
        result
    }
}

impl Write for StandardOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.buffer.write(bytes);
        self.watch(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.buffer.flush();
        self.watch(flushed)
    }
}
