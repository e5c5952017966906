//! The names in an expression: which are fields of the state, and what an unknown one meant.

use serde_json::Value;

use crate::domain::text;
use crate::lang::ast::{Expression, ExpressionKind, Identifier};
use crate::lang::diagnostic::Diagnostics;

/// Comparing names is slow, and a generated program may have any number of them.
const MAX_CANDIDATES: usize = 2000;

/// The names after `state` in `state.a.b`, or `None` if it starts with anything else.
pub fn state_path(mut expression: &Expression) -> Option<Vec<&Identifier>> {
    let mut path = Vec::new();
    while let ExpressionKind::Field { object, name } = &expression.value {
        path.insert(0, name);
        expression = object;
    }
    match &expression.value {
        ExpressionKind::Name(name) if name == "state" => Some(path),
        _ => None,
    }
}

/// What to type in place of a name that stands alone.
pub fn advice_for_bare_name(name: &str, state: &Value) -> String {
    if name == "state" {
        return "name a field, like `state.done`".to_owned();
    }
    match name.to_lowercase().as_str() {
        keyword @ ("true" | "false" | "state") => format!("type `{keyword}`"),
        _ if state.get(name).is_some() => format!("type `state.{name}`"),
        _ => format!("for text, type `\"{name}\"`"),
    }
}

/// What to do about `path.name`, where `path` holds `value` and has no such field.
pub(super) fn advice_for_field(
    path: &str,
    value: &Value,
    name: &str,
    diagnostics: &Diagnostics,
) -> String {
    match value {
        Value::Object(fields) => {
            match guess(name, fields.keys().map(String::as_str), diagnostics) {
                Some(meant) => format!("did you mean `{path}.{meant}`?"),
                None => "declare it in the `state` block".to_owned(),
            }
        }
        _ if ["length", "len", "size"].contains(&name) => format!("type `len({path})`"),
        _ => format!("`{path}` has no fields"),
    }
}

/// The known name that this one is a slip for. The guessing stops where the report does.
pub(super) fn guess<'a>(
    name: &str,
    known: impl Iterator<Item = &'a str>,
    diagnostics: &Diagnostics,
) -> Option<&'a str> {
    if diagnostics.is_full() {
        return None;
    }
    text::nearest(name, known.take(MAX_CANDIDATES))
}
