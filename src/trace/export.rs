//! Our own trace: a run's events and its result, in one JSON file that replays anywhere.

use std::io::Write;

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::domain::{Context, FORMAT_VERSION, Result};
use crate::store::{Reader, TRACE_FORMAT};

/// Each event keeps a line to itself, so that a reader can treat the file as a journal and need not load it.
pub fn export(reader: &Reader, out: &mut impl Write) -> Result<()> {
    let (run, mut separator) = (Value::from(reader.state.id.as_str()), "\n");
    let mut written = write!(
        out,
        r#"{{"format":"{TRACE_FORMAT}","version":{FORMAT_VERSION},"run":{run},"events":["#
    );
    reader.lines(|line, _| {
        if written.is_ok() && serde_json::from_slice::<IgnoredAny>(line).is_ok() {
            written = out
                .write_all(std::mem::replace(&mut separator, ",\n").as_bytes())
                .and_then(|()| out.write_all(line));
        }
    })?;
    let result = serde_json::to_string(&reader.outcome()?).or_failed("cannot encode the result")?;
    written
        .and_then(|()| writeln!(out, "\n],\"result\":{result}}}"))
        .or_failed("cannot write the trace")
}

/// Writes the trace to a file that only the user can read.
pub fn save(reader: &Reader, path: &std::path::Path) -> Result<()> {
    use std::os::unix::fs::OpenOptionsExt;

    let doing = format!("cannot write {}", path.display());
    let file = std::fs::OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(true)
        .mode(0o600)
        .open(path)
        .or_failed(&doing)?;
    let mut out = std::io::BufWriter::new(file);
    export(reader, &mut out).and_then(|()| out.flush().or_failed(doing))
}
