//! Lenient readers for JSON that other programs wrote. What is missing or of another type reads as empty.

use serde_json::Value;

use super::Usd;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Bounded, so that a few of them can be added without overflow.
pub fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0).min(1 << 40)
}

pub fn dollars(value: &Value) -> Option<Usd> {
    value.as_f64()?.try_into().ok()
}

/// The words of a string, or of a list of content blocks.
pub fn content(value: &Value) -> String {
    let block = |block: &Value| match (
        block.as_str().or(block["text"].as_str()),
        block["type"].as_str(),
    ) {
        (Some(words), _) => words.to_owned(),
        (None, Some(kind)) => format!("[{kind}]"),
        (None, None) => block.to_string(),
    };
    match value {
        Value::Null => String::new(),
        Value::Array(blocks) => blocks.iter().map(block).collect::<Vec<_>>().join("\n"),
        other => block(other),
    }
}
