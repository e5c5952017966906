//! Kimi. K3 builds its tags from three tokens, and has no line breaks between them:
//!
//! ```text
//! <|open|>call tool="read_file" index="1"<|sep|>
//! <|open|>argument key="path" type="string"<|sep|>a.py<|close|>argument<|sep|>
//! <|close|>call<|sep|>
//! ```
//!
//! K2 and its successors before K3 name the tool in the call's id, and write JSON:
//!
//! ```text
//! <|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>{"path": "a.py"}
//! ```

use super::{Family, Marks};
use crate::domain::ToolDef;
use crate::model::text_calls::cursor::Cursor;
use crate::model::text_calls::found::{Found, Shape};
use crate::model::text_calls::json;
use crate::model::text_calls::tagged::{self, Tags, Written};

pub const FAMILY: Family = Family {
    readers: &[read_tags, read_json],
    wrappers: &[
        "<|open|>tools<|sep|>",
        "<|close|>tools<|sep|>",
        "<|close|>response<|sep|>",
        "<|close|>message<|sep|>",
        "<|end_of_msg|>",
        "<|tool_calls_section_begin|>",
        "<|tool_call_end|>",
        "<|tool_calls_section_end|>",
    ],
    thoughts: &[THINK],
    prompted_thoughts: &[THINK],
    answers: &[Marks {
        opening: "<|open|>response<|sep|>",
        closing: "<|close|>response<|sep|>",
    }],
};

const THINK: Marks = Marks {
    opening: "<|open|>think<|sep|>",
    closing: "<|close|>think<|sep|>",
};

fn read_tags(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    let name = KimiTags.open_call(cursor)?;
    // All the arguments can also come as one object.
    if !cursor.skip("<|open|>json type=\"object\"<|sep|>") {
        return tagged::read_after_name(&KimiTags, name, cursor, tools);
    }
    let arguments = json::arguments(cursor);
    cursor.skip("<|close|>json<|sep|>");
    cursor.skip(CALL_END);
    Some(Found::call(Shape::Marked, name, arguments))
}

fn read_json(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    let has_opening = cursor.skip("<|tool_call_begin|>");
    cursor.skip_whitespace();
    cursor.skip("functions.");
    let name = cursor.name()?;
    let has_number = cursor.name_between(":", "").is_some();
    cursor.skip_whitespace();
    let has_separator = cursor.skip("<|tool_call_argument_begin|>");
    let has_tokens = has_opening || has_separator;
    let has_arguments = has_separator || (has_number && cursor.sees("{"));
    if !has_arguments {
        return None;
    }
    let shape = Shape::of(has_tokens, name, tools)?;
    Some(Found::call(shape, name, json::arguments(cursor)))
}

const CALL_END: &str = "<|close|>call<|sep|>";

struct KimiTags;

impl Tags for KimiTags {
    fn open_call<'text>(&self, cursor: &mut Cursor<'text>) -> Option<&'text str> {
        let name = cursor.name_between("<|open|>call tool=\"", "\"")?;
        let _index = cursor.name_between(" index=\"", "\"");
        cursor.expect("<|sep|>")?;
        Some(name)
    }

    fn open_value<'text>(&self, cursor: &mut Cursor<'text>) -> Option<(&'text str, Written)> {
        let key = cursor.name_between("<|open|>argument key=\"", "\"")?;
        let written = match cursor.name_between(" type=\"", "\"") {
            Some("string") => Written::AsText,
            Some(_) => Written::AsJson,
            None => Written::Unsaid,
        };
        cursor.expect("<|sep|>")?;
        Some((key, written))
    }

    fn close_value(&self, cursor: &mut Cursor) -> Option<()> {
        cursor.expect("<|close|>argument<|sep|>")
    }

    fn close_call(&self, cursor: &mut Cursor) -> Option<()> {
        cursor.expect(CALL_END)
    }
}
