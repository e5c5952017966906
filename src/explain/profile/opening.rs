//! The parts of a request that no other event holds: the system prompt and the tools' definitions.

use std::collections::BTreeMap;

use serde_json::Value;

use super::SourceKind;
use super::window::{Lifetime, Piece, Window};
use crate::domain::{McpTool, json};

const SYSTEM_PROMPT: &str = "system prompt";
const TOOL_DEFINITIONS: &str = "tool definitions";

/// Where the wire formats put a system prompt, if not in the first message.
const SYSTEM_FIELDS: [&str; 3] = ["system", "instructions", "systemInstruction"];

/// `body` is a whole request, of which these parts replace any earlier ones that differ.
pub fn add_fixed_parts(body: &str, window: &mut Window) {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    let is_the_system_s = |it: &&Value| it["role"] == "system" || it["role"] == "developer";
    let system = SYSTEM_FIELDS.iter().find_map(|field| body.get(field));
    let system = system.or(body["messages"].get(0).filter(is_the_system_s));

    let mut parts = tool_definitions(&body["tools"]);
    parts.insert(SYSTEM_PROMPT.to_owned(), system.map_or(0, size));

    let has_gone = |piece: &Piece| {
        piece.source.starts_with(TOOL_DEFINITIONS) && !parts.contains_key(&piece.source)
    };
    window.keep_only(|piece| !has_gone(piece));
    for (source, bytes) in parts {
        if !window.holds(&source, bytes) {
            window.keep_only(|piece| piece.source != source);
            let kind = SourceKind::Opening;
            window.add(Piece::new(&source, kind, 0, bytes, Lifetime::Fixed));
        }
    }
}

/// Their bytes: those of each MCP server, and all the rest.
fn tool_definitions(tools: &Value) -> BTreeMap<String, usize> {
    let mut parts = BTreeMap::new();
    let mut rest = if tools.is_null() { 0 } else { size(tools) };
    // Gemini has them one level down, and the chat formats have a tool's name there.
    let declared = tools[0].get("functionDeclarations").unwrap_or(tools);
    for tool in json::list(declared) {
        let name = tool.get("function").unwrap_or(tool)["name"].as_str();
        if let Some(server) = name.and_then(McpTool::server_in) {
            let source = format!("{TOOL_DEFINITIONS} of the MCP server {server}");
            *parts.entry(source).or_default() += size(tool);
            rest -= size(tool);
        }
    }
    parts.insert(TOOL_DEFINITIONS.to_owned(), rest);
    parts
}

fn size(part: &Value) -> usize {
    part.to_string().len()
}
