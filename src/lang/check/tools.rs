//! The declarations in the `tools` block, and the types that they name.

use std::path::Path;

use super::{duplicates, helpers};
use crate::domain::{MAX_TOOL_NAME_BYTES, McpTool, ProgramTool, Type};
use crate::lang::ast::{BodySyntax, Identifier, ToolSyntax, TypeSyntax, TypedName};
use crate::lang::diagnostic::Diagnostics;
use crate::lang::typing::FUNCTIONS;
use crate::tools::{self, SET_STATE};

/// A body gets its arguments as environment variables. Its shell depends on these, so an argument
/// from the model must not replace them.
const SHELL_VARIABLES: [&str; 8] = [
    "PATH",
    "IFS",
    "ENV",
    "BASH_ENV",
    "HOME",
    "PS4",
    "LD_PRELOAD",
    "LD_LIBRARY_PATH",
];

/// `folder` is the program's own.
pub fn lower(
    declared: &[ToolSyntax],
    folder: &Path,
    diagnostics: &mut Diagnostics,
) -> Vec<ProgramTool> {
    duplicates::refuse(declared.iter().map(|tool| &tool.name), "tool", diagnostics);
    let mut lowered = Vec::new();
    for tool in declared {
        check_declaration(tool, diagnostics);
        let (body, helper) = match &tool.body {
            Some(BodySyntax::Shell(command)) => (Some(command.clone()), None),
            Some(BodySyntax::Helper(it)) => (None, Some(helpers::lower(it, folder, diagnostics))),
            None => (None, None),
        };
        // A helper's arguments are JSON, where any name is harmless.
        if helper.is_none() {
            refuse_shell_variables(&tool.parameters, diagnostics);
        }
        lowered.push(ProgramTool {
            name: tool.name.value.clone(),
            description: tool.description.clone(),
            parameters: resolve_names(&tool.parameters, diagnostics),
            returns: tool.returns.as_ref().map(|ty| resolve(ty, diagnostics)),
            body,
            helper,
        });
    }
    lowered
}

fn check_declaration(tool: &ToolSyntax, diagnostics: &mut Diagnostics) {
    let name = tool.name.value.as_str();
    let span = &tool.name.span;
    if name == SET_STATE || FUNCTIONS.contains(&name) {
        let message = format!("`{name}` is always there, and cannot be declared");
        diagnostics.error(span, message, "choose another name");
    } else if !name.is_ascii() || name.len() > MAX_TOOL_NAME_BYTES {
        let label = format!("use at most {MAX_TOOL_NAME_BYTES} ASCII letters, digits or `_`");
        diagnostics.error(span, "models do not accept this name for a tool", label);
    } else if tool.body.is_none() && McpTool::server_in(name).is_none() {
        check_without_body(tool, diagnostics);
    }
}

fn check_without_body(tool: &ToolSyntax, diagnostics: &mut Diagnostics) {
    let name = &tool.name.value;
    let span = &tool.name.span;
    let Some(built_in) = tools::built_in(name) else {
        // It is only a warning, because a program that the library runs may be given the tool.
        let label = "give it a body, like `{ shell \"...\" }`, or supply it through the library";
        diagnostics.warning(
            span,
            format!("`{name}` is not built in and has no body"),
            label,
        );
        return;
    };
    // Parameters bind by position, so only their number can be wrong.
    let parameters = built_in.parameter_names();
    if !(built_in.required_count()..=parameters.len()).contains(&tool.parameters.len()) {
        let message = format!("the built-in `{name}` takes other parameters");
        diagnostics.error(span, message, format!("it takes {}", parameters.join(", ")));
    }
}

fn refuse_shell_variables(parameters: &[TypedName], diagnostics: &mut Diagnostics) {
    for TypedName { name, .. } in parameters {
        if SHELL_VARIABLES.contains(&name.value.as_str()) {
            let message = format!("`{}` would replace the shell's own variable", name.value);
            diagnostics.error(&name.span, message, "choose another name");
        }
    }
}

fn resolve_names(names: &[TypedName], diagnostics: &mut Diagnostics) -> Vec<(String, Type)> {
    duplicates::refuse(names.iter().map(|typed| &typed.name), "name", diagnostics);
    names
        .iter()
        .map(|typed| (typed.name.value.clone(), resolve(&typed.ty, diagnostics)))
        .collect()
}

fn resolve(ty: &TypeSyntax, diagnostics: &mut Diagnostics) -> Type {
    match ty {
        TypeSyntax::Named(name) => named_type(name, diagnostics),
        TypeSyntax::Array(item) => Type::Array(Box::new(resolve(item, diagnostics))),
        TypeSyntax::Object(fields) => Type::Object(resolve_names(fields, diagnostics)),
    }
}

/// Another language's name is an error, but stands for the type that was meant, so that the uses
/// of the tool are not reported as well.
fn named_type(name: &Identifier, diagnostics: &mut Diagnostics) -> Type {
    let meant = match name.value.to_lowercase().as_str() {
        "int" | "integer" | "i32" | "i64" => Type::Int,
        "float" | "number" | "double" | "f64" => Type::Float,
        "bool" | "boolean" => Type::Bool,
        _ => Type::String,
    };
    if meant.to_string() != name.value {
        let label = format!(
            "did you mean `{meant}`? \
             The types are string, int, float, bool, [type] and {{ name: type }}"
        );
        diagnostics.error(&name.span, format!("`{}` is not a type", name.value), label);
    }
    meant
}
