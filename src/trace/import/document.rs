//! Reads the formats that are one JSON value.

use std::io::Read;
use std::path::Path;

use serde_json::{Map, Value};

use super::converter::{Converter, TraceOrigin};
use super::json_stream::{JsonStream, Unreadable};
use super::mini::MiniTrajectory;
use super::{atif, gemini, opencode, result, source, swe};
use crate::domain::Result;
use crate::store::{JournalHeader, TRACE_FORMAT};

/// `None` when the file is none of them.
pub fn convert(path: &Path) -> Result<Option<Converter>> {
    let mut document = DocumentImport {
        converter: Converter::new()?,
        mini: MiniTrajectory::default(),
        has_own_events: false,
        has_result_steps: false,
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
    has_result_steps: bool,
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
            "messages" => self.read_messages(stream),
            "trajectory" => stream.each_item(|step| swe::read_step(&step, converter)),
            // ATIF and a result both have `steps`, and only ATIF says whose each is.
            "steps" => stream.each_item(|step: Value| match step.get("source") {
                Some(_) => atif::read_step(&step, converter),
                None => {
                    self.has_result_steps |= result::is_own_step(&step);
                    result::read_step(&step, converter);
                }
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

    /// Three formats have `messages`, and only in mini-swe-agent's does each state its role.
    fn read_messages(&mut self, stream: &mut JsonStream<impl Read>) -> Result<(), Unreadable> {
        let Some(first) = stream.enter_list()? else {
            return stream.skip_value();
        };
        if first.get("role").is_some() {
            let converter = &mut self.converter;
            return stream
                .each_remaining_item(|message| self.mini.read_message(message, converter));
        }
        let mut messages: Vec<Value> = Vec::new();
        let read = stream.each_remaining_item(|message| messages.push(message));
        self.root.insert("messages".to_owned(), messages.into());
        read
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
        } else if gemini::is_header(&root) && root["messages"].is_array() {
            converter.write_transcript(TraceOrigin::Gemini, gemini::read_document(&root));
        } else if opencode::is_export(&root) {
            converter.write_transcript(TraceOrigin::OpenCode, opencode::read_export(&root));
        } else if swe::is_recognised(&root, &converter) {
            swe::finish(&root, &mut converter);
        } else if atif::is_recognised(&root, &converter) {
            atif::finish(&root, &mut converter);
        } else if result::is_recognised(&root, self.has_result_steps) {
            // A result asks least of a file, so it is tried last.
            result::finish(&root, &mut converter);
        } else {
            return Ok(None);
        }
        Ok(Some(converter))
    }
}
