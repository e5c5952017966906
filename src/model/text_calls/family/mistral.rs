//! Mistral. The newest templates name the tool before its arguments, Small 3.2 puts an id between
//! the two, and Nemo and older ones write a JSON list.
//!
//! ```text
//! [TOOL_CALLS]read_file[ARGS]{"path": "a.py"}
//! [TOOL_CALLS]read_file[CALL_ID]a1b2c3d4e[ARGS]{"path": "a.py"}
//! [TOOL_CALLS][{"name": "read_file", "arguments": {"path": "a.py"}}]
//! ```
//!
//! With its special tokens stripped, the first is `read_file{"path": "a.py"}`.

use super::{Family, Marks};
use crate::domain::ToolDef;
use crate::model::text_calls::cursor::Cursor;
use crate::model::text_calls::found::{Found, Shape};
use crate::model::text_calls::json;

pub const FAMILY: Family = Family {
    readers: &[read_named, read_list],
    wrappers: &["</s>"],
    thoughts: &[Marks {
        opening: "[THINK]",
        closing: "[/THINK]",
    }],
    ..Family::EMPTY
};

const OPENING: &str = "[TOOL_CALLS]";

fn read_named(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    let has_opening = cursor.skip(OPENING);
    let name = cursor.name()?;
    let _id = cursor.name_between("[CALL_ID]", "");
    let has_separator = cursor.skip("[ARGS]");
    // Without the first token, `search[ARGS]` or `search{pattern}` could be a line of usage.
    let has_arguments = json::begins_object(*cursor) || (has_opening && has_separator);
    if !has_arguments {
        return None;
    }
    let shape = Shape::of(has_opening, name, tools)?;
    Some(Found::call(shape, name, json::arguments(cursor)))
}

fn read_list(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    cursor.expect(OPENING)?;
    json::read_marked(cursor, tools)
}
