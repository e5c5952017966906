//! Reads a trace file however it was saved: compressed or not, as UTF-8 or UTF-16, and
//! compact or reformatted.

use std::io::{BufRead, Cursor, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use serde_json::Value;

use super::json_stream::JsonStream;
use super::{compressed, surrogates};
use crate::domain::{Context, Result, text};

/// The file as UTF-8, without a byte-order mark.
pub fn utf8_bytes(path: &Path) -> Result<Box<dyn BufRead>> {
    let doing = cannot_read(path);
    let mut file = compressed::open(path).or_input(&doing)?;
    let Some((encoding, mark_len)) = Encoding::for_bom(file.fill_buf().or_input(&doing)?) else {
        return Ok(file);
    };
    if encoding == UTF_8 {
        file.consume(mark_len);
        return Ok(file);
    }
    // UTF-16 is rare enough to be decoded in memory.
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).or_input(&doing)?;
    Ok(Box::new(Cursor::new(text::decode(&bytes).or_input(doing)?)))
}

/// Shows `visit` each record of a JSON Lines file, and returns how many were damaged.
pub fn each_record(path: &Path, mut visit: impl FnMut(Value)) -> Result<usize> {
    each_record_within(path, u64::MAX, |record| {
        visit(record);
        ControlFlow::Continue(())
    })
}

/// Like [`each_record`], but it stops after `max_bytes`, or when `visit` has seen enough.
pub fn each_record_within(
    path: &Path,
    max_bytes: u64,
    mut visit: impl FnMut(Value) -> ControlFlow<()>,
) -> Result<usize> {
    let bytes = utf8_bytes(path)?.take(max_bytes);
    if is_reformatted(path)? {
        return Ok(each_reformatted_record(bytes, visit));
    }
    let mut damaged = 0;
    for line in bytes.split(b'\n') {
        let mut line = line.or_input(format_args!("cannot read {}", path.display()))?;
        match parse_line(&mut line) {
            Some(record @ Value::Object(_)) => {
                if visit(record).is_break() {
                    break;
                }
            }
            _ if line.trim_ascii().is_empty() => {}
            _ => damaged += 1,
        }
    }
    Ok(damaged)
}

/// Parses a record, in which a character that was cut in half becomes U+FFFD.
pub fn parse_line(line: &mut [u8]) -> Option<Value> {
    if let Ok(record) = serde_json::from_slice(line) {
        return Some(record);
    }
    surrogates::mend(line);
    serde_json::from_str(&String::from_utf8_lossy(line)).ok()
}

/// The JSON Lines files in a folder and below it, in the order of their names.
pub fn record_files_below(folder: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .build();
    let paths = walk.flatten().map(ignore::DirEntry::into_path);
    paths
        .filter(|path| path.extension() == Some("jsonl".as_ref()) && path.is_file())
        .collect()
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
fn each_reformatted_record(
    bytes: impl Read,
    mut visit: impl FnMut(Value) -> ControlFlow<()>,
) -> usize {
    let mut stream = JsonStream::new(bytes);
    while !stream.is_at_end() {
        let Ok(record) = stream.value() else {
            return 1;
        };
        if visit(record).is_break() {
            break;
        }
    }
    0
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
