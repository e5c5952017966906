//! A checked `.loop` program, and the types of its values.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::expr::Expr;
use super::text;

/// The state field that always exists and holds the last tool's result.
pub const LAST_OUTPUT: &str = "last_tool_output";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// The first state. Its literals give each field its type.
    pub state: Value,
    pub tools: Vec<ProgramTool>,
    pub invariants: Vec<Expr>,
    pub until: Option<Expr>,
    /// The stop conditions that the program states itself.
    pub limits: Vec<String>,
    pub strategy: Option<String>,
    pub fallback: Option<String>,
}

impl Program {
    /// Applies a partial update to `state`, or says which field does not fit. Objects are merged.
    pub fn update(&self, state: &Value, fields: &Value) -> Result<Value, String> {
        let mut next = state.clone();
        merge(&Type::of(&self.state), &mut next, fields, "state")?;
        Ok(next)
    }
}

fn merge(ty: &Type, target: &mut Value, update: &Value, path: &str) -> Result<(), String> {
    let (Type::Object(fields), Value::Object(updates)) = (ty, update) else {
        *target = ty
            .accept(update)
            .ok_or_else(|| format!("`{path}` is {ty}, so it cannot hold {update}"))?;
        return Ok(());
    };
    for (name, value) in updates {
        let Some(((_, ty), slot)) = fields
            .iter()
            .find(|(field, _)| field == name)
            .zip(target.get_mut(name))
        else {
            let known = text::some_of(fields.iter().map(|(field, _)| field), 20);
            return Err(format!(
                "`{path}.{name}` is not declared; the fields are {known}"
            ));
        };
        merge(ty, slot, value, &format!("{path}.{name}"))?;
    }
    Ok(())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramTool {
    pub name: String,
    pub description: String,
    pub parameters: Vec<(String, Type)>,
    pub returns: Option<Type>,
    /// A shell command. Without one the tool is built in, or supplied through the library.
    pub body: Option<String>,
}

/// Stored as a sample value, which nests no deeper than the values that it describes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub enum Type {
    String,
    Int,
    Float,
    Bool,
    Array(Box<Type>),
    Object(Vec<(String, Type)>),
}

impl Type {
    /// An empty array holds strings, and one with any float holds floats.
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null | Value::String(_) => Self::String,
            Value::Bool(_) => Self::Bool,
            Value::Number(number) if number.is_f64() => Self::Float,
            Value::Number(_) => Self::Int,
            Value::Array(items) => {
                let model = items.iter().find(|item| item.is_f64()).or(items.first());
                Self::Array(Box::new(model.map_or(Self::String, Self::of)))
            }
            Value::Object(fields) => Self::Object(
                fields
                    .iter()
                    .map(|(name, value)| (name.clone(), Self::of(value)))
                    .collect(),
            ),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }

    /// The value as this type, if it is one. An int widens to a float.
    pub fn accept(&self, value: &Value) -> Option<Value> {
        match (self, value) {
            (Self::String, Value::String(_)) | (Self::Bool, Value::Bool(_)) => Some(value.clone()),
            (Self::Int, Value::Number(number)) => number.as_i64().map(Value::from),
            (Self::Float, Value::Number(number)) => number.as_f64().map(Value::from),
            (Self::Array(item), Value::Array(items)) => {
                items.iter().map(|value| item.accept(value)).collect()
            }
            (Self::Object(fields), Value::Object(given)) if fields.len() == given.len() => {
                let field = |(name, ty): &(String, Self)| {
                    Some((name.clone(), ty.accept(given.get(name)?)?))
                };
                fields
                    .iter()
                    .map(field)
                    .collect::<Option<Map<_, _>>>()
                    .map(Value::Object)
            }
            _ => None,
        }
    }

    /// Reads a command's output as this type. An array may also be one item per line.
    pub fn read(&self, output: &str) -> Option<Value> {
        let json = || self.accept(&serde_json::from_str(output).ok()?);
        match self {
            Self::String => Some(output.trim_end_matches(['\n', '\r']).into()),
            Self::Array(item) => {
                json().or_else(|| output.lines().map(|line| item.read(line)).collect())
            }
            _ => json(),
        }
    }

    pub fn schema(&self) -> Value {
        match self {
            Self::String => json!({"type": "string"}),
            Self::Int => json!({"type": "integer"}),
            Self::Float => json!({"type": "number"}),
            Self::Bool => json!({"type": "boolean"}),
            Self::Array(item) => json!({"type": "array", "items": item.schema()}),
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

impl From<Type> for Value {
    fn from(ty: Type) -> Self {
        match ty {
            Type::String => json!(""),
            Type::Int => json!(0),
            Type::Float => json!(0.0),
            Type::Bool => json!(false),
            Type::Array(item) => Value::Array(vec![(*item).into()]),
            Type::Object(fields) => Value::Object(
                fields
                    .into_iter()
                    .map(|(name, ty)| (name, ty.into()))
                    .collect(),
            ),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::String => f.write_str("string"),
            Self::Int => f.write_str("int"),
            Self::Float => f.write_str("float"),
            Self::Bool => f.write_str("bool"),
            Self::Array(item) => write!(f, "[{item}]"),
            Self::Object(fields) => {
                write!(
                    f,
                    "{{ {} }}",
                    text::some_of(fields.iter().map(|(name, ty)| format!("{name}: {ty}")), 6)
                )
            }
        }
    }
}

/// The parameters of a built-in tool, in the order that a declaration binds them, and how many it must have.
pub fn built_in_parameters(tool: &str) -> Option<(&'static [&'static str], usize)> {
    Some(match tool {
        "read_file" => (&["path", "offset", "limit"], 1),
        "write_file" => (&["path", "content"], 2),
        "edit_file" => (&["path", "old", "new"], 3),
        "list_dir" => (&["path"], 0),
        "search" => (&["pattern", "path"], 1),
        "shell" | "execute" => (&["command"], 1),
        "ask_human" => (&["question"], 1),
        _ => return None,
    })
}
