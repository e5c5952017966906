//! Takes a request apart, in whichever provider's format, and compares it with the one before.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::page::{Novelty, PageWriter, Passage};
use crate::domain::text;
use crate::model::overheard::CONVERSATION_FIELDS;
use crate::state::MASKED;

/// The fields in which the providers' formats keep each thing beside the conversation.
/// Any other is a setting.
const SYSTEM_FIELDS: [&str; 3] = ["system", "instructions", "systemInstruction"];
const TOOLS_FIELD: &str = "tools";
const FORMAT_FIELD: &str = "format";

/// These say how a part is sent and not what it says. A cache's mark moves with every request.
const PACKAGING: [&str; 2] = ["type", "cache_control"];

/// These would crowd the words out of a preview.
const NOT_PREVIEWED: [&str; 10] = [
    "role",
    "id",
    "call_id",
    "tool_call_id",
    "tool_use_id",
    "tool_name",
    "signature",
    "thoughtSignature",
    "encrypted_content",
    "status",
];

/// More than a row of any terminal holds.
const MAX_PREVIEW_BYTES: usize = 300;

pub struct RequestPart {
    pub title: String,
    kind: PartKind,
    value: Value,
}

#[derive(Clone, Copy, PartialEq)]
enum PartKind {
    /// The system prompt, or the format of the reply.
    Instructions,
    Message,
    Tool,
    Settings,
}

/// The system prompt, the messages, the tools and the settings, in that order.
pub fn of(fields: &Map<String, Value>) -> Vec<RequestPart> {
    let mut rest = fields.clone();
    let mut parts = Vec::new();
    let mut add = |title: String, kind, value| parts.push(RequestPart { title, kind, value });

    for name in SYSTEM_FIELDS {
        if let Some(system) = rest.shift_remove(name) {
            add("system".to_owned(), PartKind::Instructions, system);
        }
    }
    let conversations = CONVERSATION_FIELDS.map(|name| rest.shift_remove(name));
    for (message, number) in conversations.into_iter().flat_map(items).zip(1..) {
        let role = message["role"].as_str().or(message["type"].as_str());
        let title = match role {
            // The bare word is for the tools that are offered.
            Some("tool") => format!("{number} tool result"),
            _ => format!("{number} {}", role.unwrap_or("item")),
        };
        add(title, PartKind::Message, message);
    }
    for tool in items(rest.shift_remove(TOOLS_FIELD))
        .into_iter()
        .flat_map(declarations)
    {
        let name = tool["name"].as_str().or(tool["function"]["name"].as_str());
        add(format!("tool {}", name.unwrap_or("")), PartKind::Tool, tool);
    }
    if let Some(format) = rest.shift_remove(FORMAT_FIELD) {
        add(FORMAT_FIELD.to_owned(), PartKind::Instructions, format);
    }
    if !rest.is_empty() {
        add("settings".to_owned(), PartKind::Settings, rest.into());
    }
    parts
}

fn items(list: Option<Value>) -> Vec<Value> {
    match list {
        Some(Value::Array(items)) => items,
        other => Vec::from_iter(other),
    }
}

/// Gemini has one tool, which declares all of the functions.
fn declarations(mut tool: Value) -> Vec<Value> {
    match tool.get_mut("functionDeclarations") {
        Some(functions) => items(Some(functions.take())),
        None => vec![tool],
    }
}

/// Parts are compared by what they say and not by their places, since old ones can be dropped.
pub fn novelties(parts: &[RequestPart], previous: &[RequestPart]) -> Vec<Novelty> {
    let titles: HashSet<&str> = previous.iter().map(|part| &*part.title).collect();
    let mut unmatched: HashMap<Vec<String>, usize> = HashMap::new();
    for part in previous {
        *unmatched.entry(leaves(&part.value, &[])).or_default() += 1;
    }
    let novelty = |part: &RequestPart| {
        if let Some(count @ 1..) = unmatched.get_mut(&leaves(&part.value, &[])) {
            *count -= 1;
            return Novelty::Same;
        }
        let was_there = match part.kind {
            PartKind::Message => part.is_masked(),
            _ => titles.contains(&*part.title),
        };
        if was_there {
            Novelty::Changed
        } else {
            Novelty::New
        }
    };
    let mut novelties: Vec<Novelty> = parts.iter().map(novelty).collect();

    // New messages come last, so one that holds an old place among the old ones was rewritten.
    let is_old = |(part, novelty): (&RequestPart, &Novelty)| {
        part.kind == PartKind::Message && *novelty == Novelty::Same
    };
    let last_old = parts.iter().zip(&novelties).rposition(is_old).unwrap_or(0);
    for (part, novelty) in parts.iter().zip(&mut novelties).take(last_old) {
        if *novelty == Novelty::New && titles.contains(&*part.title) {
            *novelty = Novelty::Changed;
        }
    }
    novelties
}

impl RequestPart {
    /// Whether the model reads it, so that it costs tokens.
    pub fn is_read(&self) -> bool {
        self.kind != PartKind::Settings
    }

    pub fn bytes(&self) -> usize {
        self.value.to_string().len()
    }

    pub fn is_masked(&self) -> bool {
        self.value.to_string().contains(MASKED)
    }

    /// Its first words, on one line.
    pub fn preview(&self) -> String {
        let pieces = match (self.kind, &self.value) {
            (PartKind::Tool, tool) => {
                leaves(&tool.get("function").unwrap_or(tool)["description"], &[])
            }
            (PartKind::Settings, Value::Object(settings)) => {
                let setting = |(name, value)| format!("{name}={value}");
                settings.iter().map(setting).collect()
            }
            (_, value) => leaves(value, &NOT_PREVIEWED),
        };
        let all = pieces.join(" ");
        let words = text::head(&all, MAX_PREVIEW_BYTES).split_whitespace();
        Vec::from_iter(words).join(" ")
    }

    pub fn passages(&self) -> Vec<Passage<'static>> {
        let mut page = PageWriter::default();
        match (self.kind, &self.value) {
            (_, Value::String(words)) => page.text(words, 0),
            (PartKind::Message, Value::Object(fields)) => write_message(fields, &mut page),
            (_, value) => page.outline(None, value, 0),
        }
        page.passages
    }
}

fn write_message(fields: &Map<String, Value>, page: &mut PageWriter) {
    for (name, value) in fields {
        match (name.as_str(), value) {
            // The role is in the title.
            ("role", _) | (_, Value::Null) => {}
            ("content", Value::String(content)) => page.text(content, 0),
            _ => page.outline(Some(name), value, 0),
        }
    }
}

/// The plain values inside `value`, in order, without its packaging and the fields `left_out`.
fn leaves(value: &Value, left_out: &[&str]) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(words) => vec![words.clone()],
        Value::Array(items) => items.iter().flat_map(|it| leaves(it, left_out)).collect(),
        Value::Object(fields) => {
            let mut found = Vec::new();
            for (name, value) in fields {
                if !PACKAGING.contains(&name.as_str()) && !left_out.contains(&name.as_str()) {
                    found.extend(leaves(value, left_out));
                }
            }
            found
        }
        other => vec![other.to_string()],
    }
}
