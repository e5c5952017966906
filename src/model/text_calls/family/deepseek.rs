//! DeepSeek. From V3.2 on it writes tags. V4.1 has a space after each `｜DSML｜`, and a server that
//! strips special tokens leaves the tags without that prefix.
//!
//! ```text
//! <｜DSML｜tool_calls>
//! <｜DSML｜invoke name="read_file">
//! <｜DSML｜parameter name="path" string="true">a.py</｜DSML｜parameter>
//! </｜DSML｜invoke>
//! </｜DSML｜tool_calls>
//! ```
//!
//! V3.1 writes JSON. V3 and R1 have `function` before the separator, and the name and a fenced
//! block after it.
//!
//! ```text
//! <｜tool▁call▁begin｜>read_file<｜tool▁sep｜>{"path": "a.py"}<｜tool▁call▁end｜>
//! ```

use super::Family;
use crate::domain::ToolDef;
use crate::model::text_calls::cursor::Cursor;
use crate::model::text_calls::found::{Found, Shape};
use crate::model::text_calls::invoke::InvokeTags;
use crate::model::text_calls::{json, tagged};

pub const FAMILY: Family = Family {
    readers: &[read_tags, read_json],
    wrappers: &[
        "<｜DSML｜ calls>",
        "</｜DSML｜ calls>",
        "< calls>",
        "</ calls>",
        "<｜DSML｜tool_calls>",
        "</｜DSML｜tool_calls>",
        "<tool_calls>",
        "</tool_calls>",
        "<｜DSML｜function_calls>",
        "</｜DSML｜function_calls>",
        "<function_calls>",
        "</function_calls>",
        "<｜tool▁calls▁begin｜>",
        "<｜tool▁call▁end｜>",
        "<｜tool▁calls▁end｜>",
        "<｜end▁of▁sentence｜>",
    ],
    ..Family::EMPTY
};

const PREFIXES: [&str; 4] = ["｜DSML｜ ", "｜DSML｜", " ", ""];
const SEPARATOR: &str = "<｜tool▁sep｜>";

fn read_tags(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    let mut ahead = *cursor;
    ahead.expect("<")?;
    let prefix = ahead.skip_any(&PREFIXES)?;
    tagged::read(&InvokeTags { prefix }, cursor, tools)
}

fn read_json(cursor: &mut Cursor, _tools: &[ToolDef]) -> Option<Found> {
    let mut name = cursor.name_between("<｜tool▁call▁begin｜>", SEPARATOR)?;
    if name == "function" {
        name = cursor.name().unwrap_or(name);
    }
    cursor.skip_whitespace();
    let is_fenced = cursor.skip("```json");
    let arguments = json::arguments(cursor);
    if is_fenced {
        cursor.skip_whitespace();
        cursor.skip("```");
    }
    Some(Found::call(Shape::Marked, name, arguments))
}
