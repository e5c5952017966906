//! Checks a call's arguments against its tool's schema, forgiving what can be read in only one way.

use serde_json::{Map, Value};

use crate::domain::ToolDef;

/// `read_file(path, offset?, limit?)`.
pub fn signature(tool: &ToolDef) -> String {
    let name = |(name, _): (&String, _)| {
        format!("{name}{}", if is_required(tool, name) { "" } else { "?" })
    };
    format!(
        "{}({})",
        tool.name,
        properties(tool).map(name).collect::<Vec<_>>().join(", ")
    )
}

fn properties(tool: &ToolDef) -> impl Iterator<Item = (&String, &Value)> {
    tool.parameters["properties"]
        .as_object()
        .into_iter()
        .flatten()
}

fn is_required(tool: &ToolDef, name: &str) -> bool {
    tool.parameters["required"]
        .as_array()
        .is_some_and(|required| required.iter().any(|required| required == name))
}

/// Whether the arguments are this tool's required ones, and there are enough of them to tell.
pub fn fit_exactly(tool: &ToolDef, arguments: &Value) -> bool {
    let given = arguments.as_object().filter(|given| given.len() > 1);
    given.is_some_and(|given| {
        properties(tool)
            .filter(|(name, _)| is_required(tool, name))
            .count()
            == given.len()
            && given.keys().all(|name| is_required(tool, name))
    })
}

fn wrong(tool: &ToolDef, problem: &str) -> String {
    let field = |(name, schema): (&String, &Value)| {
        format!(
            "\"{name}\": <{}>",
            schema["type"].as_str().unwrap_or("value")
        )
    };
    format!(
        "{problem}. Call {} with {{{}}}",
        signature(tool),
        properties(tool).map(field).collect::<Vec<_>>().join(", ")
    )
}

pub fn object(tool: &ToolDef, arguments: &Value) -> Result<Map<String, Value>, String> {
    arguments
        .as_object()
        .cloned()
        .ok_or_else(|| wrong(tool, "the arguments are not a valid JSON object"))
}

/// `aliases` are other names for the parameters, by position.
pub fn checked(
    tool: &ToolDef,
    arguments: &Value,
    aliases: &[&str],
) -> Result<Map<String, Value>, String> {
    let mut given = object(tool, arguments)?;
    for (at, (name, schema)) in properties(tool).enumerate() {
        let value = given
            .get(name)
            .or_else(|| given.get(*aliases.get(at)?))
            .filter(|value| !value.is_null());
        match (value, schema["type"].as_str()) {
            (None, _) if is_required(tool, name) => {
                return Err(wrong(tool, &format!("`{name}` is missing")));
            }
            (Some(value), Some(kind)) => {
                let value = coerced(value, kind)
                    .ok_or_else(|| wrong(tool, &format!("`{name}` is not of type {kind}")))?;
                given.insert(name.clone(), value);
            }
            _ => {}
        }
    }
    Ok(given)
}

fn coerced(value: &Value, kind: &str) -> Option<Value> {
    match (kind, value) {
        ("string", Value::String(_))
        | ("boolean", Value::Bool(_))
        | ("number", Value::Number(_)) => Some(value.clone()),
        ("array", Value::Array(_)) | ("object", Value::Object(_)) => Some(value.clone()),
        ("string", Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
        ("integer", Value::Number(number)) if !number.is_f64() => Some(value.clone()),
        ("integer", Value::Number(number)) => number
            .as_f64()
            .filter(|n| n.fract() == 0.0)
            .map(|n| (n as i64).into()),
        (_, Value::String(text)) => coerced(
            &serde_json::from_str(text)
                .ok()
                .filter(|json: &Value| !json.is_string())?,
            kind,
        ),
        _ => None,
    }
}
