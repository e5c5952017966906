//! `set_state`: the tool through which the model changes a program's state.

use std::sync::Arc;

use serde_json::Value;

use crate::domain::{LAST_OUTPUT, Program, ToolDef, Type};
use crate::tools::arguments::{ArgumentBinding, Arguments};
use crate::tools::tool::{Behaviour, Tool};

/// Every program has this tool, so none may declare another of that name.
pub const SET_STATE: &str = "set_state";

pub fn tool(program: &Program) -> Tool {
    let mut parameters = Type::of(&program.state).schema();
    if let Some(fields) = parameters["properties"].as_object_mut() {
        fields.shift_remove(LAST_OUTPUT);
    }
    Tool {
        definition: ToolDef {
            name: SET_STATE.to_owned(),
            description: "Change the state. Give only the fields to change.".to_owned(),
            parameters,
        },
        binding: ArgumentBinding::Unchecked,
        behaviour: Behaviour::SetsState(Arc::new(program.clone())),
    }
}

/// The fields that the model wants to change.
pub struct StateUpdate {
    program: Arc<Program>,
    fields: Value,
}

impl StateUpdate {
    pub(in crate::tools) fn new(program: &Arc<Program>, arguments: Arguments) -> Self {
        Self {
            program: Arc::clone(program),
            fields: arguments.to_json(),
        }
    }

    /// The state that follows `current`. The error is what the model is told.
    pub fn apply(&self, current: &Value) -> Result<Value, String> {
        // A condition may rely on this field as evidence, so the model must not write it.
        if self.fields.get(LAST_OUTPUT).is_some() {
            return Err(format!("`state.{LAST_OUTPUT}` is set only by tools"));
        }
        self.program.update(current, &self.fields)
    }
}
