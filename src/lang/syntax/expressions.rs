//! Builds the syntax tree of an expression.
//!
//! Brackets were counted before parsing, but `!!!x` and `x[0][0][0]` nest without any. So `depth`
//! counts the prefixes and suffixes around the node at hand, and holds them to the same limit.

use serde_json::Value;

use super::grammar::{ParseChildren, ParseNode, Rule, identifier, span_of};
use super::precedence;
use super::strings::string;
use super::survey::{MAX_DEPTH, too_deep};
use crate::lang::ast::{ChainLink, Expression, ExpressionKind, FieldSyntax, Spanned};
use crate::lang::diagnostic::Diagnostic;

pub fn expression(node: ParseNode<'_>, depth: usize) -> Result<Expression, Diagnostic> {
    let mut children = ParseChildren::of(node);
    let first = operand(children.required(), depth)?;
    let mut links = Vec::new();
    while let Some(operator) = children.next() {
        let symbol = operator.as_str();
        links.push(ChainLink {
            operator: Spanned {
                value: symbol.parse().expect("the grammar has no other operator"),
                span: span_of(&operator),
            },
            operand: operand(children.required(), depth)?,
        });
    }
    Ok(precedence::group(first, links))
}

pub fn expressions(nodes: ParseChildren<'_>, depth: usize) -> Result<Vec<Expression>, Diagnostic> {
    nodes.map(|node| expression(node, depth)).collect()
}

pub fn fields(object: ParseNode<'_>, depth: usize) -> Result<Vec<FieldSyntax>, Diagnostic> {
    let mut fields = Vec::new();
    for entry in ParseChildren::of(object) {
        let mut children = ParseChildren::of(entry);
        fields.push(FieldSyntax {
            name: identifier(&children.required()),
            value: expression(children.required(), depth)?,
        });
    }
    Ok(fields)
}

/// An atom with its prefixes and suffixes. The suffixes bind tighter.
fn operand(node: ParseNode<'_>, outer_depth: usize) -> Result<Expression, Diagnostic> {
    let start = node.as_span().start();
    let mut children = ParseChildren::of(node);
    let mut prefixes = Vec::new();
    while let Some(prefix) = children.optional(Rule::prefix) {
        prefixes.push(prefix);
    }
    let atom_node = children.required();
    let suffixes: Vec<_> = children.collect();

    let depth = outer_depth + prefixes.len() + suffixes.len();
    // It may be one more than the limit, for the field after `state`.
    if depth > MAX_DEPTH + 1 {
        return Err(too_deep(start));
    }

    let mut operand = atom(atom_node, depth)?;
    for suffix in suffixes {
        operand = with_suffix(operand, suffix, depth)?;
    }
    for prefix in prefixes.iter().rev() {
        operand = with_prefix(prefix, operand);
    }
    Ok(operand)
}

fn with_suffix(
    operand: Expression,
    suffix: ParseNode<'_>,
    depth: usize,
) -> Result<Expression, Diagnostic> {
    let span = operand.span.start..suffix.as_span().end();
    let rule = suffix.as_rule();
    let inner = ParseChildren::of(suffix).required();
    let value = match rule {
        Rule::field => ExpressionKind::Field {
            object: Box::new(operand),
            name: identifier(&inner),
        },
        _ => ExpressionKind::Index {
            array: Box::new(operand),
            // The brackets around an index have been counted as brackets already.
            index: Box::new(expression(inner, depth - 1)?),
        },
    };
    Ok(Spanned { value, span })
}

fn with_prefix(prefix: &ParseNode<'_>, operand: Expression) -> Expression {
    let span = prefix.as_span().start()..operand.span.end;
    let value = match prefix.as_str() {
        "!" => ExpressionKind::Not(Box::new(operand)),
        _ => ExpressionKind::Negate(Box::new(operand)),
    };
    Spanned { value, span }
}

fn atom(node: ParseNode<'_>, depth: usize) -> Result<Expression, Diagnostic> {
    let span = span_of(&node);
    let value = match node.as_rule() {
        Rule::int => ExpressionKind::Literal(int(&node)?),
        Rule::float => ExpressionKind::Literal(float(&node)?),
        Rule::string => ExpressionKind::Literal(Value::String(string(node)?.value)),
        Rule::array => ExpressionKind::Array(expressions(ParseChildren::of(node), depth)?),
        Rule::object => ExpressionKind::Object(fields(node, depth)?),
        Rule::group => expression(ParseChildren::of(node).required(), depth)?.value,
        _ => return named(node, depth),
    };
    Ok(Spanned { value, span })
}

/// A call, `true` or `false`, or a bare name.
fn named(node: ParseNode<'_>, depth: usize) -> Result<Expression, Diagnostic> {
    let span = span_of(&node);
    let mut children = ParseChildren::of(node);
    let name = identifier(&children.required());
    if let Some(arguments) = children.optional(Rule::arguments) {
        let arguments = expressions(ParseChildren::of(arguments), depth)?;
        let value = ExpressionKind::Call { name, arguments };
        return Ok(Spanned { value, span });
    }

    let value = match name.value.as_str() {
        "true" => ExpressionKind::Literal(Value::Bool(true)),
        "false" => ExpressionKind::Literal(Value::Bool(false)),
        _ => ExpressionKind::Name(name.value),
    };
    // The node's own span takes in the white space after the name.
    let span = name.span;
    Ok(Spanned { value, span })
}

fn int(node: &ParseNode<'_>) -> Result<Value, Diagnostic> {
    match node.as_str().parse::<i64>() {
        Ok(number) => Ok(number.into()),
        Err(_) => Err(too_large(node, "an int has 64 bits")),
    }
}

fn float(node: &ParseNode<'_>) -> Result<Value, Diagnostic> {
    match node.as_str().parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number.into()),
        _ => Err(too_large(node, "a float ends near 1e308")),
    }
}

fn too_large(number: &ParseNode<'_>, label: &str) -> Diagnostic {
    Diagnostic::error(&span_of(number), "this number is too large", label)
}
