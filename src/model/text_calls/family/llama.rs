//! Llama. Llama 4 and 3.2 write a Python list. Llama 3.1 and 3.3 write JSON, in one of two ways.
//!
//! ```text
//! [read_file(path="a.py"), list_dir(path=".")]
//! <|python_tag|>{"name": "read_file", "parameters": {"path": "a.py"}}
//! <function=read_file>{"path": "a.py"}</function>
//! ```

use super::Family;
use crate::domain::ToolDef;
use crate::model::text_calls::cursor::Cursor;
use crate::model::text_calls::found::{Found, Shape};
use crate::model::text_calls::{json, python};

pub const FAMILY: Family = Family {
    readers: &[read_list, read_json, read_function],
    wrappers: &["<|python_end|>", "<|eot|>", "<|eot_id|>", "<|eom_id|>"],
    ..Family::EMPTY
};

const OPENINGS: [&str; 2] = ["<|python_start|>", "<|python_tag|>"];

fn read_list(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    let has_token = cursor.skip_any(&OPENINGS).is_some();
    cursor.expect("[")?;
    cursor.skip_whitespace();
    let mut name = cursor.name_between("", "(")?;
    let mut found = Found::nothing_yet(Shape::of(has_token, name, tools)?);
    loop {
        found.add(name, python::arguments(cursor));
        cursor.skip_whitespace();
        cursor.skip(",");
        cursor.skip_whitespace();
        match cursor.name_between("", "(") {
            Some(next) if found.unreadable.is_none() => name = next,
            _ => break,
        }
    }
    // Anything else after the last call makes this a piece of code, such as a comprehension.
    if found.unreadable.is_none() && !cursor.is_at_end() {
        cursor.expect("]")?;
    }
    Some(found)
}

fn read_json(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    cursor.skip_any(&OPENINGS)?;
    json::read_marked(cursor, tools)
}

fn read_function(cursor: &mut Cursor, _tools: &[ToolDef]) -> Option<Found> {
    // Qwen's models slip into this form too, and keep their own outer tag.
    cursor.skip("<tool_call>");
    cursor.skip_whitespace();
    let name = cursor.name_between("<function=", "")?;
    cursor.skip(">");
    cursor.skip_whitespace();
    if !cursor.sees("{") {
        return None;
    }
    let arguments = json::arguments(cursor);
    let mut ahead = *cursor;
    ahead.skip_whitespace();
    if ahead.skip("</function>") {
        *cursor = ahead;
    }
    Some(Found::call(Shape::Marked, name, arguments))
}
