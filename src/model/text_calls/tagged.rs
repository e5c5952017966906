//! Calls whose values stand between tags, with nothing escaped.
//!
//! A value can therefore hold the markup's own tags, as a file about that markup does. A closing
//! tag ends a value only if another argument or the call's end follows, and a whole call inside a
//! value is passed over, at any depth. Where the end of a value is still in doubt, the call is
//! unreadable, because a guess could write half a file.

use serde_json::{Map, Value};

use super::cursor::Cursor;
use super::found::{Found, Shape, offered, parameter};
use super::literal;
use crate::domain::ToolDef;

/// One family's tags, which all begin with `<`. A method that finds nothing may move the cursor.
pub trait Tags {
    /// Returns the name of the tool.
    fn open_call<'text>(&self, cursor: &mut Cursor<'text>) -> Option<&'text str>;
    /// Returns the name of the argument.
    fn open_value<'text>(&self, cursor: &mut Cursor<'text>) -> Option<(&'text str, Written)>;
    fn close_value(&self, cursor: &mut Cursor) -> Option<()>;
    fn close_call(&self, cursor: &mut Cursor) -> Option<()>;

    /// The value, without what the template puts around it inside the tags.
    fn unpadded<'text>(&self, between_tags: &'text str) -> &'text str {
        between_tags
    }
}

/// What the markup says about how a value is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Written {
    AsText,
    AsJson,
    Unsaid,
}

pub fn read(tags: &impl Tags, cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    let name = tags.open_call(cursor)?;
    read_after_name(tags, name, cursor, tools)
}

pub fn read_after_name(
    tags: &impl Tags,
    name: &str,
    cursor: &mut Cursor,
    tools: &[ToolDef],
) -> Option<Found> {
    cursor.skip_whitespace();
    // Words that follow the opening tag only mention it.
    if !cursor.sees("<") && !cursor.is_at_end() {
        return None;
    }
    let arguments = arguments(tags, cursor, offered(name, tools));
    Some(Found::call(Shape::Marked, name, arguments))
}

fn arguments(tags: &impl Tags, cursor: &mut Cursor, tool: Option<&ToolDef>) -> Option<Value> {
    let mut arguments = Map::new();
    while !ends_call(tags, *cursor) {
        let (key, written) = tags.open_value(cursor)?;
        let text = tags.unpadded(rest_of_value(tags, cursor, tool)?);
        let value = typed(text, written, parameter(tool, key));
        if arguments.insert(key.to_owned(), value).is_some() {
            return None;
        }
        cursor.skip_whitespace();
    }
    tags.close_call(cursor)?;
    if ends_again(tags, *cursor) {
        return None;
    }
    Some(arguments.into())
}

/// Takes a value, and passes its closing tag.
fn rest_of_value<'text>(
    tags: &impl Tags,
    cursor: &mut Cursor<'text>,
    tool: Option<&ToolDef>,
) -> Option<&'text str> {
    let start = *cursor;
    let mut inner_calls = 0_usize;
    loop {
        cursor.take_while(|next| next != '<');
        if let Some(after) = after_value(tags, *cursor) {
            let is_last = ends_call(tags, after);
            if inner_calls == 0 && (is_last || key_at(tags, after).is_some()) {
                let value = cursor.since(start);
                *cursor = after;
                return Some(value);
            }
            if is_last {
                inner_calls -= 1;
            }
        } else if begins_call_with_arguments(tags, *cursor) {
            inner_calls += 1;
        } else if inner_calls == 0
            && key_at(tags, *cursor).is_some_and(|key| parameter(tool, key).is_some())
        {
            // The model has gone on to another argument, and left this one open.
            return None;
        }
        cursor.take_char()?;
    }
}

/// Whether the end of a call comes once more, so that the first may have been part of a value.
fn ends_again(tags: &impl Tags, mut cursor: Cursor) -> bool {
    loop {
        cursor.take_while(|next| next != '<');
        if after_value(tags, cursor).is_some_and(|after| ends_call(tags, after)) {
            return true;
        }
        let is_another_call = tags.open_call(&mut { cursor }).is_some();
        if is_another_call || key_at(tags, cursor).is_some() || cursor.take_char().is_none() {
            return false;
        }
    }
}

/// The place of whatever follows, if a value's closing tag is here.
fn after_value<'text>(tags: &impl Tags, mut cursor: Cursor<'text>) -> Option<Cursor<'text>> {
    tags.close_value(&mut cursor)?;
    cursor.skip_whitespace();
    Some(cursor)
}

fn ends_call(tags: &impl Tags, mut cursor: Cursor) -> bool {
    tags.close_call(&mut cursor).is_some()
}

fn key_at<'text>(tags: &impl Tags, mut cursor: Cursor<'text>) -> Option<&'text str> {
    let (key, _) = tags.open_value(&mut cursor)?;
    Some(key)
}

fn begins_call_with_arguments(tags: &impl Tags, mut cursor: Cursor) -> bool {
    if tags.open_call(&mut cursor).is_none() {
        return false;
    }
    cursor.skip_whitespace();
    key_at(tags, cursor).is_some()
}

/// What may be text stays text, so that a file of JSON is written as the model laid it out.
pub fn typed(text: &str, written: Written, schema: Option<&Value>) -> Value {
    let takes_text = match schema.map(|schema| &schema["type"]) {
        Some(Value::String(only)) => only == "string",
        Some(Value::Array(several)) if written == Written::Unsaid => {
            several.iter().any(|one| one == "string")
        }
        _ => written != Written::AsJson,
    };
    if takes_text {
        return text.into();
    }
    match serde_json::from_str(text) {
        Ok(value) => value,
        Err(_) => literal::scalar(text.trim()).unwrap_or_else(|| text.into()),
    }
}
