//! A run's tools: which are offered to the model, and what its calls mean.
//!
//! The definitions and their order never change during a run, because they are part of the prefix
//! that a provider caches.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::dialect::{self, built_in_behind};
use super::source::{self, Supplies};
use super::tool::Tool;
use super::{Execution, Invocation, ToolFn, built_ins, schema};
use crate::domain::{Call, Effect, McpTool, Result, Spec, ToolDef, text};
use crate::host::Secrets;

/// Longer than any real tool's name. What a model puts there can be of any length.
const MAX_QUOTED_NAME: usize = 80;

pub struct Toolbox {
    tools: Vec<Tool>,
    /// A program's tools are the ones that it declares, so no flag brings another.
    is_declared_by_program: bool,
}

/// Which of a run's tools the model may call at the moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offering {
    All,
    /// Nobody is there to approve a call, so the tools that need approval are withheld.
    WithoutApproval,
    ReadOnly,
}

impl Toolbox {
    /// Refuses a spec that declares a tool which nothing supplies.
    pub fn open(spec: &Spec, closures: HashMap<String, ToolFn>) -> Result<Self> {
        let mut tools = source::open_all(Supplies { spec, closures })?;
        let mut names = HashSet::new();
        tools.retain(|tool| names.insert(tool.definition.name.clone()));

        // The journal's copy of the spec is scrubbed, and the model must see no more than that.
        let secrets = Secrets::from_env();
        for Tool { definition, .. } in &mut tools {
            definition.description = secrets.scrub(&definition.description);
            secrets.scrub_json(&mut definition.parameters);
        }
        Ok(Self {
            tools,
            is_declared_by_program: spec.program.is_some(),
        })
    }

    pub fn definitions(&self, offering: Offering) -> Vec<ToolDef> {
        self.offered(offering)
            .map(|tool| tool.definition.clone())
            .collect()
    }

    /// Checks a call against the tools on offer. The error is what the model is told.
    pub fn resolve(&self, call: &Call, offering: Offering) -> Result<Invocation, String> {
        let Some(tool) = self.tool_called(&call.name, offering) else {
            return Err(self.no_such_tool(&call.name, offering));
        };
        let arguments = dialect::translate(call, tool)?.arguments;
        let call = Call::new(&call.id, &tool.definition.name, arguments);
        let fields = match tool.binding.check(&tool.definition, &call.arguments) {
            Ok(fields) => fields,
            Err(problem) => return Err(self.with_likely_tool(problem, &call, offering)),
        };
        let arguments = tool.binding.bind(&tool.definition, fields)?;
        Ok(Invocation::new(&call, &tool.behaviour, arguments))
    }

    /// The liberties that [`Self::resolve`] takes with a call, for the end of its observation.
    pub fn remarks_on(&self, call: &Call) -> Vec<String> {
        let tool = self.tool_called(&call.name, Offering::All);
        let translation = tool.and_then(|tool| dialect::translate(call, tool).ok());
        translation.map(|it| it.remarks).unwrap_or_default()
    }

    fn tool_called(&self, name: &str, offering: Offering) -> Option<&Tool> {
        // A tool that is withheld keeps its name, so no other answers to it.
        if self.tools.iter().any(|tool| tool.definition.name == name) {
            let mut offered = self.offered(offering);
            return offered.find(|tool| tool.definition.name == name);
        }
        let goes_by_it = |tool: &&Tool| built_in_behind(tool).is_some_and(|it| it.goes_by(name));
        self.offered(offering).find(goes_by_it)
    }

    /// Checks a call that a program's condition makes. The error counts as the tool's own.
    ///
    /// The person wrote the condition, so it may call tools that the model is not offered.
    pub fn resolve_for_condition(&self, name: &str, values: &[Value]) -> Result<Execution, String> {
        let call = self.call_by_position(name, values);
        match self.resolve(&call, Offering::All)? {
            Invocation::Runs(execution) => Ok(execution),
            Invocation::EditsFile(_) | Invocation::SetsState(_) | Invocation::Asks(_) => {
                Err(format!("`{name}` cannot be called from a condition"))
            }
        }
    }

    /// A call that gives these values to the tool's parameters, in their order.
    fn call_by_position(&self, name: &str, values: &[Value]) -> Call {
        let mut arguments = serde_json::Map::new();
        if let Some(tool) = self.tools.iter().find(|tool| tool.definition.name == name) {
            for (parameter, value) in schema::parameters(&tool.definition).iter().zip(values) {
                arguments.insert(parameter.name.to_owned(), value.clone());
            }
        }
        Call::new("", name, Value::Object(arguments))
    }

