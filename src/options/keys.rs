//! The keys that a struct reads from a file, learnt from the struct itself.

use serde::Serialize;
use serde_json::Value;

/// The names of the fields that serde does not skip.
pub fn keys_of<Table: Default + Serialize>() -> Vec<String> {
    // JSON has a null for every value that is unsaid, so a default has all the keys.
    match serde_json::to_value(Table::default()) {
        Ok(Value::Object(fields)) => fields.keys().cloned().collect(),
        _ => Vec::new(),
    }
}
