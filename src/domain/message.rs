//! What a model is offered and what it answers, in no provider's format.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Usage, Usd, text};

/// serde_json reads 128 levels. A journal's line nests deeper than its arguments do, and must
/// stay readable.
const MAX_ARGUMENT_DEPTH: usize = 100;

/// The arguments that say most about a call, best first, as we and other agents name them.
const SUBJECT_ARGUMENTS: [&str; 10] = [
    "command",
    "cmd",
    "pattern",
    "path",
    "file_path",
    "filePath",
    "question",
    "keystrokes",
    "code",
    "input",
];

// These keep a call's title to one row of the timeline.
const MAX_NAME_CHARACTERS: usize = 40;
const MAX_SUBJECT_CHARACTERS: usize = 100;
const MAX_SUBJECT_ARGUMENTS: usize = 4;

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
    /// `None` when the provider did not say.
    pub usage: Option<Usage>,
    /// The provider's own figure, which wins over the price table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub billed: Option<Usd>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub native: Option<Native>,
    /// The text as it arrived, when calls or thoughts were taken out of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<String>,
    /// Why code in its blocks has become no call, in the words that the model is told.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unplaced: Vec<String>,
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
        self.attempts_nothing() && !self.text.trim().is_empty()
    }

    /// It has no call, and nothing that was meant to be one.
    pub fn attempts_nothing(&self) -> bool {
        self.calls.is_empty() && self.unplaced.is_empty() && !self.cut_off
    }

    /// Its thinking and then its text, as paragraphs.
    pub fn thought(&self) -> String {
        let mut paragraphs = vec![self.thinking.trim(), self.text.trim()];
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        paragraphs.join("\n\n")
    }
}

/// Signed or encrypted reasoning, which goes back unchanged and only to the model that wrote it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Native {
    pub model: String,
    pub data: Value,
}

/// A model's request to use a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// Empty where the provider gives none.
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
        let mut arguments = match arguments {
            Value::Null => Value::Object(Map::new()),
            Value::String(text) => parse_arguments(text),
            other => other,
        };
        if depth(&arguments) > MAX_ARGUMENT_DEPTH {
            arguments = Value::String(arguments.to_string());
        }
        Self {
            id: id.to_owned(),
            name: name.to_owned(),
            arguments,
        }
    }

    /// The tool's name and the call's subject: `read_file src/main.py`.
    pub fn title(&self) -> String {
        let name = text::headline(&self.name, MAX_NAME_CHARACTERS);
        let subject = self.subject();
        // Some agents name a call after the first word of its command.
        if subject.split(' ').next() == Some(&name) {
            return subject;
        }
        format!("{name} {subject}").trim_end().to_owned()
    }

    /// The argument that says most about the call, on one line.
    pub fn subject(&self) -> String {
        let one_line = |words: &str| text::headline(words, MAX_SUBJECT_CHARACTERS);
        for name in SUBJECT_ARGUMENTS {
            let Some(subject) = self.arguments[name].as_str() else {
                continue;
            };
            // The first line of a script or a command must not pass for the whole of it.
            if matches!(name, "code" | "command")
                && let Some((first_line, _)) = subject.trim().split_once('\n')
            {
                return one_line(&format!("{} …", first_line.trim_end()));
            }
            return one_line(subject);
        }
        match &self.arguments {
            Value::String(unparsed) => one_line(unparsed),
            Value::Object(fields) => {
                let first = fields.iter().take(MAX_SUBJECT_ARGUMENTS);
                let pairs: Vec<_> = first
                    .map(|(name, value)| format!("{name}={value}"))
                    .collect();
                one_line(&pairs.join(" "))
            }
            other => one_line(&other.to_string()),
        }
    }
}

/// Text that is no JSON object is kept, so that the model can be told what is wrong with it.
fn parse_arguments(text: String) -> Value {
    if text.trim().is_empty() {
        return Value::Object(Map::new());
    }
    match serde_json::from_str(&text) {
        Ok(object @ Value::Object(_)) => object,
        _ => Value::String(text),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// The longest name that every provider takes for a tool.
pub const MAX_TOOL_NAME_BYTES: usize = 64;

/// A tool as the model sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolDef {
    pub name: String,
    pub description: String,
    /// A JSON Schema of its arguments.
    pub parameters: Value,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn call(arguments: Value) -> Call {
        Call::new("", "tool", arguments)
    }

    #[test]
    fn arguments_in_a_string_are_parsed_only_if_they_are_an_object() {
        assert_eq!(call(json!("{\"a\": 1}")).arguments, json!({"a": 1}));
        assert_eq!(call(json!(" ")).arguments, json!({}));
        assert_eq!(call(json!("[1]")).arguments, json!("[1]"));
    }

    #[test]
    fn arguments_that_nest_too_deep_for_a_journal_are_kept_as_text() {
        let nested = |levels| (0..levels).fold(json!(0), |inner, _| json!({"a": inner}));

        assert!(call(nested(MAX_ARGUMENT_DEPTH)).arguments.is_object());
        assert!(call(nested(MAX_ARGUMENT_DEPTH + 1)).arguments.is_string());
    }

    #[test]
    fn a_title_shows_the_telling_argument_or_else_the_first_few() {
        assert_eq!(call(json!({"path": ".", "pattern": "x"})).title(), "tool x");
        assert_eq!(call(json!({"a": 1, "b": 2})).title(), "tool a=1 b=2");
        assert_eq!(call(json!({})).title(), "tool");
        assert_eq!(
            call(json!({"code": "\na();\r\nb();"})).title(),
            "tool a(); …"
        );
        assert_eq!(call(json!({"code": "\na();\n"})).title(), "tool a();");
    }
}
