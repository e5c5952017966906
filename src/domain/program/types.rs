//! The types of a program's values, and which JSON counts as a value of each.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::domain::text;

/// A type is named in the middle of a sentence, so a large object's is cut short.
const MAX_FIELDS_SHOWN: usize = 6;

/// It is stored as a sample value, which nests no deeper than the values that it describes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub enum Type {
    String,
    Int,
    Float,
    Bool,
    Array(Box<Type>),
    /// Each field's name and type.
    Object(Vec<(String, Type)>),
}

impl Type {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null | Value::String(_) => Self::String,
            Value::Bool(_) => Self::Bool,
            Value::Number(number) if number.is_f64() => Self::Float,
            Value::Number(_) => Self::Int,
            Value::Array(items) => Self::Array(Box::new(Self::of_items(items))),
            Value::Object(fields) => {
                let typed = fields
                    .iter()
                    .map(|(name, value)| (name.clone(), Self::of(value)));
                Self::Object(typed.collect())
            }
        }
    }

    /// One float widens the ints beside it, and an empty array holds strings.
    fn of_items(items: &[Value]) -> Self {
        if items.iter().any(Value::is_f64) {
            return Self::Float;
        }
        items.first().map_or(Self::String, Self::of)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }

    /// The type of a field, if this is an object that has it.
    pub fn field(&self, wanted: &str) -> Option<&Self> {
        let Self::Object(fields) = self else {
            return None;
        };
        let (_, ty) = fields.iter().find(|(name, _)| name == wanted)?;
        Some(ty)
    }

    /// The value as this type, if it is one. An int widens to a float.
    pub fn accept(&self, value: &Value) -> Option<Value> {
        match (self, value) {
            (Self::String, Value::String(_)) | (Self::Bool, Value::Bool(_)) => Some(value.clone()),
            (Self::Int, Value::Number(number)) => number.as_i64().map(Value::from),
            (Self::Float, Value::Number(number)) => number.as_f64().map(Value::from),
            (Self::Array(item_type), Value::Array(items)) => {
                items.iter().map(|item| item_type.accept(item)).collect()
            }
            (Self::Object(fields), Value::Object(given)) if fields.len() == given.len() => {
                let mut accepted = Map::new();
                for (name, ty) in fields {
                    accepted.insert(name.clone(), ty.accept(given.get(name)?)?);
                }
                Some(Value::Object(accepted))
            }
            _ => None,
        }
    }

    /// Reads a command's output as this type. An array may also be one item per line.
    pub fn read(&self, output: &str) -> Option<Value> {
        if *self == Self::String {
            return Some(output.trim_end_matches(['\n', '\r']).into());
        }
        if let Ok(json) = serde_json::from_str(output)
            && let Some(value) = self.accept(&json)
        {
            return Some(value);
        }
        match self {
            Self::Array(item_type) => output.lines().map(|line| item_type.read(line)).collect(),
            _ => None,
        }
    }

    /// Its JSON Schema, which tells a model what to pass.
    pub fn schema(&self) -> Value {
        match self {
            Self::String => json!({"type": "string"}),
            Self::Int => json!({"type": "integer"}),
            Self::Float => json!({"type": "number"}),
            Self::Bool => json!({"type": "boolean"}),
            Self::Array(item_type) => json!({"type": "array", "items": item_type.schema()}),
            Self::Object(fields) => {
                let properties: Map<_, _> = fields
                    .iter()
                    .map(|(name, ty)| (name.clone(), ty.schema()))
                    .collect();
                json!({"type": "object", "properties": properties})
            }
        }
    }
}

impl From<Value> for Type {
    fn from(sample: Value) -> Self {
        Self::of(&sample)
    }
}

/// The sample value that stands for a type in the journal.
impl From<Type> for Value {
    fn from(ty: Type) -> Self {
        match ty {
            Type::String => json!(""),
            Type::Int => json!(0),
            Type::Float => json!(0.0),
            Type::Bool => json!(false),
            Type::Array(item_type) => Self::Array(vec![Self::from(*item_type)]),
            Type::Object(fields) => {
                let samples = fields.into_iter().map(|(name, ty)| (name, Self::from(ty)));
                Self::Object(samples.collect())
            }
        }
    }
}

/// It prints as a program writes it.
impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::String => formatter.write_str("string"),
            Self::Int => formatter.write_str("int"),
            Self::Float => formatter.write_str("float"),
            Self::Bool => formatter.write_str("bool"),
            Self::Array(item_type) => write!(formatter, "[{item_type}]"),
            Self::Object(fields) => {
                let fields = fields.iter().map(|(name, ty)| format!("{name}: {ty}"));
                let fields = text::some_of(fields, MAX_FIELDS_SHOWN);
                write!(formatter, "{{ {fields} }}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_is_read_from_json_or_from_lines() {
        let ints = Type::of(&json!([0]));

        assert_eq!(ints.read("[1, 2]\n"), Some(json!([1, 2])));
        assert_eq!(ints.read("1\n2\n"), Some(json!([1, 2])));
        assert_eq!(ints.read("1\ntwo\n"), None);
    }

    #[test]
    fn an_object_needs_exactly_its_fields() {
        let point = Type::of(&json!({"x": 0, "y": 0}));

        assert!(point.accept(&json!({"y": 2, "x": 1})).is_some());
        assert!(point.accept(&json!({"x": 1})).is_none());
        assert!(point.accept(&json!({"x": 1, "y": 2, "z": 3})).is_none());
    }

    #[test]
    fn a_type_comes_back_from_the_journal_unchanged() {
        let ty = Type::of(&json!({"name": "a", "scores": [1, 2.5], "flags": [[true]], "count": 3}));

        let stored = serde_json::to_string(&ty).unwrap();

        assert_eq!(serde_json::from_str::<Type>(&stored).unwrap(), ty);
    }
}
