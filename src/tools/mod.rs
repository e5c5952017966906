//! The tools on offer, and what a call to one of them means.
//!
//! A tool never fails the run. Its error is the observation, and says how to do better.

mod arguments;
mod edit;
mod look;

pub use edit::Edit;
pub use look::Look;
use serde_json::{Map, Value, json};

use crate::domain::{
    Call, LAST_OUTPUT, Program, ProgramTool, Spec, ToolDef, Type, built_in_parameters, text,
};

const BUILT_IN: [(&str, &str); 7] = [
    (
        "read_file",
        "Read a text file. offset is the first line, from 1; limit is a number of lines.",
    ),
    ("write_file", "Create a file, or replace all of it."),
    (
        "edit_file",
        "Replace the text old, which must occur exactly once in the file, with new.",
    ),
    ("list_dir", "List a folder."),
    (
        "search",
        "Find the lines that match a regular expression, in all files or below path.",
    ),
    (
        "shell",
        "Run a shell command. It has no input, and what it starts ends with it.",
    ),
    (
        "ask_human",
        "Ask the person, when the goal is unclear or cannot honestly be met.",
    ),
];

/// A call whose tool exists and whose arguments fit.
pub enum Invocation {
    Look(Look),
    Edit(Edit),
    Shell(String),
    Ask(String),
    SetState(Value),
    /// A program's own command, with its arguments as environment variables.
    Body {
        command: String,
        env: Vec<(String, String)>,
    },
    Function(Value),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    ReadOnly,
    NoShell,
    Full,
}

pub fn offered(spec: &Spec, access: Access) -> Vec<ToolDef> {
    let mut tools: Vec<ToolDef> = match &spec.program {
        Some(program) => {
            let declared = program.tools.iter().map(|tool| declared(tool, spec));
            declared
                .chain([set_state(program)])
                .chain(built_in("ask_human"))
                .collect()
        }
        None => {
            let wanted = BUILT_IN
                .iter()
                .filter(|(name, _)| spec.file_tools || *name == "ask_human");
            spec.functions
                .iter()
                .cloned()
                .chain(wanted.filter_map(|(name, _)| built_in(name)))
                .collect()
        }
    };
    let mut seen = std::collections::HashSet::new();
    tools.retain(|tool| {
        let own = is_own(spec, &tool.name);
        let allowed = match access {
            Access::ReadOnly => !own && ["read_file", "list_dir", "search"].contains(&&*tool.name),
            Access::NoShell => own || !["shell", "execute"].contains(&&*tool.name),
            Access::Full => true,
        };
        allowed && seen.insert(tool.name.clone())
    });
    tools
}

pub fn declaration<'a>(spec: &'a Spec, name: &str) -> Option<&'a ProgramTool> {
    spec.program
        .as_ref()?
        .tools
        .iter()
        .find(|tool| tool.name == name)
}

fn is_own(spec: &Spec, name: &str) -> bool {
    spec.functions.iter().any(|tool| tool.name == name)
        || declaration(spec, name).is_some_and(|tool| tool.body.is_some())
}

fn built_in(name: &str) -> Option<ToolDef> {
    let (names, required) = built_in_parameters(name)?;
    let (_, description) = BUILT_IN
        .iter()
        .find(|(known, _)| *known == name.replace("execute", "shell"))?;
    let kind = |name: &str| json!({"type": if ["offset", "limit"].contains(&name) { "integer" } else { "string" }});
    let properties: Map<_, _> = names
        .iter()
        .map(|name| (name.to_string(), kind(name)))
        .collect();
    let parameters =
        json!({"type": "object", "properties": properties, "required": names[..required]});
    Some(ToolDef {
        name: name.into(),
        description: description.to_string(),
        parameters,
    })
}

fn declared(tool: &ProgramTool, spec: &Spec) -> ToolDef {
    let supplied = spec
        .functions
        .iter()
        .find(|function| function.name == tool.name)
        .cloned();
    let known = supplied
        .or_else(|| built_in(&tool.name))
        .filter(|_| tool.body.is_none());
    let required = built_in_parameters(&tool.name)
        .filter(|_| !is_own(spec, &tool.name))
        .map_or(usize::MAX, |(_, n)| n);
    let mut parameters = Type::Object(tool.parameters.clone()).schema();
    parameters["required"] = tool
        .parameters
        .iter()
        .take(required)
        .map(|(name, _)| name.as_str())
        .collect();
    let description = match known {
        Some(known) if tool.description.is_empty() => known.description,
        _ => tool.description.clone(),
    };
    ToolDef {
        name: tool.name.clone(),
        description,
        parameters,
    }
}

