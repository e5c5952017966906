//! Converts another tool's record, or a reformatted one of ours, into a temporary journal.
//!
//! Each format has a file that turns its records into [`ForeignStep`](step::ForeignStep)s for the
//! [`Converter`]. The formats drift between releases, so a record that is not understood is
//! skipped and counted, and a file that is cut off yields what it has.

mod atif;
mod claude;
mod codex;
mod codex_fork;
pub mod compressed;
mod converter;
mod copilot;
mod costs;
mod document;
mod edits;
mod gemini;
mod json_stream;
mod mini;
mod opencode;
pub mod opencode_store;
mod result;
pub mod session;
mod sink;
mod source;
mod sqlite;
mod step;
mod surrogates;
mod swe;
#[cfg(test)]
mod tests;
mod unread;

use std::ops::ControlFlow;
use std::path::Path;

use converter::Converter;
pub use converter::TraceOrigin;
use session::SessionFormat;
pub use step::ForeignTranscript;

use crate::domain::Result;
use crate::store::{JOURNAL_FORMAT, JournalHeader, Reader};

pub fn convert(path: &Path) -> Result<Reader> {
    if let Some(converter) = document::convert(path)? {
        return converter.finish(path);
    }
    match format_of_lines(path)? {
        Some(LineFormat::Journal) => convert_journal(path),
        Some(LineFormat::Session(format)) => write(format.origin, format.read(path)?, path),
        None => Err(unread::refusal(path)),
    }
}

fn write(origin: TraceOrigin, transcript: ForeignTranscript, path: &Path) -> Result<Reader> {
    let mut converter = Converter::new()?;
    converter.write_transcript(origin, transcript);
    converter.finish(path)
}

/// The formats that have a record on each line.
enum LineFormat {
    Journal,
    Session(SessionFormat),
}

/// Reads as far as the first line that gives its format away.
fn format_of_lines(path: &Path) -> Result<Option<LineFormat>> {
    let mut format = None;
    source::each_record_within(path, u64::MAX, |line| {
        format = if line["format"] == JOURNAL_FORMAT {
            Some(LineFormat::Journal)
        } else {
            SessionFormat::of_line(&line).map(LineFormat::Session)
        };
        match format {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    })?;
    Ok(format)
}

fn convert_journal(path: &Path) -> Result<Reader> {
    let mut converter = Converter::new()?;
    let mut header = None;
    converter.facts.skipped = source::each_record(path, |record| {
        if record["format"] == JOURNAL_FORMAT {
            header = Some(record);
        } else if header.is_some() {
            converter.copy_own_event(record);
        }
    })?;
    converter.facts.id = JournalHeader::from_fields(&header.unwrap_or_default(), path)?.run;
    converter.finish(path)
}
