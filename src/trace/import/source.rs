//! Reads a trace file however it was saved: as UTF-8 or UTF-16, compact or reformatted.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use serde_json::Value;

use crate::domain::{Context, Result, text};

/// The file as UTF-8, without a byte-order mark.
pub fn utf8_bytes(path: &Path) -> Result<Box<dyn BufRead>> {
    let doing = cannot_read(path);
    let mut file = BufReader::new(File::open(path).or_input(&doing)?);
    let Some((encoding, mark_len)) = Encoding::for_bom(file.fill_buf().or_input(&doing)?) else {
        return Ok(Box::new(file));
    };
    if encoding == UTF_8 {
        file.consume(mark_len);
        return Ok(Box::new(file));
    }
    // UTF-16 is rare enough to be decoded in memory.
    let bytes = std::fs::read(path).or_input(&doing)?;
    Ok(Box::new(Cursor::new(text::decode(&bytes).or_input(doing)?)))
}

/// Shows `visit` each record of a JSON Lines file, and returns how many were damaged.
pub fn each_record(path: &Path, mut visit: impl FnMut(Value)) -> Result<usize> {
    if is_reformatted(path)? {
        return each_reformatted_record(path, visit);
    }
    let mut damaged = 0;
    for line in utf8_bytes(path)?.split(b'\n') {
        let line = line.or_input(format_args!("cannot read {}", path.display()))?;
        match serde_json::from_str(&String::from_utf8_lossy(&line)) {
            Ok(record @ Value::Object(_)) => visit(record),
            _ if line.trim_ascii().is_empty() => {}
            _ => damaged += 1,
        }
    }
    Ok(damaged)
}

/// A formatter spreads each record over many lines, and leaves a brace alone on the first.
fn is_reformatted(path: &Path) -> Result<bool> {
    /// Room for the brace, with stray spaces and a line end.
    const MAX_BYTES: u64 = 8;
    let mut first_line = Vec::new();
    utf8_bytes(path)?
        .take(MAX_BYTES)
        .read_until(b'\n', &mut first_line)
        .or_input(cannot_read(path))?;
    Ok(first_line.trim_ascii() == b"{")
}

/// Without line ends to go by, nothing after a damaged record can be read.
fn each_reformatted_record(path: &Path, mut visit: impl FnMut(Value)) -> Result<usize> {
    for record in serde_json::Deserializer::from_reader(utf8_bytes(path)?).into_iter() {
        match record {
            Ok(record) => visit(record),
            Err(_) => return Ok(1),
        }
    }
    Ok(0)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
