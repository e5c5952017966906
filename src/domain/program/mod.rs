//! A checked `.loop` program, as a run's spec stores it.
//!
//! The state keeps the type of the first state for the whole run: no update adds a field, drops
//! one, or gives one a value of another type.

mod helper;
mod types;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::expr::Expr;
use super::text;
pub use helper::{FileAccess, Helper, HelperKind};
pub use types::Type;

/// The state field that always exists and holds the last tool's result.
pub const LAST_OUTPUT: &str = "last_tool_output";

/// A refusal goes to the model, so the list of fields in it stays short.
const MAX_FIELDS_LISTED: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// The first state. Its literals give each field its type.
    pub state: Value,
    pub tools: Vec<ProgramTool>,
    pub invariants: Vec<Expr>,
    pub until: Option<Expr>,
    /// The stop conditions that the program states itself, each as `max_steps:25`.
    pub limits: Vec<String>,
    pub strategy: Option<String>,
    pub fallback: Option<String>,
}

/// A tool as a program declares it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramTool {
    pub name: String,
    pub description: String,
    /// Each one's name and type, in the order in which a condition passes them.
    pub parameters: Vec<(String, Type)>,
    pub returns: Option<Type>,
    /// A shell command.
    pub body: Option<String>,
    /// The other kind of body. It has a field of its own, so that a version which knows only
    /// commands can still read the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub helper: Option<Helper>,
}

impl ProgramTool {
    /// Without one the tool is built in, or supplied through the library.
    pub fn has_body(&self) -> bool {
        self.body.is_some() || self.helper.is_some()
    }
}

impl Program {
    /// Applies a partial update to `state`, or says which field does not fit. Objects are merged.
    pub fn update(&self, state: &Value, fields: &Value) -> Result<Value, String> {
        let mut updated = state.clone();
        merge(&Type::of(&self.state), &mut updated, fields, "state")?;
        Ok(updated)
    }
}

/// Merges `update` into `target`, which has this type and is called `path`.
fn merge(ty: &Type, target: &mut Value, update: &Value, path: &str) -> Result<(), String> {
    let (Type::Object(fields), Value::Object(updates)) = (ty, update) else {
        let Some(value) = ty.accept(update) else {
            return Err(format!("`{path}` is {ty}, so it cannot hold {update}"));
        };
        *target = value;
        return Ok(());
    };
    for (name, value) in updates {
        let path = format!("{path}.{name}");
        let (Some(field_type), Some(field)) = (ty.field(name), target.get_mut(name)) else {
            let known = text::some_of(fields.iter().map(|(name, _)| name), MAX_FIELDS_LISTED);
            return Err(format!("`{path}` is not declared; the fields are {known}"));
        };
        merge(field_type, field, value, &path)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn updated(fields: Value) -> Result<Value, String> {
        let program = Program {
            state: json!({"count": 7, "report": {"title": "", "score": 0.5}}),
            tools: Vec::new(),
            invariants: Vec::new(),
            until: None,
            limits: Vec::new(),
            strategy: None,
            fallback: None,
        };
        program.update(&program.state, &fields)
    }

    #[test]
    fn an_update_keeps_the_fields_that_it_does_not_name() {
        let state = updated(json!({"report": {"title": "Done"}})).unwrap();

        assert_eq!(
            state,
            json!({"count": 7, "report": {"title": "Done", "score": 0.5}})
        );
    }

    #[test]
    fn an_int_widens_to_a_float_field() {
        let state = updated(json!({"report": {"score": 1}})).unwrap();

        assert_eq!(state["report"]["score"], json!(1.0));
    }

    #[test]
    fn a_value_of_another_type_is_refused() {
        assert_eq!(
            updated(json!({"count": "7"})).unwrap_err(),
            "`state.count` is int, so it cannot hold \"7\""
        );
    }

    #[test]
    fn an_undeclared_field_is_refused_with_the_declared_ones() {
        assert_eq!(
            updated(json!({"report": {"titel": "Done"}})).unwrap_err(),
            "`state.report.titel` is not declared; the fields are title, score"
        );
    }
}
