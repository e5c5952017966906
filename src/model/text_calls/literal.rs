//! Values that are laid out like JSON but quoted otherwise, as in Python and in Gemma's calls.

use serde_json::{Map, Value};

use super::cursor::Cursor;

/// Lists and objects nest this deep at most, which is far more than any tool takes.
pub const MAX_DEPTH: usize = 64;

/// Takes a string in one notation. `None` if there is none, or if it does not end.
pub type StringReader = fn(&mut Cursor) -> Option<String>;

#[derive(Clone, Copy)]
pub struct Literals {
    string: StringReader,
    depth: usize,
}

impl Literals {
    pub fn with_strings(string: StringReader) -> Self {
        Self { string, depth: 0 }
    }

    /// Takes keys and values up to the `closing` bracket, and that too.
    pub fn fields(self, cursor: &mut Cursor, separator: &str, closing: &str) -> Option<Value> {
        let mut fields = Map::new();
        each_item(cursor, closing, |cursor| {
            let key = match cursor.name() {
                Some(name) => name.to_owned(),
                None => (self.string)(cursor)?,
            };
            cursor.skip_whitespace();
            cursor.expect(separator)?;
            cursor.skip_whitespace();
            fields.insert(key, self.value(cursor)?);
            Some(())
        })?;
        Some(fields.into())
    }

    fn value(self, cursor: &mut Cursor) -> Option<Value> {
        let Some(bracket) = cursor.skip_any(&["{", "[", "("]) else {
            let is_in_scalar = |next: char| next.is_ascii_alphanumeric() || "+-.".contains(next);
            return match cursor.take_while(is_in_scalar) {
                "" => (self.string)(cursor).map(Value::from),
                word => scalar(word),
            };
        };
        if self.depth == MAX_DEPTH {
            return None;
        }
        let inner = Self {
            depth: self.depth + 1,
            ..self
        };
        match bracket {
            "{" => inner.fields(cursor, ":", "}"),
            "[" => inner.list(cursor, "]"),
            _ => inner.list(cursor, ")"),
        }
    }

    fn list(self, cursor: &mut Cursor, closing: &str) -> Option<Value> {
        let mut items = Vec::new();
        each_item(cursor, closing, |cursor| {
            items.push(self.value(cursor)?);
            Some(())
        })?;
        Some(items.into())
    }
}

/// Has `read` take each of the items that commas separate, and passes the `closing` bracket.
fn each_item(
    cursor: &mut Cursor,
    closing: &str,
    mut read: impl FnMut(&mut Cursor) -> Option<()>,
) -> Option<()> {
    loop {
        cursor.skip_whitespace();
        if cursor.skip(closing) {
            return Some(());
        }
        read(cursor)?;
        cursor.skip_whitespace();
        if !cursor.skip(",") {
            return cursor.expect(closing);
        }
    }
}

/// A number, a truth value or null, as JSON or Python spells it.
pub fn scalar(word: &str) -> Option<Value> {
    match word {
        "true" | "True" => Some(true.into()),
        "false" | "False" => Some(false.into()),
        "null" | "None" => Some(Value::Null),
        _ => word.parse().map(Value::Number).ok(),
    }
}
