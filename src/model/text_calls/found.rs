//! What a reader of one form of call gives back.

use serde_json::Value;

use super::cursor::Cursor;
use crate::domain::{Call, ToolDef};

/// Reads the call that begins at the cursor, and moves the cursor past it. `None` means that no
/// call of this form begins there, and then the cursor is of no further use.
pub type Reader = fn(&mut Cursor, &[ToolDef]) -> Option<Found>;

pub struct Found {
    pub calls: Vec<Call>,
    pub shape: Shape,
    /// What the model said inside the markup, which takes its place in the text.
    pub words: String,
    /// The tool of a last call that began and could not be read. Nobody knows where that one ends.
    pub unreadable: Option<String>,
}

/// How sure it is that the text is meant as a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// It has tokens that serve no other purpose. It may name any tool, so that the model hears
    /// of a wrong name.
    Marked,
    /// JSON that names a tool on offer, which is how a model calls that knows no markup.
    Json,
    /// It names a tool on offer, but could as well be code. It counts only outside a sentence.
    Bare,
}

impl Found {
    pub fn nothing_yet(shape: Shape) -> Self {
        Self {
            calls: Vec::new(),
            shape,
            words: String::new(),
            unreadable: None,
        }
    }

    /// One call, which is unreadable if it has no arguments to show.
    pub fn call(shape: Shape, name: &str, arguments: Option<Value>) -> Self {
        let mut found = Self::nothing_yet(shape);
        found.add(name, arguments);
        found
    }

    pub fn add(&mut self, name: &str, arguments: Option<Value>) {
        match arguments {
            Some(arguments) => self.calls.push(Call::new("", name, arguments)),
            None => self.unreadable = Some(name.to_owned()),
        }
    }
}

impl Shape {
    /// The shape of a form whose tokens a server may have stripped. `None` if it is no call.
    pub fn of(has_tokens: bool, name: &str, tools: &[ToolDef]) -> Option<Self> {
        if has_tokens {
            Some(Self::Marked)
        } else if offered(name, tools).is_some() {
            Some(Self::Bare)
        } else {
            None
        }
    }
}

pub fn offered<'tools>(name: &str, tools: &'tools [ToolDef]) -> Option<&'tools ToolDef> {
    tools.iter().find(|tool| tool.name == name)
}

/// The schema of one of a tool's parameters, if both exist.
pub fn parameter<'tool>(tool: Option<&'tool ToolDef>, key: &str) -> Option<&'tool Value> {
    tool?.parameters["properties"].get(key)
}
