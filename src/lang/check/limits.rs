//! The `limits` block, whose values mean exactly what they mean on the command line.

use serde_json::Value;

use super::{duplicates, literals};
use crate::domain::{Limits, text};
use crate::lang::ast::{FieldSyntax, Identifier};
use crate::lang::diagnostic::Diagnostics;

const LIMIT_NAMES: [&str; 3] = ["max_steps", "budget", "timeout"];

/// Sets the limits that the block states, and returns each as the text of its stop condition.
pub fn apply(
    fields: &[FieldSyntax],
    limits: &mut Limits,
    diagnostics: &mut Diagnostics,
) -> Vec<String> {
    duplicates::refuse(fields.iter().map(|field| &field.name), "limit", diagnostics);
    let mut stated = Vec::new();
    for field in fields {
        let Some(text) = stop_condition_text(field, diagnostics) else {
            continue;
        };
        match text.parse() {
            Ok(condition) => limits.set(condition),
            // The parser's own reason shows how to write a flag, which would mislead here.
            Err(_) => diagnostics.error(
                &field.value.span,
                format!("this is not a value for `{}`", field.name.value),
                "write it like `max_steps: 25, budget: 0.50, timeout: \"30m\"`",
            ),
        }
        stated.push(text);
    }
    stated
}

/// `timeout: "30m"` becomes `timeout:30m`. It is `None` after an error that has been reported.
fn stop_condition_text(field: &FieldSyntax, diagnostics: &mut Diagnostics) -> Option<String> {
    let name = field.name.value.as_str();
    if !LIMIT_NAMES.contains(&name) {
        refuse_unknown(&field.name, diagnostics);
        return None;
    }
    match literals::literal(&field.value, diagnostics)? {
        Value::String(unquoted) => Some(format!("{name}:{unquoted}")),
        value => Some(format!("{name}:{value}")),
    }
}

fn refuse_unknown(name: &Identifier, diagnostics: &mut Diagnostics) {
    let label = match text::nearest(&name.value, LIMIT_NAMES) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("the limits are {}", LIMIT_NAMES.join(", ")),
    };
    diagnostics.error(
        &name.span,
        format!("`{}` is not a limit", name.value),
        label,
    );
}
