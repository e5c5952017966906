//! Qwen. Up to Qwen3 a call is JSON, in the form that Hermes began:
//!
//! ```text
//! <tool_call>
//! {"name": "read_file", "arguments": {"path": "a.py"}}
//! </tool_call>
//! ```
//!
//! Qwen3-Coder, and every model from Qwen3.5 on, writes tags. It often forgets the outer pair.
//!
//! ```text
//! <tool_call>
//! <function=read_file>
//! <parameter=path>
//! a.py
//! </parameter>
//! </function>
//! </tool_call>
//! ```

use super::Family;
use crate::domain::ToolDef;
use crate::model::text_calls::cursor::Cursor;
use crate::model::text_calls::found::Found;
use crate::model::text_calls::json;
use crate::model::text_calls::tagged::{self, Tags, Written};

pub const FAMILY: Family = Family {
    readers: &[read_json, read_tags],
    wrappers: &["</tool_call>", "<|im_end|>"],
    ..Family::EMPTY
};

fn read_json(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    cursor.expect("<tool_call>")?;
    json::read_marked(cursor, tools)
}

fn read_tags(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    cursor.skip("<tool_call>");
    cursor.skip_whitespace();
    tagged::read(&QwenTags, cursor, tools)
}

struct QwenTags;

impl Tags for QwenTags {
    fn open_call<'text>(&self, cursor: &mut Cursor<'text>) -> Option<&'text str> {
        cursor.name_between("<function=", ">")
    }

    fn open_value<'text>(&self, cursor: &mut Cursor<'text>) -> Option<(&'text str, Written)> {
        Some((cursor.name_between("<parameter=", ">")?, Written::Unsaid))
    }

    fn close_value(&self, cursor: &mut Cursor) -> Option<()> {
        cursor.expect("</parameter>")
    }

    fn close_call(&self, cursor: &mut Cursor) -> Option<()> {
        cursor.expect("</function>")
    }

    /// One line break on each side is the template's. Any other whitespace is the value's.
    fn unpadded<'text>(&self, between_tags: &'text str) -> &'text str {
        let value = between_tags.strip_prefix('\n').unwrap_or(between_tags);
        value.strip_suffix('\n').unwrap_or(value)
    }
}
