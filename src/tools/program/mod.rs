//! The source of a `.loop` program's tools.
//!
//! A program is offered just what it declares, and the means to set its state and to ask. A
//! declaration either has a body of its own, or gives its parameters to a tool of another source.

mod body;
mod condition;
mod helper;
mod last_output;
mod set_state;

pub use condition::condition_value;
pub use last_output::state_with_last_output;
pub use set_state::{SET_STATE, StateUpdate};

use super::arguments::{ArgumentBinding, as_text};
use super::schema;
use super::source::Supplies;
use super::tool::{Behaviour, Observation, Tool};
use super::{BuiltIn, built_in, built_ins};
use crate::domain::{Error, McpTool, Program, ProgramTool, Result, Spec, ToolDef, Type, text};

/// Enough of an output to show why it is not of the declared type.
const MAX_QUOTED_CHARS: usize = 200;

/// Replaces the other sources' tools with the program's, if the run has a program.
pub fn declare_tools(supplies: &mut Supplies, tools: &mut Vec<Tool>) -> Result<()> {
    let Some(program) = &supplies.spec.program else {
        return Ok(());
    };
    let supplied = std::mem::take(tools);
    for declaration in &program.tools {
        tools.push(match (&declaration.body, &declaration.helper) {
            (Some(command), _) => body::tool(declaration, command),
            (None, Some(helper)) => helper::tool(declaration, helper),
            (None, None) => redeclared(declaration, &supplied, supplies.spec)?,
        });
    }
    tools.push(set_state::tool(program));
    for tool in built_ins() {
        if tool.is_always_offered() {
            tools.push(undeclared(tool.into_tool(), &supplied));
        }
    }
    Ok(())
}

fn with_body(declaration: &ProgramTool, behaviour: Behaviour) -> Tool {
    Tool {
        definition: definition_of(declaration, declaration.parameters.len()),
        binding: ArgumentBinding::Typed(declaration.parameters.clone()),
        behaviour,
    }
}

/// A body's output as the declared type, written so that [`Type::read`] reads it back.
fn typed_output(returns: &Type, output: &str) -> Observation {
    match returns.read(output) {
        Some(value) => Ok(as_text(&value)),
        None => Err(format!(
            "the output is not {returns}: {}",
            text::headline(output, MAX_QUOTED_CHARS)
        )),
    }
}

/// Another source's tool, with the parameters that the program gives it.
fn redeclared(declaration: &ProgramTool, supplied: &[Tool], spec: &Spec) -> Result<Tool> {
    let name = match spec.mcp_tool(&declaration.name) {
        Some((_, tool)) => &tool.definition.name,
        None => &declaration.name,
    };
    // A program may declare a built-in tool that is not on offer otherwise, or by its alias.
    let Some(mut tool) = named(name, supplied).or_else(|| built_in(name).map(BuiltIn::into_tool))
    else {
        return Err(not_supplied(name, spec));
    };
    let required_count = match tool.binding {
        ArgumentBinding::ByPosition { required_count, .. } => required_count,
        _ => declaration.parameters.len(),
    };
    let mut definition = definition_of(declaration, required_count);
    if spec.mcp_tool(name).is_some() {
        check_fits_the_server(&definition, &tool.definition)?;
    }
    if definition.description.is_empty() {
        definition.description = tool.definition.description;
    }
    tool.definition = definition;
    Ok(tool)
}

/// Arguments go to a server by name, so with other parameters every call would fail.
fn check_fits_the_server(declared: &ToolDef, listed: &ToolDef) -> Result<()> {
    if schema::can_stand_for(declared, listed) {
        return Ok(());
    }
    let cause = format!(
        "`{}` is declared with other parameters than its server's",
        declared.name
    );
    Err(Error::input(cause).help(format!("it takes {}", schema::usage(listed))))
}

fn not_supplied(name: &str, spec: &Spec) -> Error {
    if McpTool::server_in(name).is_none() {
        return Error::input(format!("the tool `{name}` is not built in and has no body"))
            .help("give it a body, like { shell \"...\" }, or supply it through the library");
    }
    let offered = Vec::from_iter(spec.mcp_tools().map(|(_, tool)| tool.name_in_a_program()));
    let fix = match text::nearest(name, offered.iter().map(String::as_str)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "give the file that lists its server, with --mcp FILE".to_owned(),
    };
    Error::input(format!("no MCP server has the tool `{name}`")).help(fix)
}

/// A built-in tool that every program has. A closure of the same name does its work, if one is
/// supplied.
fn undeclared(built_in: Tool, supplied: &[Tool]) -> Tool {
    match named(&built_in.definition.name, supplied) {
        Some(tool) => Tool {
            definition: built_in.definition,
            ..tool
        },
        None => built_in,
    }
}

fn named(name: &str, tools: &[Tool]) -> Option<Tool> {
    tools
        .iter()
        .find(|tool| tool.definition.name == name)
        .cloned()
}

/// A declaration as the model sees it. Its first `required_count` parameters are required.
fn definition_of(declaration: &ProgramTool, required_count: usize) -> ToolDef {
    let required = declaration.parameters.iter().take(required_count);
    let mut parameters = Type::Object(declaration.parameters.clone()).schema();
    parameters["required"] = required.map(|(name, _)| name.as_str()).collect();
    ToolDef {
        name: declaration.name.clone(),
        description: declaration.description.clone(),
        parameters,
    }
}

/// The type that a program says a tool returns.
fn return_type<'program>(program: &'program Program, tool: &str) -> Option<&'program Type> {
    declaration_of(program, tool)?.returns.as_ref()
}

fn declaration_of<'program>(
    program: &'program Program,
    tool: &str,
) -> Option<&'program ProgramTool> {
    let mut declarations = program.tools.iter();
    declarations.find(|declaration| declaration.name == tool)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use serde_json::{Value, json};

    use super::*;
    use crate::domain::{Call, Spec};
    use crate::tools::{Invocation, Offering, Toolbox};

    /// A program that declares one tool without a body, whose parameters are strings.
    fn declaring(name: &str, parameters: &[&str]) -> Result<Toolbox> {
        let parameters: Vec<Value> = parameters.iter().map(|name| json!([name, ""])).collect();
        let program = json!({
            "state": {},
            "tools": [{"name": name, "description": "", "parameters": parameters}],
            "invariants": [],
            "limits": [],
        });
        let spec = Spec {
            program: serde_json::from_value(program).unwrap(),
            ..Spec::default()
        };
        Toolbox::open(&spec, HashMap::new())
    }

    #[test]
    fn a_program_is_offered_what_it_declares_and_two_tools_more() {
        let toolbox = declaring("execute", &["line"]).unwrap();

        let definitions = toolbox.definitions(Offering::All);

        let names: Vec<_> = definitions.iter().map(|tool| &tool.name).collect();
        assert_eq!(names, ["execute", "set_state", "ask_human"]);
    }

    #[test]
    fn a_renamed_parameter_of_a_built_in_tool_goes_by_either_name() {
        let toolbox = declaring("write_file", &["file", "text"]).unwrap();

        for name in ["file", "path"] {
            let call = Call::new("", "write_file", json!({name: "a.txt", "text": "b"}));

            let invocation = toolbox.resolve(&call, Offering::All);

            assert!(matches!(invocation, Ok(Invocation::EditsFile(edit)) if edit.path == "a.txt"));
        }
    }

    #[test]
    fn a_declaration_that_nothing_supplies_is_refused() {
        assert!(declaring("deploy", &[]).is_err_and(|error| error.is_bad_input()));
    }
}
