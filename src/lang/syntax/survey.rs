//! One pass over the source before parsing, for two things that the parser does badly.
//!
//! It would overflow the stack on deep brackets, and it would report an unclosed string or comment
//! far from where that begins.

use crate::lang::diagnostic::Diagnostic;

/// Parsing, checking and evaluating all recurse this deep, and must fit a thread's stack. No
/// program that a person can read comes near it.
pub const MAX_DEPTH: usize = 64;

pub fn survey(source: &str) -> Result<(), Diagnostic> {
    let mut depth: usize = 0;
    let mut position = 0;
    loop {
        // Bytes will do, because no part of a longer character looks like any of these.
        position = match source.as_bytes()[position..] {
            [] => return Ok(()),
            [b'"', ..] => after_string(source, position)?,
            [b'/', b'/', ..] => end_of_line(source, position),
            [b'/', b'*', ..] => after_comment(source, position)?,
            [b'(' | b'[' | b'{', ..] => {
                // The block's own braces do not count.
                if depth > MAX_DEPTH {
                    return Err(too_deep(position));
                }
                depth += 1;
                position + 1
            }
            [b')' | b']' | b'}', ..] => {
                depth = depth.saturating_sub(1);
                position + 1
            }
            _ => position + 1,
        };
    }
}

pub fn too_deep(position: usize) -> Diagnostic {
    Diagnostic::error(
        &(position..position),
        format!("this is nested deeper than {MAX_DEPTH}"),
        "split it into simpler parts",
    )
}

fn after_string(source: &str, start: usize) -> Result<usize, Diagnostic> {
    let mut position = start + 1;
    loop {
        match source.as_bytes().get(position) {
            None => return Err(never_closed(start, "string", "\"")),
            Some(b'"') => return Ok(position + 1),
            Some(b'\\') => position += 2,
            Some(_) => position += 1,
        }
    }
}

fn after_comment(source: &str, start: usize) -> Result<usize, Diagnostic> {
    let inside = start + "/*".len();
    match source[inside..].find("*/") {
        Some(length) => Ok(inside + length + "*/".len()),
        None => Err(never_closed(start, "comment", "*/")),
    }
}

fn end_of_line(source: &str, start: usize) -> usize {
    match source[start..].find('\n') {
        Some(length) => start + length,
        None => source.len(),
    }
}

fn never_closed(start: usize, what: &str, closer: &str) -> Diagnostic {
    Diagnostic::error(
        &(start..start + 1),
        format!("this {what} is never closed"),
        format!("end it with `{closer}`"),
    )
}
