//! A call's arguments, and how those that the model gave become those that a tool's code reads.

use serde_json::{Map, Value};

use super::schema;
use crate::domain::{ToolDef, Type};

/// Arguments that have been checked, under the names that the tool's code uses.
pub struct Arguments {
    fields: Map<String, Value>,
}

impl Arguments {
    /// An argument as text. One that was left out is empty.
    pub fn text(&self, name: &str) -> String {
        self.fields.get(name).map(as_text).unwrap_or_default()
    }

    /// An argument as a count. One that was left out, or is negative, is `None`.
    pub fn count(&self, name: &str) -> Option<usize> {
        let count = self.fields.get(name)?.as_u64()?;
        Some(count as usize)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str)
    }

    pub fn fields(&self) -> &Map<String, Value> {
        &self.fields
    }

    pub fn to_json(&self) -> Value {
        Value::Object(self.fields.clone())
    }
}

/// A string as it is, and any other value as JSON.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// How a tool takes its arguments.
#[derive(Clone)]
pub enum ArgumentBinding {
    /// Under the names in its definition.
    ByName,
    /// By their place in its definition, because a program may rename a built-in's parameters.
    /// The code reads them by its `own_names`, and the model may use either.
    ByPosition {
        own_names: Vec<&'static str>,
        required_count: usize,
    },
    /// Just these, each of exactly this type, down to the items of an array.
    Typed(Vec<(String, Type)>),
    /// Any object. The tool has more to say about a wrong one than a schema has.
    Unchecked,
}

impl ArgumentBinding {
    /// Checks what the model gave against the definition that it saw.
    pub fn check(&self, definition: &ToolDef, given: &Value) -> Result<Map<String, Value>, String> {
        match self {
            Self::ByName | Self::Typed(_) => schema::check(definition, given, &[]),
            Self::ByPosition { own_names, .. } => schema::check(definition, given, own_names),
            Self::Unchecked => schema::object(definition, given),
        }
    }

    /// Turns [checked](Self::check) fields into what the tool's code reads.
    pub fn bind(
        &self,
        definition: &ToolDef,
        checked: Map<String, Value>,
    ) -> Result<Arguments, String> {
        let fields = match self {
            Self::ByName | Self::Unchecked => checked,
            Self::ByPosition { own_names, .. } => renamed(&checked, definition, own_names),
            Self::Typed(parameters) => typed(&checked, parameters)?,
        };
        Ok(Arguments { fields })
    }
}

fn renamed(
    checked: &Map<String, Value>,
    definition: &ToolDef,
    own_names: &[&str],
) -> Map<String, Value> {
    let mut fields = Map::new();
    for (parameter, own_name) in schema::parameters(definition).iter().zip(own_names) {
        if let Some(value) = checked.get(parameter.name) {
            fields.insert((*own_name).to_owned(), value.clone());
        }
    }
    fields
}

fn typed(
    checked: &Map<String, Value>,
    parameters: &[(String, Type)],
) -> Result<Map<String, Value>, String> {
    let mut fields = Map::new();
    for (name, wanted) in parameters {
        let Some(value) = checked.get(name).and_then(|value| wanted.accept(value)) else {
            return Err(format!("`{name}` must be {wanted}"));
        };
        fields.insert(name.clone(), value);
    }
    Ok(fields)
}