    fn offered(&self, offering: Offering) -> impl Iterator<Item = &Tool> {
        self.tools.iter().filter(move |tool| match offering {
            Offering::All => true,
            Offering::WithoutApproval => !tool.behaviour.needs_approval(),
            Offering::ReadOnly => tool.behaviour.effect() == Effect::Reads,
        })
    }

    fn no_such_tool(&self, name: &str, offering: Offering) -> String {
        let mut refusal = format!("there is no tool `{}`", text::head(name, MAX_QUOTED_NAME));
        let mut built_ins = built_ins().into_iter();
        let is_withheld = built_ins.any(|tool| tool.goes_by(name) && tool.needs_approval());
        if is_withheld && !self.is_declared_by_program {
            refusal += " (a person can allow commands with --autonomous)";
        }
        let is_held_back = |it: &Tool| it.definition.name == name && it.behaviour.needs_approval();
        if McpTool::server_in(name).is_some() && self.tools.iter().any(is_held_back) {
            refusal += " (a person can allow it with --allow-tool)";
        }
        let signatures: Vec<String> = self
            .offered(offering)
            .map(|tool| schema::signature(&tool.definition))
            .collect();
        format!("{refusal}. The tools are: {}", signatures.join(", "))
    }

    /// Small models often give one tool the arguments of another.
    fn with_likely_tool(&self, problem: String, call: &Call, offering: Offering) -> String {
        for Tool { definition, .. } in self.offered(offering) {
            if definition.name != call.name && schema::fits_exactly(definition, &call.arguments) {
                return format!("{problem}. Your arguments are those of {}", definition.name);
            }
        }
        problem
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn toolbox(spec: &Spec) -> Toolbox {
        Toolbox::open(spec, HashMap::new()).unwrap()
    }

    fn names(spec: &Spec, offering: Offering) -> Vec<String> {
        let definitions = toolbox(spec).definitions(offering);
        definitions.into_iter().map(|tool| tool.name).collect()
    }

    fn with_closure(name: &str) -> Spec {
        let closure = ToolDef {
            name: name.to_owned(),
            description: String::new(),
            parameters: json!({"type": "object"}),
        };
        Spec {
            functions: vec![closure],
            ..Spec::default()
        }
    }

    fn refusal(name: &str, arguments: Value, offering: Offering) -> Option<String> {
        let call = Call::new("", name, arguments);
        toolbox(&Spec::default()).resolve(&call, offering).err()
    }

    #[test]
    fn closures_come_first_and_the_built_in_tools_keep_their_order() {
        let expected = [
            "lookup",
            "read_file",
            "write_file",
            "edit_file",
            "list_dir",
            "search",
            "shell",
            "ask_human",
        ];

        assert_eq!(names(&with_closure("lookup"), Offering::All), expected);
    }

    #[test]
    fn a_definition_is_these_exact_bytes() {
        let definitions = toolbox(&Spec::default()).definitions(Offering::ReadOnly);

        assert_eq!(
            definitions[0].parameters.to_string(),
            concat!(
                r#"{"type":"object","properties":{"path":{"type":"string"},"#,
                r#""offset":{"type":"integer"},"limit":{"type":"integer"}},"required":["path"]}"#
            )
        );
    }

    #[test]
    fn a_closure_with_the_name_of_a_reading_tool_is_still_opaque() {
        let read_only = names(&with_closure("search"), Offering::ReadOnly);

        assert_eq!(read_only, ["read_file", "list_dir"]);
    }

    #[test]
    fn without_file_tools_the_model_can_still_ask() {
        let spec = Spec {
            file_tools: false,
            ..Spec::default()
        };

        assert_eq!(names(&spec, Offering::All), ["ask_human"]);
    }

    #[test]
    fn a_command_is_refused_only_where_nobody_could_approve_it() {
        let list = json!({"command": "ls"});

        let unattended = refusal("shell", list.clone(), Offering::WithoutApproval);

        assert!(unattended.unwrap().contains("--autonomous"));
        assert_eq!(refusal("shell", list, Offering::All), None);
    }

    #[test]
    fn arguments_that_belong_to_another_tool_are_pointed_out() {
        let edit = json!({"path": "a", "old": "b", "new": "c"});

        let refusal = refusal("write_file", edit, Offering::All).unwrap();

        assert!(refusal.ends_with("Your arguments are those of edit_file"));
    }
}