fn set_state(program: &Program) -> ToolDef {
    let mut parameters = Type::of(&program.state).schema();
    parameters["properties"]
        .as_object_mut()
        .and_then(|fields| fields.shift_remove(LAST_OUTPUT));
    ToolDef {
        name: "set_state".into(),
        description: "Change the state. Give only the fields to change.".into(),
        parameters,
    }
}

/// Checks a call against the tools on offer. The error is the observation.
pub fn resolve(spec: &Spec, tools: &[ToolDef], call: &Call) -> Result<Invocation, String> {
    let Some(tool) = tools.iter().find(|tool| tool.name == call.name) else {
        let forms: Vec<_> = tools.iter().map(arguments::signature).collect();
        let withheld = ["shell", "execute"].contains(&&*call.name) && spec.program.is_none();
        let why = if withheld {
            " (a person can allow commands with --autonomous)"
        } else {
            ""
        };
        return Err(format!(
            "there is no tool `{}`{why}. The tools are: {}",
            text::head(&call.name, 80),
            forms.join(", ")
        ));
    };
    let declaration = declaration(spec, &call.name);
    if call.name == "set_state" && spec.program.is_some() {
        return arguments::object(tool, &call.arguments)
            .map(|fields| Invocation::SetState(Value::Object(fields)));
    }
    // A declaration binds a built-in tool's parameters by position, and the model may use either name.
    let usual = built_in_parameters(&call.name)
        .filter(|_| !is_own(spec, &call.name))
        .map_or(&[][..], |(names, _)| names);
    let given = arguments::checked(tool, &call.arguments, usual).map_err(|wrong| {
        let fitting = tools.iter().find(|other| {
            other.name != tool.name && arguments::fit_exactly(other, &call.arguments)
        });
        fitting.map_or(wrong.clone(), |other| {
            format!("{wrong}. Your arguments are those of {}", other.name)
        })
    })?;
    if let Some((declaration, command)) =
        declaration.and_then(|tool| Some((tool, tool.body.clone()?)))
    {
        let variable = |(name, ty): &(String, Type)| {
            let value = given
                .get(name)
                .and_then(|value| ty.accept(value))
                .ok_or_else(|| format!("`{name}` must be {ty}"))?;
            Ok((
                name.clone(),
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), String::from),
            ))
        };
        return Ok(Invocation::Body {
            command,
            env: declaration
                .parameters
                .iter()
                .map(variable)
                .collect::<Result<_, String>>()?,
        });
    }
    if is_own(spec, &call.name) {
        return Ok(Invocation::Function(Value::Object(given)));
    }
    let names: Vec<_> = tool.parameters["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .collect();
    let value = |at: usize| names.get(at).and_then(|name| given.get(*name));
    let text = |at| {
        value(at)
            .map(|value| {
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), String::from)
            })
            .unwrap_or_default()
    };
    let number = |at| {
        value(at)
            .and_then(Value::as_u64)
            .map(|number| number as usize)
    };
    Ok(match call.name.as_str() {
        "read_file" => Invocation::Look(Look::Read {
            path: text(0),
            offset: number(1),
            limit: number(2),
        }),
        "list_dir" => Invocation::Look(Look::List { path: text(0) }),
        "search" => Invocation::Look(Look::Search {
            pattern: text(0),
            path: text(1),
        }),
        "write_file" => Invocation::Edit(Edit {
            path: text(0),
            old: None,
            new: text(1),
        }),
        "edit_file" => Invocation::Edit(Edit {
            path: text(0),
            old: Some(text(1)),
            new: text(2),
        }),
        "ask_human" => Invocation::Ask(text(0)),
        "shell" | "execute" => Invocation::Shell(text(0)),
        name => return Err(format!("`{name}` is declared, but nothing supplies it")),
    })
}
