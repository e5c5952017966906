//! Opens a file for replay. It is recognised by its content, never by its name.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use serde_json::Value;

use super::import::{self, compressed, opencode_store};
use crate::domain::{Context, Error, LogFailure, Result};
use crate::store::{JOURNAL_FORMAT, JournalHeader, MAX_HEADER_BYTES, Reader, TRACE_FORMAT};

/// Converting a file can take as much room again in the temporary folder, which may be in memory.
const MAX_BYTES: u64 = 2 << 30;

/// Opens a trace, a journal, a result or another tool's record.
pub fn open(path: &Path) -> Result<Reader> {
    let doing = format!("cannot read {}", path.display());
    // Only one session of a database is read, so its size does not matter.
    if let Some(session) = opencode_store::SessionName::of(path) {
        return session.convert().map_err(|error| error.context(doing));
    }
    let meta = path.metadata().or_input(&doing)?;
    if !meta.is_file() {
        return Err(Error::input("it is not a file").context(doing));
    }
    if meta.len() > MAX_BYTES || compressed::is_longer_than(MAX_BYTES, path).or_input(&doing)? {
        return Err(Error::input("it is over the limit of 2 GiB").context(doing));
    }
    let file = File::open(path).or_input(&doing)?;
    match OwnLayout::of(&file) {
        Some(layout) => {
            let header = JournalHeader::from_fields(&layout.header, path)?;
            Ok(Reader::at_offset(file, layout.events_start, &header.run))
        }
        None => import::convert(path),
    }
}

/// A number that changes when the tool writes to the trace at `path`.
pub fn revision(path: &Path) -> Option<u64> {
    if let Some(session) = opencode_store::SessionName::of(path) {
        return session.revision();
    }
    Some(path.metadata().or_log("measure a trace file")?.len())
}

/// A journal or a trace of ours that still has an event on each line, and so can be read where it
/// lies. One that was reformatted or saved as UTF-16 is converted like a foreign file.
struct OwnLayout {
    header: Value,
    events_start: u64,
}

impl OwnLayout {
    fn of(file: &File) -> Option<Self> {
        let mut start = BufReader::new(file.take(MAX_HEADER_BYTES));
        let mut first_line = String::new();
        start.read_line(&mut first_line).ok()?;
        let events_start = first_line.len() as u64;
        let first_line = first_line.trim_start_matches('\u{feff}').trim_end();

        // A trace's first line is its header up to the opening of the list of events.
        let is_trace = first_line.ends_with('[');
        let (closing, format) = if is_trace {
            ("]}", TRACE_FORMAT)
        } else {
            ("", JOURNAL_FORMAT)
        };
        if is_trace && !start.fill_buf().ok()?.starts_with(br#"{"seq":"#) {
            return None;
        }
        let header: Value = serde_json::from_str(&format!("{first_line}{closing}")).ok()?;
        if header["format"] != format {
            return None;
        }
        Some(Self {
            header,
            events_start,
        })
    }
}
