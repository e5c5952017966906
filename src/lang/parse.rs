//! Turns source into a syntax tree.

use pest::Parser;
use pest::iterators::Pair;
use serde_json::Value;

use super::ast::{Block, Body, Expression, Name, Span, Spanned, Syntax, Tool, TypeName};
use super::{Diagnostic, explain};
use crate::domain::expr::Op;

#[derive(pest_derive::Parser)]
#[grammar = "lang/loop.pest"]
struct Grammar;

type Parsed<T> = Result<T, Diagnostic>;
/// Its precedence, its first operand, its finished links, and the operator that waits.
type OpenChain = (
    usize,
    Expression,
    Vec<(Spanned<Op>, Expression)>,
    Spanned<Op>,
);
type Node<'a> = Pair<'a, Rule>;

/// How far above a tool its `///` lines are looked for.
const MAX_DESCRIPTION: usize = 8 << 10;

/// Operators by precedence, loosest first.
const LEVELS: [&[(&str, Op)]; 6] = [
    &[("||", Op::Or)],
    &[("&&", Op::And)],
    &[("==", Op::Equal), ("!=", Op::NotEqual)],
    &[
        ("<", Op::Less),
        ("<=", Op::LessOrEqual),
        (">", Op::Greater),
        (">=", Op::GreaterOrEqual),
    ],
    &[("+", Op::Add), ("-", Op::Subtract)],
    &[("*", Op::Multiply), ("/", Op::Divide), ("%", Op::Remainder)],
];

pub fn program(source: &str) -> Parsed<Vec<Block>> {
    top(Rule::program, source)?.into_iter().map(block).collect()
}

pub fn expression(source: &str) -> Parsed<Expression> {
    let mut found = top(Rule::standalone, source)?;
    expr(found.remove(0), 0)
}

fn top(rule: Rule, source: &str) -> Parsed<Vec<Node<'_>>> {
    explain::survey(source)?;
    let parsed =
        Grammar::parse(rule, source).map_err(|error| explain::syntax_error(source, &error))?;
    Ok(parsed.flat_map(parts).collect())
}

/// A node's children, without punctuation.
fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.into_inner()
        .filter(|part| {
            part.as_rule() != Rule::EOI && explain::punctuation(part.as_rule()).is_none()
        })
        .collect()
}

fn span(node: &Node) -> Span {
    node.as_span().start()..node.as_span().end()
}

fn name(node: &Node) -> Name {
    Spanned {
        value: node.as_str().to_owned(),
        span: span(node),
    }
}

fn block(node: Node) -> Parsed<Block> {
    let rule = node.as_rule();
    let mut rest = parts(node);
    let word = name(&rest.remove(0));
    let body = match rule {
        Rule::record_block => Body::Record(entries(rest.remove(0), 0)?),
        Rule::condition_block => Body::Conditions(exprs(rest, 0)?),
        Rule::tools_block => Body::Tools(rest.into_iter().map(tool).collect::<Parsed<_>>()?),
        _ => Body::Strings(rest.iter().map(string).collect::<Parsed<_>>()?),
    };
    Ok(Block { word, body })
}

fn tool(node: Node) -> Parsed<Tool> {
    let above =
        crate::domain::text::tail(&node.get_input()[..node.as_span().start()], MAX_DESCRIPTION)
            .trim_end()
            .lines()
            .rev();
    let mut description: Vec<_> = above
        .map_while(|line| line.trim().strip_prefix("///"))
        .map(str::trim)
        .collect();
    description.reverse();
    let mut rest = parts(node).split_off(1);
    let (name, parameters) = (name(&rest.remove(0)), parameters(rest.remove(0)));
    let body = rest
        .pop_if(|last| last.as_rule() == Rule::body)
        .map(|body| string(&parts(body)[1]))
        .transpose()?;
    let (returns, body) = (rest.pop().map(type_name), body.map(|body| body.value));
    Ok(Tool {
        name,
        description: description.join(" "),
        parameters,
        returns,
        body,
    })
}

fn parameters(node: Node) -> Vec<(Name, TypeName)> {
    parts(node)
        .into_iter()
        .map(parts)
        .map(|mut pair| (name(&pair[0]), type_name(pair.remove(1))))
        .collect()
}

fn type_name(node: Node) -> TypeName {
    let inner = parts(node).remove(0);
    match inner.as_rule() {
        Rule::name => TypeName::Named(name(&inner)),
        Rule::parameters => TypeName::Object(parameters(inner)),
        _ => TypeName::Array(Box::new(type_name(inner))),
    }
}

fn string(node: &Node) -> Parsed<Name> {
    let raw = node.as_str();
    let mut escapes = raw.char_indices();
    while let Some((at, _)) = escapes.find(|(_, c)| *c == '\\') {
        if let Some((_, c)) = escapes.next().filter(|(_, c)| !"\"\\/bfnrtu".contains(*c)) {
            let start = node.as_span().start() + at;
            let message = format!("`\\{}` is not an escape", if c == '\n' { ' ' } else { c });
            return Err(Diagnostic::error(
                &(start..start + 1 + c.len_utf8()),
                message,
                "write `\\\\` for a backslash",
            ));
        }
    }
    let json: String = raw
        .chars()
        .map(|c| {
            if c < ' ' {
                format!("\\u{:04x}", c as u32)
            } else {
                c.to_string()
            }
        })
        .collect();
    let bad = |_| {
        Diagnostic::error(
            &span(node),
            "this string has a broken `\\u` escape",
            "write four hex digits, like \\u00e9",
        )
    };
    Ok(Spanned {
        value: serde_json::from_str(&json).map_err(bad)?,
        span: span(node),
    })
}

