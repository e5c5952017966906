//! Converts another tool's record, or a reformatted one of ours, into a temporary journal.
//!
//! Each format has a file that turns its records into [`ForeignStep`](step::ForeignStep)s for the
//! [`Converter`]. The formats drift between releases, so a record that is not understood is
//! skipped and counted, and a file that is cut off yields what it has.

mod atif;
mod claude;
mod codex;
mod converter;
mod costs;
mod edits;
mod json_stream;
mod mini;
mod result;
mod sink;
mod source;
mod step;
mod swe;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::path::Path;

use claude::ClaudeSession;
use codex::CodexRollout;
pub use codex::is_codex_context;
use converter::Converter;
pub use converter::TraceOrigin;
use json_stream::{JsonStream, Unreadable};
use mini::MiniTrajectory;
use serde_json::{Map, Value};

use crate::domain::{Error, Result};
use crate::store::{JOURNAL_FORMAT, JournalHeader, Reader, TRACE_FORMAT};

pub fn convert(path: &Path) -> Result<Reader> {
    if let Some(converter) = from_document(path)? {
        return converter.finish(path);
    }
    if let Some(converter) = from_lines(path)? {
        return converter.finish(path);
    }
    let formats = "replay reads spinloop traces, journals and results, ATIF, mini-swe-agent, \
                   SWE-agent, Claude Code and Codex";
    Err(Error::input(format!("{} is not a trace", path.display())).help(formats))
}

/// Reads the formats that are one JSON value. `None` when the file is none of them.
fn from_document(path: &Path) -> Result<Option<Converter>> {
    let mut document = DocumentImport {
        converter: Converter::new()?,
        mini: MiniTrajectory::default(),
        has_own_events: false,
        root: Map::new(),
    };
    let read = document.read(&mut JsonStream::new(source::utf8_bytes(path)?));
    let Some(mut converter) = document.finish(path)? else {
        return Ok(None);
    };
    if read.is_err() {
        converter.remark("the file is cut off or damaged; this is what it holds up to there");
    }
    Ok(Some(converter))
}

/// A document whose format shows only as it is read. Each format has one long list, which is
/// converted an item at a time so that memory stays small.
struct DocumentImport {
    converter: Converter,
    mini: MiniTrajectory,
    has_own_events: bool,
    /// Every other field.
    root: Map<String, Value>,
}

impl DocumentImport {
    fn read(&mut self, stream: &mut JsonStream<impl Read>) -> Result<(), Unreadable> {
        // Early mini-swe-agent saved a bare list of messages.
        if stream.is_at_list()? {
            return self.read_field("messages", stream);
        }
        stream.each_field(|stream, key| self.read_field(key, stream))
    }

    fn read_field(
        &mut self,
        key: &str,
        stream: &mut JsonStream<impl Read>,
    ) -> Result<(), Unreadable> {
        let converter = &mut self.converter;
        match key {
            "messages" => stream.each_item(|message| self.mini.read_message(message, converter)),
            "trajectory" => stream.each_item(|step| swe::read_step(&step, converter)),
            // ATIF and a result both have `steps`, and only ATIF says whose each is.
            "steps" => stream.each_item(|step: Value| match step.get("source") {
                Some(_) => atif::read_step(&step, converter),
                None => result::read_step(&step, converter),
            }),
            "events" => stream.each_item(|event: Value| {
                self.has_own_events |= event["kind"].is_string() && event["seq"].is_u64();
                converter.copy_own_event(event);
            }),
            "result" if self.has_own_events => stream.skip_value(),
            _ => {
                self.root.insert(key.to_owned(), stream.value()?);
                Ok(())
            }
        }
    }

    /// Lets the format that the document turned out to have read the other fields.
    fn finish(self, path: &Path) -> Result<Option<Converter>> {
        let mut converter = self.converter;
        let root = Value::Object(self.root);
        if root["format"] == TRACE_FORMAT {
            converter.facts.id = JournalHeader::from_fields(&root, path)?.run;
        }
        if self.has_own_events {
            return Ok(Some(converter));
        }
        if self.mini.is_recognised(&root) {
            self.mini.finish(&root, &mut converter);
        } else if swe::is_recognised(&root, &converter) {
            swe::finish(&root, &mut converter);
        } else if atif::is_recognised(&root, &converter) {
            atif::finish(&root, &mut converter);
        } else if result::is_recognised(&root, &converter) {
            // A result asks least of a file, so it is tried last.
            result::finish(&root, &mut converter);
        } else {
            return Ok(None);
        }
        Ok(Some(converter))
    }
}

/// Reads the formats that have a record on each line. `None` when the file is none of them.
fn from_lines(path: &Path) -> Result<Option<Converter>> {
    let mut converter = Converter::new()?;
    let mut own_header = None;
    let mut claude = ClaudeSession::default();
    let mut codex = CodexRollout::default();
    converter.facts.skipped = source::each_record(path, |record| {
        if record["format"] == JOURNAL_FORMAT {
            own_header = Some(record);
        } else if own_header.is_some() {
            converter.copy_own_event(record);
        } else {
            // The line that gives a format away is often not the first, so both get every line.
            claude.read_line(&record);
            codex.read_line(&record);
        }
    })?;

    if let Some(header) = own_header {
        converter.facts.id = JournalHeader::from_fields(&header, path)?.run;
    } else if claude.is_recognised() {
        claude.read_sub_agents(path)?;
        claude.finish(&mut converter);
    } else if codex.is_recognised() {
        codex.finish(&mut converter);
    } else {
        return Ok(None);
    }
    Ok(Some(converter))
}
