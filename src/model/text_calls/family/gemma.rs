//! Gemma. Gemma 4 and FunctionGemma quote a string with a token, and escape nothing in it:
//!
//! ```text
//! <|tool_call>call:read_file{limit:5,path:<|"|>a.py<|"|>}<tool_call|>
//! <start_function_call>call:read_file{path:<escape>a.py<escape>}<end_function_call>
//! ```
//!
//! With its special tokens stripped, that is `call:read_file{limit:5,path:a.py}`. Gemma 3 has no
//! markup of its own, and writes Python in a block of the language `tool_code`.

use serde_json::{Map, Value};

use super::{Family, Marks};
use crate::domain::ToolDef;
use crate::model::text_calls::cursor::Cursor;
use crate::model::text_calls::found::{Found, Shape, offered, parameter};
use crate::model::text_calls::literal::Literals;
use crate::model::text_calls::python;
use crate::model::text_calls::tagged::{Written, typed};

pub const FAMILY: Family = Family {
    readers: &[read, read_tool_code],
    wrappers: &[
        "<tool_call|>",
        "<|tool_response>",
        "<turn|>",
        "<end_function_call>",
        "<start_function_response>",
        "<end_of_turn>",
    ],
    thoughts: &[Marks {
        opening: "<|channel>thought",
        closing: "<channel|>",
    }],
    ..Family::EMPTY
};

const OPENINGS: [&str; 2] = ["<|tool_call>", "<start_function_call>"];
const QUOTES: [&str; 2] = ["<|\"|>", "<escape>"];

fn read(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    let has_token = cursor.skip_any(&OPENINGS).is_some();
    let name = cursor.name_between("call:", "{")?;
    let shape = Shape::of(has_token, name, tools)?;
    let start = *cursor;
    let quoted = Literals::with_strings(string).fields(cursor, ":", "}");
    let has_quotes = QUOTES
        .iter()
        .any(|quote| cursor.since(start).contains(quote));
    if has_token || has_quotes {
        return Some(Found::call(shape, name, quoted));
    }
    // Here even a value that looks like a number or a string in quotes may be a file's text.
    *cursor = start;
    let arguments = stripped_arguments(cursor, offered(name, tools));
    Some(Found::call(shape, name, arguments))
}

/// The model sometimes falls back on ordinary quotes.
fn string(cursor: &mut Cursor) -> Option<String> {
    match cursor.skip_any(&QUOTES) {
        Some(quote) => cursor.take_until(quote).map(str::to_owned),
        None => python::string(cursor),
    }
}

/// Without their quotes, values are told apart only by the names of the tool's parameters. So
/// their braces have to pair up, and nothing but another call may follow.
fn stripped_arguments(cursor: &mut Cursor, tool: Option<&ToolDef>) -> Option<Value> {
    let mut arguments = Map::new();
    while !cursor.skip("}") {
        cursor.skip(",");
        let key = cursor.name_between("", ":")?;
        let text = stripped_value(cursor, tool)?;
        let value = typed(text, Written::Unsaid, parameter(tool, key));
        if arguments.insert(key.to_owned(), value).is_some() {
            return None;
        }
    }
    cursor.skip_whitespace();
    let has_ended = cursor.is_at_end() || cursor.sees("call:");
    has_ended.then(|| arguments.into())
}

fn stripped_value<'text>(cursor: &mut Cursor<'text>, tool: Option<&ToolDef>) -> Option<&'text str> {
    let start = *cursor;
    let mut open_braces = 0_usize;
    loop {
        let next_key = { *cursor }.name_between(",", ":");
        let is_next_argument = next_key.is_some_and(|key| parameter(tool, key).is_some());
        if open_braces == 0 && (is_next_argument || cursor.sees("}")) {
            return Some(cursor.since(start));
        }
        match cursor.take_char()? {
            '{' => open_braces += 1,
            '}' => open_braces -= 1,
            _ => {}
        }
    }
}

fn read_tool_code(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    cursor.expect("```tool_code")?;
    let mut found = Found::nothing_yet(Shape::Marked);
    loop {
        cursor.skip_whitespace();
        if cursor.skip("```") || cursor.is_at_end() {
            return (!found.calls.is_empty()).then_some(found);
        }
        let is_printed = cursor.skip("print(");
        // The model also puts ordinary programs in such a block.
        let tool = offered(cursor.name_between("", "(")?, tools)?;
        found.add(&tool.name, python::arguments(cursor));
        if found.unreadable.is_some() {
            return Some(found);
        }
        if is_printed {
            cursor.expect(")")?;
        }
    }
}
