//! The source of the tools that come with us. Each is one file, and one row of [`BUILT_INS`].
//!
//! Their names, descriptions and parameters are part of every request, so each word is paid for at
//! every step.

mod ask_human;
mod edit_file;
mod list_dir;
mod read_file;
mod run_javascript;
mod search;
mod shell;
mod write_file;

pub use ask_human::answer_observation;
pub use read_file::{GATE_LOG, READ_FILE};
pub use run_javascript::offers_javascript;
use serde_json::json;

use super::arguments::ArgumentBinding;
use super::dialect::is_same_name;
use super::source::Supplies;
use super::tool::{Behaviour, Tool};
use crate::domain::{Effect, Result, Spec, ToolDef, Type};

/// In the order in which the model sees them.
const BUILT_INS: &[fn() -> BuiltIn] = &[
    read_file::tool,
    write_file::tool,
    edit_file::tool,
    list_dir::tool,
    search::tool,
    shell::tool,
    run_javascript::tool,
    ask_human::tool,
];

const OTHER_NAMES_OF_PATH: &[&str] = &[
    "file_path",
    "file",
    "file_name",
    "target_file",
    "absolute_path",
    "directory",
    "dir_path",
    "dir",
    "folder",
];

pub struct BuiltIn {
    pub name: &'static str,
    /// A second name, which is never offered but which a program may declare.
    alias: Option<&'static str>,
    /// What other agents call it and its parameters. These are understood, and never offered.
    other_names: &'static [&'static str],
    other_parameter_names: Vec<(&'static str, &'static [&'static str])>,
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

/// Whether an argument of this name holds a path, in our words or another agent's.
pub fn is_a_path(argument: &str) -> bool {
    let mut other_names = OTHER_NAMES_OF_PATH.iter();
    argument.to_lowercase().contains("path") || other_names.any(|name| is_same_name(argument, name))
}

pub fn add_tools(supplies: &mut Supplies, tools: &mut Vec<Tool>) -> Result<()> {
    for tool in built_ins() {
        tools.extend(tool.offered_in(supplies.spec).map(BuiltIn::into_tool));
    }
    Ok(())
}

impl BuiltIn {
    fn new(name: &'static str, description: &'static str, behaviour: Behaviour) -> Self {
        Self {
            name,
            alias: None,
            other_names: &[],
            other_parameter_names: Vec::new(),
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

    fn known_elsewhere_as(mut self, names: &'static [&'static str]) -> Self {
        self.other_names = names;
        self
    }

    /// Other agents' names for the parameter that was added last.
    fn or_given_as(mut self, names: &'static [&'static str]) -> Self {
        let last = self.parameters.last().map(|(name, _)| (*name, names));
        self.other_parameter_names.extend(last);
        self
    }

    /// Whether a model means this tool by that name.
    pub fn goes_by(&self, given: &str) -> bool {
        // Some models keep the namespace in which they were shown their tools.
        let given = given.strip_prefix("functions.").unwrap_or(given);
        let mut names = self.other_names.iter().chain([&self.name]);
        names.any(|name| is_same_name(given, name))
    }

    pub(super) fn parameter_goes_by(&self, position: usize, given: &str) -> bool {
        let Some((own_name, _)) = self.parameters.get(position) else {
            return false;
        };
        let lists = self.other_parameter_names.iter();
        let mut others = lists.filter(|(of, _)| of == own_name).flat_map(|it| it.1);
        // Its own name needs no translation, even where a program has renamed it.
        given != *own_name
            && (is_same_name(given, own_name) || others.any(|name| is_same_name(given, name)))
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

    fn offered_in(self, spec: &Spec) -> Option<Self> {
        if self.name != run_javascript::NAME {
            return (spec.file_tools || self.is_always_offered()).then_some(self);
        }
        if !offers_javascript(spec) {
            return None;
        }
        Some(if spec.file_tools {
            self
        } else {
            run_javascript::without_files()
        })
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
