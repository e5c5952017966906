//! Puts keys back in a `package.json`, and writes it as npm would: in its order, with its indent.

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value};

use super::Key;

/// `current`, with each key as it is in `original`.
pub fn restore(keys: &[Key], original: &Value, current: &str) -> Option<String> {
    let mut tree: Value = serde_json::from_str(current).ok()?;
    for key in keys {
        restore_key(key, Some(original), tree.as_object_mut()?)?;
    }

    let second_line = current.lines().nth(1).unwrap_or_default();
    let indent = &second_line[..second_line.len() - second_line.trim_start().len()];
    let formatter = PrettyFormatter::with_indent(indent.as_bytes());
    let mut written = Vec::new();
    tree.serialize(&mut Serializer::with_formatter(&mut written, formatter))
        .ok()?;
    let ending = &current[current.trim_end().len()..];
    Some(String::from_utf8(written).ok()? + ending)
}

fn restore_key(
    key: &[String],
    original: Option<&Value>,
    table: &mut Map<String, Value>,
) -> Option<()> {
    let (name, rest) = key.split_first()?;
    let original = original.and_then(|table| table.get(name));
    if !rest.is_empty() {
        let inner = table.entry(name).or_insert(Value::Object(Map::new()));
        let inner = inner.as_object_mut()?;
        restore_key(rest, original, inner)?;
        // A table that was made for an added key goes with it.
        if original.is_some() || !inner.is_empty() {
            return Some(());
        }
    }
    match original {
        Some(value) => table.insert(name.clone(), value.clone()),
        None => table.shift_remove(name),
    };
    Some(())
}
