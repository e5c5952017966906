//! The values in `state` and `limits`, which are literals because nothing has run yet.

use serde_json::{Map, Value};

use super::duplicates;
use crate::domain::Type;
use crate::lang::ast::{Expression, ExpressionKind, FieldSyntax, SourceSpan};
use crate::lang::diagnostic::Diagnostics;
use crate::lang::typing::advice_for_bare_name;

/// `None` after an error that has been reported.
pub fn literal(expression: &Expression, diagnostics: &mut Diagnostics) -> Option<Value> {
    let span = &expression.span;
    match &expression.value {
        ExpressionKind::Literal(value) => Some(value.clone()),
        ExpressionKind::Object(fields) => Some(Value::Object(object(fields, diagnostics))),
        ExpressionKind::Array(items) => array(items, span, diagnostics),
        ExpressionKind::Name(name) => {
            // There is no state yet whose field it could be.
            let label = advice_for_bare_name(name, &Value::Null);
            diagnostics.error(span, format!("`{name}` is not a value"), label);
            None
        }
        _ => {
            let label = "write a string, number, bool, array or object";
            diagnostics.error(span, "only a literal can stand here", label);
            None
        }
    }
}

pub fn object(fields: &[FieldSyntax], diagnostics: &mut Diagnostics) -> Map<String, Value> {
    duplicates::refuse(fields.iter().map(|field| &field.name), "field", diagnostics);
    let mut object = Map::new();
    for field in fields {
        // A field in error still gets a value, so that its uses are not reported as undeclared.
        let value = literal(&field.value, diagnostics).unwrap_or(Value::Bool(false));
        object.insert(field.name.value.clone(), value);
    }
    object
}

fn array(items: &[Expression], span: &SourceSpan, diagnostics: &mut Diagnostics) -> Option<Value> {
    let mut values = Vec::new();
    for item in items {
        values.extend(literal(item, diagnostics));
    }
    if values.len() < items.len() {
        return None;
    }

    let array = Value::Array(values);
    // This also widens the ints in an array of floats.
    let uniform = Type::of(&array).accept(&array);
    if uniform.is_none() {
        let message = "the items of this array differ in type";
        diagnostics.error(span, message, "give them all one type");
    }
    uniform
}
