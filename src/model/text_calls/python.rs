//! Calls in Python's syntax. Only named arguments with literal values can be read.

use serde_json::Value;

use super::cursor::Cursor;
use super::literal::Literals;

const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

/// Takes what follows a call's opening parenthesis.
pub fn arguments(cursor: &mut Cursor) -> Option<Value> {
    Literals::with_strings(string).fields(cursor, "=", ")")
}

/// Unlike Python, this allows a real line break in any string, as Llama's template writes one.
pub fn string(cursor: &mut Cursor) -> Option<String> {
    let quote = cursor.skip_any(&QUOTES)?;
    let mut string = String::new();
    while !cursor.skip(quote) {
        match cursor.take_char()? {
            '\\' => unescape(cursor, &mut string)?,
            other => string.push(other),
        }
    }
    Some(string)
}

/// Adds what an escape stands for. Its backslash has been passed.
fn unescape(cursor: &mut Cursor, string: &mut String) -> Option<()> {
    match cursor.take_char()? {
        '\n' => {}
        'n' => string.push('\n'),
        'r' => string.push('\r'),
        't' => string.push('\t'),
        'x' => string.push(code_point(cursor, 2)?),
        'u' => string.push(code_point(cursor, 4)?),
        'U' => string.push(code_point(cursor, 8)?),
        itself @ ('\\' | '"' | '\'') => string.push(itself),
        // A model that writes `\b` or `\1` means a regular expression, and no control character.
        other => string.extend(['\\', other]),
    }
    Some(())
}

fn code_point(cursor: &mut Cursor, digits: usize) -> Option<char> {
    let mut number = 0;
    for _ in 0..digits {
        number = number * 16 + cursor.take_char()?.to_digit(16)?;
    }
    char::from_u32(number)
}