fn entries(object: Node, depth: usize) -> Parsed<Vec<(Name, Expression)>> {
    parts(object)
        .into_iter()
        .map(parts)
        .map(|mut pair| Ok((name(&pair[0]), expr(pair.remove(1), depth)?)))
        .collect()
}

fn exprs(nodes: Vec<Node>, depth: usize) -> Parsed<Vec<Expression>> {
    nodes.into_iter().map(|node| expr(node, depth)).collect()
}

fn expr(node: Node, depth: usize) -> Parsed<Expression> {
    let mut rest = parts(node).into_iter().peekable();
    // Each open chain waits for the operand of its last operator. Their precedence rises towards the top.
    let mut open: Vec<OpenChain> = Vec::new();
    while let Some(node) = rest.next() {
        let mut value = operand(node, depth)?;
        let next = rest.next().and_then(|operator| {
            let find = |(level, ops): (usize, &&[(&str, Op)])| {
                Some((level, ops.iter().find(|op| op.0 == operator.as_str())?.1))
            };
            LEVELS
                .iter()
                .enumerate()
                .find_map(find)
                .map(|(level, value)| {
                    (
                        level,
                        Spanned {
                            value,
                            span: span(&operator),
                        },
                    )
                })
        });
        let tighter = |level: usize| next.as_ref().is_none_or(|(next, _)| level > *next);
        while let Some((_, first, mut links, op)) = open.pop_if(|chain| tighter(chain.0)) {
            let span = first.span.start..value.span.end;
            links.push((op, value));
            value = Spanned {
                value: Syntax::Chain(Box::new(first), links),
                span,
            };
        }
        match (next, open.last_mut()) {
            (None, _) => return Ok(value),
            (Some((level, op)), Some(chain)) if chain.0 == level => {
                chain.2.push((std::mem::replace(&mut chain.3, op), value))
            }
            (Some((level, op)), _) => open.push((level, value, Vec::new(), op)),
        }
    }
    unreachable!("the grammar ends an expression with an operand")
}

fn operand(node: Node, depth: usize) -> Parsed<Expression> {
    let whole = span(&node);
    let mut prefixes = parts(node);
    let mut suffixes = prefixes.split_off(
        prefixes
            .iter()
            .take_while(|part| part.as_rule() == Rule::prefix)
            .count(),
    );
    let depth = depth + prefixes.len() + suffixes.len() - 1;
    // One more than the limit, for the field after `state`.
    if depth > explain::MAX_DEPTH + 1 {
        return Err(explain::too_deep(whole.start));
    }
    let mut value = atom(suffixes.remove(0), depth)?;
    for suffix in suffixes {
        let span = value.span.start..suffix.as_span().end();
        let (rule, inner) = (suffix.as_rule(), parts(suffix).remove(0));
        let syntax = match rule {
            Rule::field => Syntax::Field(Box::new(value), name(&inner)),
            _ => Syntax::Index(Box::new(value), Box::new(expr(inner, depth - 1)?)),
        };
        value = Spanned {
            value: syntax,
            span,
        };
    }
    for prefix in prefixes.iter().rev() {
        let span = prefix.as_span().start()..value.span.end;
        let wrap = if prefix.as_str() == "!" {
            Syntax::Not
        } else {
            Syntax::Negate
        };
        value = Spanned {
            value: wrap(Box::new(value)),
            span,
        };
    }
    Ok(value)
}

fn atom(node: Node, depth: usize) -> Parsed<Expression> {
    let mut span = span(&node);
    let too_large = |label: &str| Diagnostic::error(&span, "this number is too large", label);
    let value = match node.as_rule() {
        Rule::int => Syntax::Literal(
            node.as_str()
                .parse::<i64>()
                .map_err(|_| too_large("an int has 64 bits"))?
                .into(),
        ),
        Rule::float => {
            let number = node
                .as_str()
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite());
            Syntax::Literal(
                number
                    .ok_or_else(|| too_large("a float ends near 1e308"))?
                    .into(),
            )
        }
        Rule::string => Syntax::Literal(string(&node)?.value.into()),
        Rule::array => Syntax::Array(exprs(parts(node), depth)?),
        Rule::object => Syntax::Object(entries(node, depth)?),
        Rule::group => expr(parts(node).remove(0), depth)?.value,
        _ => {
            let mut rest = parts(node);
            let name = name(&rest.remove(0));
            match (rest.pop(), name.value.parse()) {
                (Some(arguments), _) => Syntax::Call(name, exprs(parts(arguments), depth)?),
                (None, truth) => {
                    // The rule's own span takes in the white space after the name.
                    span = name.span;
                    truth.map_or(Syntax::Name(name.value), |truth| {
                        Syntax::Literal(Value::Bool(truth))
                    })
                }
            }
        }
    };
    Ok(Spanned { value, span })
}
