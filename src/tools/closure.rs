//! The source of the tools that are closures of the program which embeds us.
//!
//! The spec holds their definitions, but their code ends with that program. A run that has any can
//! therefore be replayed and restored, and not resumed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use serde_json::Value;

use super::arguments::{ArgumentBinding, Arguments};
use super::source::Supplies;
use super::tool::{Behaviour, Callable, Observation, Tool, ToolContext};
use crate::domain::Result;

pub type ToolFn = Box<dyn FnMut(Value) -> Observation + Send>;

pub fn add_tools(supplies: &mut Supplies, tools: &mut Vec<Tool>) -> Result<()> {
    for definition in &supplies.spec.functions {
        let closure = ClosureTool {
            name: definition.name.clone(),
            function: supplies.closures.remove(&definition.name).map(Mutex::new),
        };
        tools.push(Tool {
            definition: definition.clone(),
            binding: ArgumentBinding::ByName,
            behaviour: Behaviour::Runs(Arc::new(closure)),
        });
    }
    Ok(())
}

struct ClosureTool {
    name: String,
    /// `None` in a toolbox that is opened only to be looked at.
    function: Option<Mutex<ToolFn>>,
}

#[async_trait]
impl Callable for ClosureTool {
    async fn call(&self, arguments: &Arguments, _context: &ToolContext<'_>) -> Result<Observation> {
        Ok(self.call_with(arguments.to_json()))
    }
}

impl ClosureTool {
    /// A panic is the tool's failure, which the model can work around, and not the run's.
    fn call_with(&self, arguments: Value) -> Observation {
        let name = &self.name;
        let Some(function) = &self.function else {
            return Err(format!("`{name}` is declared, but nothing supplies it"));
        };
        let mut function = function.lock().unwrap_or_else(PoisonError::into_inner);
        match catch_unwind(AssertUnwindSafe(|| function(arguments))) {
            Ok(observation) => observation,
            Err(_panic) => Err(format!("`{name}` panicked")),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_closure_that_has_panicked_can_be_called_again() {
        let echo: ToolFn = Box::new(|text| Ok(text.as_str().expect("it is text").to_owned()));
        let tool = ClosureTool {
            name: "echo".to_owned(),
            function: Some(Mutex::new(echo)),
        };

        assert_eq!(tool.call_with(json!(1)), Err("`echo` panicked".to_owned()));
        assert_eq!(tool.call_with(json!("a")), Ok("a".to_owned()));
    }
}
