//! gpt-oss, whose format is called harmony. A reply is a row of messages, each on a channel. The
//! model names a call's recipient after the channel, and the template names it before.
//!
//! ```text
//! <|channel|>analysis<|message|>I should look.<|end|><|start|>assistant
//! <|channel|>commentary to=functions.read_file <|constrain|>json<|message|>{"path": "a.py"}
//! ```
//!
//! With its special tokens stripped, that is
//! `analysisI should look.assistantcommentary to=functions.read_file json{"path": "a.py"}`.

use super::{Family, Marks};
use crate::domain::ToolDef;
use crate::model::text_calls::cursor::Cursor;
use crate::model::text_calls::found::{Found, Shape};
use crate::model::text_calls::json;

pub const FAMILY: Family = Family {
    readers: &[read],
    wrappers: &["<|call|>"],
    thoughts: &[
        marks("<|channel|>analysis<|message|>", "<|end|>"),
        marks(
            "<|start|>assistant<|channel|>analysis<|message|>",
            "<|end|>",
        ),
    ],
    answers: &[
        marks("<|channel|>final<|message|>", "<|return|>"),
        marks(
            "<|start|>assistant<|channel|>final<|message|>",
            "<|return|>",
        ),
        marks("<|channel|>commentary<|message|>", "<|end|>"),
        marks(
            "<|start|>assistant<|channel|>commentary<|message|>",
            "<|end|>",
        ),
    ],
    ..Family::EMPTY
};

const CHANNELS: [&str; 2] = ["commentary", "analysis"];

const fn marks(opening: &'static str, closing: &'static str) -> Marks {
    Marks { opening, closing }
}

fn read(cursor: &mut Cursor, _tools: &[ToolDef]) -> Option<Found> {
    cursor.skip("<|start|>");
    cursor.skip("assistant");
    skip_channel(cursor);
    cursor.skip(" ");
    let recipient = cursor.name_between("to=functions.", "")?;
    // Without the token between them, the channel's name runs on from the tool's.
    let name = recipient.strip_suffix("commentary").unwrap_or(recipient);
    skip_channel(cursor);
    cursor.skip_whitespace();
    cursor.skip("<|constrain|>");
    cursor.skip_whitespace();
    cursor.skip_any(&["json", "code"]);
    if !cursor.skip("<|message|>") && !cursor.sees("{") {
        return None;
    }
    Some(Found::call(Shape::Marked, name, json::arguments(cursor)))
}

fn skip_channel(cursor: &mut Cursor) {
    cursor.skip("<|channel|>");
    cursor.skip_any(&CHANNELS);
}

/// The thought of a reply that has lost its tokens, and what follows it.
pub fn split_stripped_thought(text: &str) -> Option<(&str, &str)> {
    let opened = text.strip_prefix("analysis")?;
    // The reply may begin with a call on this channel.
    if opened.starts_with(" to=") {
        return None;
    }
    for (at, role) in opened.match_indices("assistant") {
        let mut header = Cursor::new(&opened[at + role.len()..]);
        let channel = header.skip_any(&["final", "commentary"]);
        if channel.is_some() || header.sees(" to=functions.") || header.sees("analysis to=") {
            return Some((&opened[..at], header.rest()));
        }
    }
    None
}
