//! The source of the tools that come with us. Each is one file, and one row of [`BUILT_INS`].
//!
//! Their names, descriptions and parameters are part of every request, so each word is paid for at
//! every step.

mod ask_human;
mod edit_file;
mod list_dir;
mod read_file;
mod search;
mod shell;
mod write_file;

pub use ask_human::answer_observation;
use serde_json::json;

use super::arguments::ArgumentBinding;
use super::source::Supplies;
use super::tool::{Behaviour, Tool};
use crate::domain::{Effect, Result, ToolDef, Type};

/// In the order in which the model sees them.
const BUILT_INS: &[fn() -> BuiltIn] = &[
    read_file::tool,
    write_file::tool,
    edit_file::tool,
    list_dir::tool,
    search::tool,
    shell::tool,
    ask_human::tool,
];

pub struct BuiltIn {
    pub name: &'static str,
    /// A second name, which is never offered but which a program may declare.
    alias: Option<&'static str>,
    description: &'static str,
    /// The required ones come first, so that a program's declaration can leave out the rest.
    parameters: Vec<(&'static str, Type)>,
    required_count: usize,
    behaviour: Behaviour,
}

pub fn built_ins() -> Vec<BuiltIn> {
    BUILT_INS.iter().map(|describe| describe()).collect()
}

/// The built-in tool that goes by this name.
pub fn built_in(name: &str) -> Option<BuiltIn> {
    built_ins()
        .into_iter()
        .find(|tool| tool.name == name || tool.alias == Some(name))
}

pub fn add_tools(supplies: &mut Supplies, tools: &mut Vec<Tool>) -> Result<()> {
    for tool in built_ins() {
        if supplies.spec.file_tools || tool.is_always_offered() {
            tools.push(tool.into_tool());
        }
    }
    Ok(())
}

impl BuiltIn {
    fn new(name: &'static str, description: &'static str, behaviour: Behaviour) -> Self {
        Self {
            name,
            alias: None,
            description,
            parameters: Vec::new(),
            required_count: 0,
            behaviour,
        }
    }

    fn required(mut self, name: &'static str, value_type: Type) -> Self {
        self.parameters
            .insert(self.required_count, (name, value_type));
        self.required_count += 1;
        self
    }

    fn optional(mut self, name: &'static str, value_type: Type) -> Self {
        self.parameters.push((name, value_type));
        self
    }

    fn alias(mut self, alias: &'static str) -> Self {
        self.alias = Some(alias);
        self
    }

    /// In the order in which a program's declaration binds them.
    pub fn parameter_names(&self) -> Vec<&'static str> {
        self.parameters.iter().map(|(name, _)| *name).collect()
    }

    pub fn required_count(&self) -> usize {
        self.required_count
    }

    pub fn effect(&self) -> Effect {
        self.behaviour.effect()
    }

    /// Whether a program's condition may call it. A condition cannot wait for the engine to write
    /// a file or to ask the person.
    pub fn fits_a_condition(&self) -> bool {
        matches!(self.effect(), Effect::Reads | Effect::Opaque)
    }

    pub(super) fn needs_approval(&self) -> bool {
        self.behaviour.needs_approval()
    }

    /// Every loop can turn to the person, since that is a model's honest way out.
    pub(super) fn is_always_offered(&self) -> bool {
        self.effect() == Effect::Asks
    }

    pub(super) fn into_tool(self) -> Tool {
        let names = self.parameter_names();
        let mut schema = json!({
            "type": "object",
            "properties": {},
            "required": names[..self.required_count],
        });
        for (name, value_type) in &self.parameters {
            schema["properties"][name] = value_type.schema();
        }
        Tool {
            definition: ToolDef {
                name: self.name.to_owned(),
                description: self.description.to_owned(),
                parameters: schema,
            },
            binding: ArgumentBinding::ByPosition {
                own_names: names,
                required_count: self.required_count,
            },
            behaviour: self.behaviour,
        }
    }
}
