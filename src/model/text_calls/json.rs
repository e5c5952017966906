//! JSON: as the arguments of a call, and as a whole call that names its tool.
//!
//! serde_json reads 128 levels of nesting. Anything deeper is unreadable.

use serde_json::Value;

use super::cursor::Cursor;
use super::found::{Found, Shape, offered};
use crate::domain::{Call, LogFailure, ToolDef};
use crate::model::codec::ollama::FINISH_TOOL;

/// Reads an object, or a list of objects, that calls a tool on offer.
pub fn read_unmarked(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    read(cursor, Shape::Json, tools)
}

/// Reads the same after a token that announces a call.
pub fn read_marked(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    cursor.skip_whitespace();
    let is_fenced = cursor.skip("```json");
    let found = read(cursor, Shape::Marked, tools)?;
    if is_fenced {
        cursor.skip_whitespace();
        cursor.skip("```");
    }
    Some(found)
}

fn read(cursor: &mut Cursor, shape: Shape, tools: &[ToolDef]) -> Option<Found> {
    let is_list = cursor.skip("[");
    cursor.skip_whitespace();
    let mut found = Found::nothing_yet(shape);
    let may_call = |name: &str| shape == Shape::Marked || offered(name, tools).is_some();
    read_one(cursor, &may_call, &mut found)?;

    while found.unreadable.is_none() {
        let mut ahead = *cursor;
        ahead.skip_whitespace();
        if is_list && ahead.skip("]") {
            *cursor = ahead;
            break;
        }
        let has_separator = ahead.skip_any(&[",", ";"]).is_some();
        ahead.skip_whitespace();
        // What is listed beside a call is a call too, even if its tool does not exist.
        if !has_separator || read_one(&mut ahead, &|_| true, &mut found).is_none() {
            break;
        }
        *cursor = ahead;
    }
    Some(found)
}

/// Adds what the object at the cursor calls. `None` if it is no call.
fn read_one(cursor: &mut Cursor, may_call: &dyn Fn(&str) -> bool, found: &mut Found) -> Option<()> {
    let Some(object) = object(cursor) else {
        // A call that is not valid JSON is still a call, and the model has to hear that it failed.
        let name = opening_name(*cursor).filter(|name| may_call(name))?;
        match mended_object(cursor).as_ref().and_then(as_call) {
            Some(call) => found.calls.push(call),
            None => found.add(name, None),
        }
        return Some(());
    };
    let thought = object["thought"].as_str().unwrap_or_default();
    let calls: Vec<Call> = match object["tool_calls"].as_array() {
        Some(listed) => listed.iter().filter_map(as_call).collect(),
        None => as_call(&object).into_iter().collect(),
    };
    if calls.iter().any(|call| may_call(&call.name)) {
        found.words.push_str(thought);
        found.calls.extend(calls);
    } else if object["tool"] == FINISH_TOOL {
        found
            .words
            .push_str(match calls.first()?.arguments["answer"].as_str() {
                Some(answer) if !answer.is_empty() => answer,
                _ => thought,
            });
    } else {
        return None;
    }
    Some(())
}

/// Reads a call under any of the field names that models use.
fn as_call(object: &Value) -> Option<Call> {
    let fields = match &object["function"] {
        Value::Object(function) => function,
        _ => object.as_object()?,
    };
    let name = ["name", "tool", "function"]
        .into_iter()
        .find_map(|key| fields.get(key)?.as_str())?;
    let arguments = ["arguments", "parameters", "args", "input"]
        .into_iter()
        .find_map(|key| fields.get(key));
    match arguments {
        Some(arguments) => Some(Call::new("", name, arguments.clone())),
        // A bare name is a call only when it is all there is.
        None if fields.len() == 1 => Some(Call::new("", name, Value::Null)),
        None => None,
    }
}

/// The `NAME` of a text that begins `{"name": "NAME",`, in either kind of quotes.
fn opening_name(mut cursor: Cursor<'_>) -> Option<&str> {
    cursor.expect("{")?;
    cursor.skip_whitespace();
    cursor.skip_any(&["\"name\"", "'name'"])?;
    cursor.skip_whitespace();
    cursor.expect(":")?;
    cursor.skip_whitespace();
    let quote = cursor.skip_any(&["\"", "'"])?;
    let name = cursor.name_between("", quote)?;
    cursor.skip_whitespace();
    cursor.expect(",")?;
    Some(name)
}

/// Takes the object that holds a call's arguments.
pub fn arguments(cursor: &mut Cursor) -> Option<Value> {
    cursor.skip_whitespace();
    object(cursor).or_else(|| mended_object(cursor))
}

/// Whether a brace is here, and is followed by what only JSON would have there.
pub fn begins_object(mut cursor: Cursor) -> bool {
    let has_brace = cursor.skip("{");
    cursor.skip_whitespace();
    has_brace && (cursor.sees("\"") || cursor.sees("}"))
}

/// Takes a valid object.
pub fn object(cursor: &mut Cursor) -> Option<Value> {
    if !begins_object(*cursor) {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(cursor.rest()).into_iter();
    // Most braces in a text begin no JSON, so the error is of no interest.
    let Some(Ok(object)) = values.next() else {
        return None;
    };
    cursor.take(values.byte_offset());
    Some(object)
}

/// Takes an object with the commonest slip, which is a real line break or tab inside a string.
fn mended_object(cursor: &mut Cursor) -> Option<Value> {
    cursor.expect("{")?;
    let mut mended = String::from("{");
    let mut open_braces = 1;
    let mut is_in_string = false;
    while open_braces > 0 {
        let next = cursor.take_char()?;
        match next {
            '\n' if is_in_string => mended.push_str("\\n"),
            '\r' if is_in_string => mended.push_str("\\r"),
            '\t' if is_in_string => mended.push_str("\\t"),
            _ => mended.push(next),
        }
        match next {
            '\\' => mended.push(cursor.take_char()?),
            '"' => is_in_string = !is_in_string,
            '{' if !is_in_string => open_braces += 1,
            '}' if !is_in_string => open_braces -= 1,
            _ => {}
        }
    }
    serde_json::from_str(&mended).or_log("mend a call")
}
