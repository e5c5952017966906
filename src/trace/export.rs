//! Our own trace: a run's events and its result, in one JSON file that replays anywhere.
//!
//! The events are copied as they were stored. Each keeps a line to itself, so that a reader can
//! treat the file as a journal and need not load it.

use std::fs::OpenOptions;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde_json::Value;

use crate::domain::{Context, FORMAT_VERSION, Result};
use crate::store::{Reader, TRACE_FORMAT};

const CANNOT_WRITE: &str = "cannot write the trace";

pub fn export(reader: &Reader, out: &mut impl Write) -> Result<()> {
    let run = Value::from(reader.state().id.as_str());
    let header = format!(r#""format":"{TRACE_FORMAT}","version":{FORMAT_VERSION},"run":{run}"#);
    write!(out, r#"{{{header},"events":["#).or_failed(CANNOT_WRITE)?;
    write_events(reader, out)?;
    let result = serde_json::to_string(&reader.outcome()?).or_failed("cannot encode the result")?;
    writeln!(out, "\n],\"result\":{result}}}").or_failed(CANNOT_WRITE)
}

fn write_events(reader: &Reader, out: &mut impl Write) -> Result<()> {
    let mut separator: &[u8] = b"\n";
    let mut written = io::Result::Ok(());
    reader.each_stored_line(|line| {
        if written.is_ok() {
            written = out.write_all(separator).and_then(|()| out.write_all(line));
            separator = b",\n";
        }
    })?;
    written.or_failed(CANNOT_WRITE)
}

/// Writes the trace to a file that only the user can read, since it holds their code and prompts.
pub fn save(reader: &Reader, path: &Path) -> Result<()> {
    let doing = format!("cannot write {}", path.display());
    let file = OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o600)
        .open(path)
        .or_failed(&doing)?;
    let mut out = BufWriter::new(file);
    export(reader, &mut out)?;
    out.flush().or_failed(doing)
}
