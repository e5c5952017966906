//! What a model is offered and what it answers, in no provider's format.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Usage, Usd, text};

/// One finished answer of a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub thinking: String,
    pub calls: Vec<Call>,
    /// The output cap was reached, so the last call may be incomplete.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut_off: bool,
    pub usage: Option<Usage>,
    /// The provider's own figure, which wins over the price table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub billed: Option<Usd>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub native: Option<Native>,
    /// The text as it arrived, when calls or thoughts were taken out of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<String>,
}

impl Reply {
    pub fn saying(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// The model has stopped by choice. An empty, thinking-only or cut-off reply is no such choice.
    pub fn is_final(&self) -> bool {
        self.calls.is_empty() && !self.cut_off && !self.text.trim().is_empty()
    }

    pub fn thought(&self) -> String {
        let parts = [self.thinking.trim(), self.text.trim()];
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

/// Signed or encrypted reasoning, which goes back unchanged and only to the model that wrote it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Native {
    pub model: String,
    pub data: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    #[serde(default)]
    pub id: String,
    pub name: String,
    /// An object, or the model's text when that was not valid JSON.
    #[serde(default)]
    pub arguments: Value,
}

impl Call {
    /// Accepts arguments as an object, as JSON inside a string, or absent.
    pub fn new(id: &str, name: &str, arguments: Value) -> Self {
        let arguments = match arguments {
            Value::Null => Value::Object(Default::default()),
            Value::String(text) if text.trim().is_empty() => Value::Object(Default::default()),
            Value::String(text) => serde_json::from_str(&text)
                .ok()
                .filter(Value::is_object)
                .unwrap_or(text.into()),
            other => other,
        };
        // A journal line nests a little deeper than its arguments, and must stay readable.
        let arguments = if depth(&arguments) > 100 {
            arguments.to_string().into()
        } else {
            arguments
        };
        Self {
            id: id.to_owned(),
            name: name.to_owned(),
            arguments,
        }
    }

    /// The argument that says most about the call, on one line.
    pub fn subject(&self) -> String {
        let known = [
            "command",
            "cmd",
            "pattern",
            "path",
            "file_path",
            "filePath",
            "question",
            "keystrokes",
        ];
        match (
            known
                .iter()
                .find_map(|key| self.arguments.get(key)?.as_str()),
            &self.arguments,
        ) {
            (Some(subject), _) => text::headline(subject, 100),
            (None, Value::String(raw)) => text::headline(raw, 100),
            (None, Value::Object(fields)) => {
                let fields: Vec<_> = fields
                    .iter()
                    .take(4)
                    .map(|(name, value)| format!("{name}={value}"))
                    .collect();
                text::headline(&fields.join(" "), 100)
            }
            (None, other) => text::headline(&other.to_string(), 100),
        }
    }

    pub fn title(&self) -> String {
        format!("{} {}", text::headline(&self.name, 40), self.subject())
            .trim_end()
            .to_owned()
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// A tool as the model sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolDef {
    pub name: String,
    pub description: String,
    pub parameters: Value,
}
