//! Trace files in and out. Whatever its format, a trace becomes a journal, and is then read like any run.

mod atif;
mod claude;
mod codex;
mod document;
mod edits;
mod export;
mod history;
mod result;
mod sink;
mod swe;
mod writer;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

pub use atif::export as export_atif;
use document::Document;
pub use export::{export, save};
pub use history::histories;
use serde_json::{Map, Value};
use writer::Writer;

use crate::domain::{Context, Error, Result, json, text};
use crate::store::{JOURNAL_FORMAT, Reader, TRACE_FORMAT, check_version};

const MAX_BYTES: u64 = 2 << 30;

/// Opens a trace, a journal, a result or another tool's record, recognised by its content.
pub fn open(path: &Path) -> Result<Reader> {
    let doing = format!("cannot read {}", path.display());
    let meta = path.metadata().or_input(&doing)?;
    if !meta.is_file() || meta.len() > MAX_BYTES {
        let why = if meta.is_file() {
            "it is over the limit of 2 GiB"
        } else {
            "it is not a file"
        };
        return Err(Error::input(format!("{doing}: {why}")));
    }
    if let Some(reader) = as_written(path)? {
        return Ok(reader);
    }
    let mut writer = Writer::new()?;
    let known = from_document(path, &mut writer)? || from_lines(path, &mut writer)?;
    if !known {
        return Err(Error::input(format!("{} is not a trace", path.display())).help(
            "replay reads spinloop traces, journals and results, ATIF, mini-swe-agent, SWE-agent, Claude Code and Codex",
        ));
    }
    writer.finish(path)
}

/// Our own journals and traces are read where they lie, as long as they keep one event to a line.
fn as_written(path: &Path) -> Result<Option<Reader>> {
    let file = File::open(path).or_input(format_args!("cannot read {}", path.display()))?;
    let (mut lines, mut first, mut second) = (
        BufReader::new((&file).take(4096)),
        String::new(),
        String::new(),
    );
    let _ = lines
        .read_line(&mut first)
        .and_then(|_| lines.read_line(&mut second));
    let closed = if first.trim_end().ends_with('[') && second.starts_with("{\"seq\":") {
        "]}"
    } else {
        ""
    };
    let header: Value =
        serde_json::from_str(&format!("{}{closed}", first.trim_start_matches('\u{feff}')))
            .unwrap_or_default();
    if header["format"]
        != if closed.is_empty() {
            JOURNAL_FORMAT
        } else {
            TRACE_FORMAT
        }
    {
        return Ok(None);
    }
    check_version(&header["version"], path)?;
    Ok(Some(Reader::over(
        file,
        first.len() as u64,
        json::text(&header["run"]),
    )))
}

/// The file as UTF-8, without a byte-order mark.
fn bytes_of(path: &Path) -> Result<Box<dyn BufRead>> {
    let doing = format!("cannot read {}", path.display());
    let mut file = BufReader::new(File::open(path).or_input(&doing)?);
    match encoding_rs::Encoding::for_bom(file.fill_buf().or_input(&doing)?) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => file.consume(mark),
        Some(_) => {
            return Ok(Box::new(Cursor::new(
                text::decode(&std::fs::read(path).or_input(&doing)?).or_input(&doing)?,
            )));
        }
        None => {}
    }
    Ok(Box::new(file))
}

/// Reads the formats that are one JSON value, an item of their long list at a time.
fn from_document(path: &Path, writer: &mut Writer) -> Result<bool> {
    let (mut document, mut root, mut mini) = (
        Document::new(bytes_of(path)?),
        Map::new(),
        swe::Mini::default(),
    );
    let mut own_events = false;
    let whole = document.fields("messages", |document, key| match key {
        "messages" => document.items(|message| mini.message(message, writer)),
        "trajectory" => document.items(|step| swe::step(&step, writer)),
        "events" => document.items(|event: Value| own_events |= writer.copy(event)),
        "steps" => document.items(|step: Value| match step.get("source") {
            Some(_) => atif::step(&step, writer),
            None => result::step(&step, writer),
        }),
        "result" if own_events => document.value::<serde::de::IgnoredAny>().map(drop),
        _ => document
            .value()
            .map(|value| drop(root.insert(key.to_owned(), value))),
    });
    let root = Value::Object(root);
    if root["format"] == TRACE_FORMAT {
        check_version(&root["version"], path)?;
        writer.id = json::text(&root["run"]).to_owned();
    }
    let known = own_events
        || mini.finish(&root, writer)
        || swe::finish(&root, writer)
        || atif::finish(&root, writer)
        || result::finish(&root, writer);
    if known && whole.is_none() {
        writer.note("the file is cut off or damaged; this is what it holds up to there");
    }
    Ok(known)
}

/// Shows each JSON line of a file, and returns how many lines were not JSON.
fn each_line(path: &Path, mut each: impl FnMut(Value)) -> Result<usize> {
    let (mut damaged, mut start) = (0, String::new());
    // A formatter may have spread each record over many lines.
    if bytes_of(path)?.take(8).read_line(&mut start).is_ok() && start.trim() == "{" {
        let records = serde_json::Deserializer::from_reader(bytes_of(path)?).into_iter::<Value>();
        return Ok(records
            .map(|record| record.map(&mut each))
            .find(|read| read.is_err())
            .iter()
            .count());
    }
    for line in bytes_of(path)?.split(b'\n') {
        let line = line.or_input(format_args!("cannot read {}", path.display()))?;
        match serde_json::from_str(&String::from_utf8_lossy(&line)) {
            Ok(value @ Value::Object(_)) => each(value),
            _ => damaged += usize::from(!line.trim_ascii().is_empty()),
        }
    }
    Ok(damaged)
}

fn from_lines(path: &Path, writer: &mut Writer) -> Result<bool> {
    *writer = Writer::new()?;
    let (mut claude, mut codex, mut header) = (
        claude::History::default(),
        codex::Rollout::default(),
        Value::Null,
    );
    let damaged = each_line(path, |line| match line["format"] == JOURNAL_FORMAT {
        true => header = line,
        false if !header.is_null() => drop(writer.copy(line)),
        false => {
            codex.line(&line);
            claude.line(&line, false);
        }
    })?;
    writer.skipped += damaged;
    if !header.is_null() {
        writer.id = json::text(&header["run"]).to_owned();
        return check_version(&header["version"], path).map(|()| true);
    }
    if claude.recognised {
        for file in std::fs::read_dir(path.with_extension("").join("subagents"))
            .into_iter()
            .flatten()
            .flatten()
        {
            if file
                .path()
                .extension()
                .is_some_and(|extension| extension == "jsonl")
            {
                writer.skipped += each_line(&file.path(), |line| claude.line(&line, true))?;
            }
        }
    }
    Ok(claude.finish(writer) || codex.finish(writer))
}
