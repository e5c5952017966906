//! GLM. From 4.7 on a call is one line, where 4.5 and 4.6 break it between the tags:
//!
//! ```text
//! <tool_call>read_file<arg_key>path</arg_key><arg_value>a.py</arg_value></tool_call>
//! ```

use super::Family;
use crate::domain::ToolDef;
use crate::model::text_calls::cursor::Cursor;
use crate::model::text_calls::found::{Found, offered};
use crate::model::text_calls::tagged::{self, Tags, Written};

pub const FAMILY: Family = Family {
    readers: &[read, read_without_opening],
    wrappers: &["<|observation|>"],
    ..Family::EMPTY
};

fn read(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    tagged::read(&GlmTags, cursor, tools)
}

/// A server that looks for JSON after `<tool_call>` may swallow that tag before it gives up.
fn read_without_opening(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    let tool = offered(cursor.name()?, tools)?;
    cursor.skip_whitespace();
    if !cursor.sees("<arg_key>") {
        return None;
    }
    tagged::read_after_name(&GlmTags, &tool.name, cursor, tools)
}

struct GlmTags;

impl Tags for GlmTags {
    fn open_call<'text>(&self, cursor: &mut Cursor<'text>) -> Option<&'text str> {
        cursor.expect("<tool_call>")?;
        cursor.skip_whitespace();
        cursor.name()
    }

    fn open_value<'text>(&self, cursor: &mut Cursor<'text>) -> Option<(&'text str, Written)> {
        let key = cursor.name_between("<arg_key>", "</arg_key>")?;
        cursor.skip_whitespace();
        cursor.expect("<arg_value>")?;
        Some((key, Written::Unsaid))
    }

    fn close_value(&self, cursor: &mut Cursor) -> Option<()> {
        cursor.expect("</arg_value>")
    }

    fn close_call(&self, cursor: &mut Cursor) -> Option<()> {
        cursor.expect("</tool_call>")
    }
}
