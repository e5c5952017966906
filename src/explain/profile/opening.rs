//! The parts of a request that no other event holds: the system prompt and the tools' definitions.

use serde_json::Value;

use super::SourceKind;
use super::window::{Lifetime, Piece, Window};

/// Where the wire formats put a system prompt, if not in the first message.
const SYSTEM_FIELDS: [&str; 3] = ["system", "instructions", "systemInstruction"];

/// `body` is a whole request, of which these parts replace any earlier ones that differ.
pub fn add_fixed_parts(body: &str, window: &mut Window) {
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    let is_the_system_s = |it: &&Value| it["role"] == "system" || it["role"] == "developer";
    let system = SYSTEM_FIELDS.iter().find_map(|field| body.get(field));
    let system = system.or(body["messages"].get(0).filter(is_the_system_s));

    for (source, part) in [
        ("system prompt", system),
        ("tool definitions", body.get("tools")),
    ] {
        let bytes = part.map_or(0, |it| it.to_string().len());
        if !window.holds(source, bytes) {
            window.keep_only(|piece| piece.source != source);
            window.add(Piece::new(
                source,
                SourceKind::Opening,
                0,
                bytes,
                Lifetime::Fixed,
            ));
        }
    }
}
