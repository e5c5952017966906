//! Builds the syntax tree of a block, and of the tools and types that a `tools` block declares.

use super::expressions::{expressions, fields};
use super::grammar::{ParseChildren, ParseNode, Rule, identifier};
use super::strings::string;
use crate::domain::{FileAccess, HelperKind, text};
use crate::lang::ast::{
    BlockBody, BlockSyntax, BodySyntax, HelperSyntax, ToolSyntax, TypeSyntax, TypedName,
};
use crate::lang::diagnostic::Diagnostic;

/// How far above a tool its `///` lines are looked for. Without a limit, a file of many tools on
/// one line would take quadratic time.
const MAX_DESCRIPTION_BYTES: usize = 8 << 10;

pub fn block(node: ParseNode<'_>) -> Result<BlockSyntax, Diagnostic> {
    let rule = node.as_rule();
    let mut children = ParseChildren::of(node);
    let name = identifier(&children.required());
    let body = match rule {
        Rule::record_block => BlockBody::Fields(fields(children.required(), 0)?),
        Rule::condition_block => BlockBody::Conditions(expressions(children, 0)?),
        Rule::tools_block => BlockBody::Tools(children.map(tool).collect::<Result<_, _>>()?),
        _ => BlockBody::Strings(children.map(string).collect::<Result<_, _>>()?),
    };
    Ok(BlockSyntax { name, body })
}

fn tool(node: ParseNode<'_>) -> Result<ToolSyntax, Diagnostic> {
    let description = description_above(&node);
    let mut children = ParseChildren::of(node);
    let _keyword = children.required();
    Ok(ToolSyntax {
        description,
        name: identifier(&children.required()),
        parameters: typed_names(children.required()),
        returns: children.optional(Rule::type_).map(type_syntax),
        body: children.optional(Rule::body).map(body).transpose()?,
    })
}

/// To the grammar `///` lines are comments like any other, so they are read from the source.
fn description_above(tool: &ParseNode<'_>) -> String {
    let before = &tool.get_input()[..tool.as_span().start()];
    let before = text::tail(before, MAX_DESCRIPTION_BYTES).trim_end();
    let mut lines = Vec::new();
    for line in before.lines().rev() {
        let Some(words) = line.trim().strip_prefix("///") else {
            break;
        };
        lines.push(words.trim());
    }
    lines.reverse();
    lines.join(" ")
}

fn body(node: ParseNode<'_>) -> Result<BodySyntax, Diagnostic> {
    let mut children = ParseChildren::of(node);
    let keyword = children.required();
    let text = string(children.required())?;
    let kind = match keyword.as_str() {
        "wasm" => HelperKind::Wasm,
        "script" => HelperKind::Script,
        _ => return Ok(BodySyntax::Shell(text.value)),
    };
    let files = match children.last().map(|access| access.as_str()) {
        Some("write") => FileAccess::Write,
        Some(_) => FileAccess::Read,
        None => FileAccess::None,
    };
    Ok(BodySyntax::Helper(HelperSyntax {
        kind,
        path: text,
        files,
    }))
}

fn typed_names(parameters: ParseNode<'_>) -> Vec<TypedName> {
    ParseChildren::of(parameters).map(typed_name).collect()
}

fn typed_name(parameter: ParseNode<'_>) -> TypedName {
    let mut children = ParseChildren::of(parameter);
    TypedName {
        name: identifier(&children.required()),
        ty: type_syntax(children.required()),
    }
}

fn type_syntax(node: ParseNode<'_>) -> TypeSyntax {
    let inner = ParseChildren::of(node).required();
    match inner.as_rule() {
        Rule::name => TypeSyntax::Named(identifier(&inner)),
        Rule::parameters => TypeSyntax::Object(typed_names(inner)),
        _ => TypeSyntax::Array(Box::new(type_syntax(inner))),
    }
}
