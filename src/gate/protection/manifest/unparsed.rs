//! Looks for a setting in a file that does not parse, to tell a repair of it from a change.

use serde_json::Value;

/// Whether the text has this key's name, and after it each of the value's parts in full.
pub fn has_setting(text: &str, key: &[String], value: Option<&Value>) -> bool {
    // The file may have escaped more or fewer characters than it had to.
    let text = text.replace('\\', "");
    let after_name = key.last().and_then(|name| text.split_once(name.as_str()));
    match (after_name, value) {
        (Some((_, rest)), Some(value)) => has_value(rest, value),
        _ => false,
    }
}

fn has_value(text: &str, value: &Value) -> bool {
    let spelt = match value {
        Value::Array(items) => return items.iter().all(|item| has_value(text, item)),
        Value::Object(fields) => return fields.values().all(|field| has_value(text, field)),
        Value::String(string) => string.replace('\\', ""),
        other => other.to_string(),
    };
    spelt.lines().all(|line| has_in_full(text, line))
}

/// `a` is not in full in `"a && b"`, and neither is `b`.
fn has_in_full(text: &str, piece: &str) -> bool {
    text.match_indices(piece).any(|(start, _)| {
        let before = text[..start].trim_end_matches([' ', '\t']);
        let after = text[start + piece.len()..].trim_start_matches(' ');
        before.ends_with(['"', '\'', '=', ':', '[', ',', '\n'])
            && (after.is_empty() || after.starts_with(['"', '\'', ',', ']', '}', '#', '\n']))
    })
}
