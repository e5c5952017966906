//! What a tab of the inspector is made of, and the means of writing one.

use serde_json::Value;

use crate::app::view::program::{ConditionEntry, StateField};

/// A longer string reads better as a paragraph below its name than wrapped beside it.
const MAX_INLINE_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passage<'a> {
    Heading {
        title: String,
        remark: String,
    },
    /// Words of less weight than those around them.
    Aside(String),
    /// It keeps its own line breaks. `depth` counts the levels of an outline above it.
    Text {
        text: String,
        depth: usize,
    },
    /// A command's output, which may hold colours.
    Output(&'a str),
    /// One line of an outline. The value is empty when what follows it is the value.
    Field {
        label: String,
        value: String,
        depth: usize,
    },
    Condition(ConditionEntry<'a>),
    State(StateField<'a>),
    Folded(FoldedPart),
}

/// A part of a request, which takes one row until it is unfolded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoldedPart {
    pub title: String,
    pub preview: String,
    /// An estimate. `None` for what the model does not read.
    pub tokens: Option<u64>,
    pub novelty: Novelty,
    pub is_masked: bool,
    pub passages: Vec<Passage<'static>>,
}

/// How a part of a request stands to the request before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Novelty {
    Same,
    New,
    Changed,
}

#[derive(Default)]
pub(super) struct PageWriter<'a> {
    pub passages: Vec<Passage<'a>>,
}

impl<'a> PageWriter<'a> {
    pub fn heading(&mut self, title: &str, remark: &str) {
        self.passages.push(Passage::Heading {
            title: title.to_owned(),
            remark: remark.to_owned(),
        });
    }

    pub fn aside(&mut self, words: impl Into<String>) {
        self.passages.push(Passage::Aside(words.into()));
    }

    pub fn text(&mut self, text: &str, depth: usize) {
        let text = text.to_owned();
        self.passages.push(Passage::Text { text, depth });
    }

    pub fn output(&mut self, output: &'a str) {
        self.passages.push(Passage::Output(output));
    }

    /// A text under its heading, or nothing at all if the text is blank.
    pub fn section(&mut self, title: &str, remark: &str, body: &str) {
        if !body.trim().is_empty() {
            self.heading(title, remark);
            self.text(body, 0);
        }
    }

    /// JSON as an outline, in which strings have their own line breaks in place of escapes.
    pub fn outline(&mut self, name: Option<&str>, value: &Value, depth: usize) {
        match value {
            Value::Object(fields) if !fields.is_empty() => {
                let mut depth = depth;
                if name.is_some() {
                    self.field(name, String::new(), depth);
                    depth += 1;
                }
                for (name, value) in fields {
                    self.outline(Some(name), value, depth);
                }
            }
            // Each item repeats the list's name, which saves a level of indentation.
            Value::Array(items) if items.iter().any(has_parts) => {
                for item in items {
                    self.outline(name, item, depth);
                }
            }
            Value::String(text) if text.contains('\n') || text.len() > MAX_INLINE_BYTES => {
                self.field(name, String::new(), depth);
                self.text(text, depth + 1);
            }
            Value::String(text) => self.field(name, text.clone(), depth),
            _ => self.field(name, value.to_string(), depth),
        }
    }

    fn field(&mut self, name: Option<&str>, value: String, depth: usize) {
        let label = name.map_or_else(String::new, |name| format!("{name}: "));
        self.passages.push(Passage::Field {
            label,
            value,
            depth,
        });
    }
}

fn has_parts(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn outline(value: Value) -> Vec<Passage<'static>> {
        let mut page = PageWriter::default();
        page.outline(None, &value, 0);
        page.passages
    }

    fn field(label: &str, value: &str, depth: usize) -> Passage<'static> {
        Passage::Field {
            label: label.into(),
            value: value.into(),
            depth,
        }
    }

    #[test]
    fn an_object_s_fields_lie_one_level_below_its_name() {
        assert_eq!(
            outline(json!({"edit": {"path": "f", "lines": [1, 2]}})),
            [
                field("edit: ", "", 0),
                field("path: ", "f", 1),
                field("lines: ", "[1,2]", 1)
            ]
        );
    }

    #[test]
    fn a_string_of_several_lines_keeps_them() {
        let text = Passage::Text {
            text: "a\nb".into(),
            depth: 1,
        };

        assert_eq!(
            outline(json!({"content": "a\nb"})),
            [field("content: ", "", 0), text]
        );
    }

    #[test]
    fn a_blank_section_has_no_heading() {
        let mut page = PageWriter::default();
        page.section("Thinking", "", " \n");

        assert!(page.passages.is_empty());
    }
}
