//! Lenient access to JSON that other programs wrote.
//!
//! What is missing, or is of another type, reads as empty. None of these can fail.

use serde_json::Value;

use super::Usd;

/// Far more than any real count, and small enough that adding a few cannot overflow.
const MAX_NUMBER: u64 = 1 << 40;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A count, such as of tokens.
pub fn number(value: &Value) -> u64 {
    // Some programs write their counts as floats. A negative one is cast to zero.
    (value.as_f64().unwrap_or(0.0) as u64).min(MAX_NUMBER)
}

/// `None` also for an amount that is negative or absurd.
pub fn dollars(value: &Value) -> Option<Usd> {
    Usd::try_from(value.as_f64()?).ok()
}

/// The words of a string, or of a list of content blocks with a line for each.
pub fn content(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Array(blocks) => {
            let lines: Vec<_> = blocks.iter().map(block_words).collect();
            lines.join("\n")
        }
        block => block_words(block),
    }
}

/// A block without words, such as a picture, reads as its type: `[image]`.
fn block_words(block: &Value) -> String {
    if let Some(words) = block.as_str().or(block["text"].as_str()) {
        return words.to_owned();
    }
    match block["type"].as_str() {
        Some(kind) => format!("[{kind}]"),
        None => block.to_string(),
    }
}

/// Sets the value below these names, and makes the objects that lead there.
pub fn set<'a>(mut holder: &mut Value, names: impl IntoIterator<Item = &'a str>, value: Value) {
    for name in names {
        if !holder.is_object() {
            *holder = Value::Object(Default::default());
        }
        holder = &mut holder[name];
    }
    *holder = value;
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_block_of_content_gets_a_line() {
        let blocks = json!(["a", {"type": "text", "text": "b"}, {"type": "image"}, {"c": 1}]);

        assert_eq!(content(&blocks), "a\nb\n[image]\n{\"c\":1}");
    }
}
