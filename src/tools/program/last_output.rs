//! `state.last_tool_output`, which holds the result of the model's latest call.

use serde_json::Value;

use super::condition::typed_value;
use super::return_type;
use crate::domain::{LAST_OUTPUT, Program, Type};
use crate::tools::Observation;

/// The state after the model has been shown this of a call to `tool`, if that changes it.
///
/// The field keeps the type that the program gave it, so a result of another type is passed over.
pub fn state_with_last_output(
    program: &Program,
    state: &Value,
    tool: &str,
    shown: &Observation,
) -> Option<Value> {
    let value = match Type::of(&program.state[LAST_OUTPUT]) {
        Type::String => {
            let (Ok(text) | Err(text)) = shown;
            Value::from(text.as_str())
        }
        field_type => {
            let result = typed_value(shown, return_type(program, tool)?).ok()?;
            field_type.accept(&result)?
        }
    };
    if *state.get(LAST_OUTPUT)? == value {
        return None;
    }
    let mut next = state.clone();
    next[LAST_OUTPUT] = value;
    Some(next)
}
