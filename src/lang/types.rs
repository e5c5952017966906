//! Gives each expression a type, and lowers it to the form that the engine evaluates.

use std::collections::HashMap;

use serde_json::Value;

use super::Diagnostic;
use super::ast::{Expression, Name, Span, Spanned, Syntax};
use super::diagnostic::MAX_SHOWN;
use crate::domain::expr::{Expr, Node, Op};
use crate::domain::{ProgramTool, Type, text};

/// Built-in tools that change nothing, and so may be called by a condition.
const READ_ONLY: [&str; 3] = ["read_file", "list_dir", "search"];

/// A node and its type; `None` after an error that has been reported.
type Typed = Option<(usize, Type)>;

pub struct Checker<'a> {
    source: &'a str,
    state: &'a Value,
    tools: HashMap<&'a str, &'a ProgramTool>,
    /// The types of the state's fields that have been read, so that a long array is gone through once.
    fields: HashMap<String, Type>,
    nodes: Vec<Node>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Checker<'a> {
    pub fn new(
        source: &'a str,
        state: &'a Value,
        tools: &'a [ProgramTool],
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let tools = tools
            .iter()
            .map(|tool| (tool.name.as_str(), tool))
            .collect();
        Self {
            source,
            state,
            tools,
            fields: HashMap::new(),
            nodes: Vec::new(),
            diagnostics,
        }
    }

    pub fn condition(&mut self, expression: &Expression, what: &str) -> Option<Expr> {
        let typed = self.check(expression);
        let nodes = std::mem::take(&mut self.nodes);
        let (_, ty) = typed?;
        if ty != Type::Bool {
            return self.fail(
                &expression.span,
                format!("{what} must be true or false, but this is {ty}"),
                "compare it with `==`",
            );
        }
        Some(Expr {
            source: self.source[expression.span.clone()].to_owned(),
            nodes,
        })
    }

    fn fail<T>(&mut self, span: &Span, message: String, label: impl Into<String>) -> Option<T> {
        self.diagnostics
            .push(Diagnostic::error(span, message, label));
        None
    }

    fn add(&mut self, node: Node, ty: Type) -> Typed {
        self.nodes.push(node);
        Some((self.nodes.len() - 1, ty))
    }

    /// Looking for near names is slow, so it stops where the report does.
    fn near<'n>(&self, name: &str, known: impl Iterator<Item = &'n str>) -> Option<&'n str> {
        text::nearest(
            name,
            known.take(if self.diagnostics.len() < MAX_SHOWN {
                2000
            } else {
                0
            }),
        )
    }

    fn check(&mut self, expression: &Expression) -> Typed {
        let span = &expression.span;
        match &expression.value {
            Syntax::Literal(value) => self.add(Node::Literal(value.clone()), Type::of(value)),
            Syntax::Name(name) => self.fail(
                span,
                format!("`{name}` is not known here"),
                advice_for(name, self.state),
            ),
            Syntax::Object(_) => self.fail(
                span,
                "an object can be written only in `state`".into(),
                "compare its fields",
            ),
            Syntax::Array(items) => self.array(items),
            Syntax::Call(name, arguments) => self.call(name, arguments, span),
            Syntax::Field(..) if let Some(path) = state_path(expression) => {
                self.state_field(&path, span)
            }
            Syntax::Field(object, name) => {
                let (id, ty) = self.check(object)?;
                let fields = if let Type::Object(fields) = &ty {
                    fields.as_slice()
                } else {
                    &[]
                };
                match fields.iter().find(|(field, _)| *field == name.value) {
                    Some((_, field)) => {
                        self.add(Node::Field(id, name.value.clone()), field.clone())
                    }
                    None => self.fail(
                        &name.span,
                        format!("{ty} has no field `{}`", name.value),
                        "no such field",
                    ),
                }
            }
            Syntax::Index(array, index) => {
                let (checked, index) = (
                    self.check(array),
                    self.expect(index, &Type::Int, "an index"),
                );
                match checked? {
                    (id, Type::Array(item)) => self.add(Node::Index(id, index?), *item),
                    (_, ty) => self.fail(
                        &array.span,
                        format!("{ty} cannot be indexed"),
                        "only an array can",
                    ),
                }
            }
            Syntax::Not(operand) => {
                let id = self.expect(operand, &Type::Bool, "the operand of `!`")?;
                self.add(Node::Not(id), Type::Bool)
            }
            Syntax::Negate(operand) => match self.check(operand)? {
                (id, ty) if ty.is_number() => self.add(Node::Negate(id), ty),
                (_, ty) => self.fail(
                    span,
                    format!("{ty} cannot be negated"),
                    "`-` takes a number",
                ),
            },
            Syntax::Chain(first, rest) => self.chain(first, rest),
        }
    }

    fn expect(&mut self, expression: &Expression, wanted: &Type, what: &str) -> Option<usize> {
        match self.check(expression)? {
            (id, ty) if ty == *wanted || (&ty, wanted) == (&Type::Int, &Type::Float) => Some(id),
            (_, ty) => self.fail(
                &expression.span,
                format!("{what} must be {wanted}"),
                format!("this is {ty}"),
            ),
        }
    }

    fn state_field(&mut self, path: &[&Name], span: &Span) -> Typed {
        let (mut value, mut shown) = (self.state, String::from("state"));
        for name in path {
            let Some(field) = value.get(&name.value) else {
                let known = || {
                    value
                        .as_object()
                        .into_iter()
                        .flat_map(|fields| fields.keys().map(String::as_str))
                };
                let label = match self.near(&name.value, known()) {
                    Some(near) => format!("did you mean `{shown}.{near}`?"),
                    None if value.is_object() => "declare it in the `state` block".to_owned(),
                    None if ["length", "len", "size"].contains(&&*name.value) => {
                        format!("type `len({shown})`")
                    }
                    None => format!("`{shown}` has no fields"),
                };
                return self.fail(
                    &(span.start..name.span.end),
                    format!("`{shown}.{}` is not declared", name.value),
                    label,
                );
            };
            (value, shown) = (field, format!("{shown}.{}", name.value));
        }
        let ty = self
            .fields
            .entry(shown)
            .or_insert_with(|| Type::of(value))
            .clone();
        self.add(
            Node::State(path.iter().map(|name| name.value.clone()).collect()),
            ty,
        )
    }

    fn array(&mut self, items: &[Expression]) -> Typed {
        let checked: Vec<_> = items.iter().map(|item| self.check(item)).collect();
        let (ids, types): (Vec<_>, Vec<_>) = checked
            .into_iter()
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .unzip();
        let ty = types
            .iter()
            .find(|ty| **ty == Type::Float)
            .or(types.first())
            .cloned()
            .unwrap_or(Type::String);
        match types
            .iter()
            .zip(items)
            .find(|(other, _)| !comparable(other, &ty))
        {
            Some((other, item)) => self.fail(
                &item.span,
                format!("this array holds {ty}"),
                format!("this is {other}"),
            ),
            None => self.add(Node::Array(ids), Type::Array(Box::new(ty))),
        }
    }

    fn call(&mut self, name: &Name, arguments: &[Expression], span: &Span) -> Typed {
        let tool = self.tools.get(name.value.as_str()).copied();
        let wanted = match (name.value.as_str(), tool) {
            ("len", _) => 1,
            ("contains", _) => 2,
            (_, Some(tool)) => tool.parameters.len(),
            (unknown, None) => {
                let near = self.near(
                    unknown,
                    self.tools.keys().copied().chain(["len", "contains"]),
                );
                let label = near.map_or("declare it in the `tools` block".into(), |near| {
                    format!("did you mean `{near}`?")
                });
                return self.fail(
                    &name.span,
                    format!("`{unknown}` is not a declared tool"),
                    label,
                );
            }
        };
        if arguments.len() != wanted {
            let message = format!(
                "`{}` takes {}",
                name.value,
                crate::domain::units::plural(wanted, "argument")
            );
            return self.fail(span, message, format!("this gives {}", arguments.len()));
        }
        match tool {
            Some(tool) => self.tool_call(tool, arguments, span),
            None => self.function(arguments, span),
        }
    }

    /// `len` has one argument, and `contains` two.
    fn function(&mut self, arguments: &[Expression], span: &Span) -> Typed {
        let checked: Vec<_> = arguments
            .iter()
            .map(|argument| self.check(argument))
            .collect();
        match checked.into_iter().collect::<Option<Vec<_>>>()?.as_slice() {
            [(id, Type::String | Type::Array(_))] => self.add(Node::Len(*id), Type::Int),
            [(whole, Type::String), (part, Type::String)] => {
                self.add(Node::Contains(*whole, *part), Type::Bool)
            }
            [(whole, Type::Array(item)), (part, ty)] if comparable(item, ty) => {
                self.add(Node::Contains(*whole, *part), Type::Bool)
            }
            [(_, whole), (_, part)] => self.fail(
                span,
                format!("{whole} cannot contain {part}"),
                "give a string and a part, or an array and an item",
            ),
            _ => self.fail(
                &arguments[0].span,
                "this has no length".into(),
                "`len` takes a string or an array",
            ),
        }
    }

    fn tool_call(&mut self, tool: &ProgramTool, arguments: &[Expression], span: &Span) -> Typed {
        let argument = |(argument, (name, ty)): (_, &(String, Type))| {
            self.expect(argument, ty, &format!("`{name}`"))
        };
        let ids: Vec<_> = arguments
            .iter()
            .zip(&tool.parameters)
            .map(argument)
            .collect();
        let name = &tool.name;
        if tool.body.is_none() && ["write_file", "edit_file", "ask_human"].contains(&&**name) {
            let label = format!(
                "a condition can call {}, commands and your own tools",
                READ_ONLY.join(", ")
            );
            return self.fail(
                span,
                format!("`{name}` cannot be part of a condition"),
                label,
            );
        }
        match &tool.returns {
            Some(ty) => self.add(
                Node::Tool(name.clone(), ids.into_iter().collect::<Option<_>>()?),
                ty.clone(),
            ),
            None => self.fail(
                span,
                format!("`{name}` returns nothing"),
                "add `-> type` to its declaration",
            ),
        }
    }

    fn chain(&mut self, first: &Expression, rest: &[(Spanned<Op>, Expression)]) -> Typed {
        let (start, mut left) = self.check(first).unzip();
        let mut links = Vec::new();
        for (op, operand) in rest {
            let (id, right) = self.check(operand).unzip();
            links.extend(id.map(|id| (op.value, id)));
            left = left.zip(right).and_then(|(left, right)| {
                result_of(op.value, &left, &right).or_else(|| {
                    let message = format!(
                        "`{}` cannot take {left} and {right}",
                        &self.source[op.span.clone()]
                    );
                    self.fail(&op.span, message, requirement(op.value))
                })
            });
        }
        self.add(Node::Chain(start?, links), left?)
    }
}

/// The names after `state` in `state.a.b`.
fn state_path(mut expression: &Expression) -> Option<Vec<&Name>> {
    let mut path = Vec::new();
    while let Syntax::Field(object, name) = &expression.value {
        path.insert(0, name);
        expression = object;
    }
    matches!(&expression.value, Syntax::Name(name) if name == "state").then_some(path)
}

/// What to type in place of a bare name.
pub fn advice_for(name: &str, state: &Value) -> String {
    match name.to_lowercase().as_str() {
        truth @ ("true" | "false") => format!("type `{truth}`"),
        "state" if name == "state" => "name a field, like `state.done`".to_owned(),
        "state" => "type `state`".to_owned(),
        _ if state.get(name).is_some() => format!("type `state.{name}`"),
        _ => format!("for text, type `\"{name}\"`"),
    }
}

fn comparable(left: &Type, right: &Type) -> bool {
    left == right || left.is_number() && right.is_number()
}

fn result_of(op: Op, left: &Type, right: &Type) -> Option<Type> {
    let both = |ty: Type| *left == ty && *right == ty;
    let numbers = left.is_number() && right.is_number();
    match op {
        Op::And | Op::Or => both(Type::Bool).then_some(Type::Bool),
        Op::Equal | Op::NotEqual => comparable(left, right).then_some(Type::Bool),
        Op::Less | Op::LessOrEqual | Op::Greater | Op::GreaterOrEqual => {
            (numbers || both(Type::String)).then_some(Type::Bool)
        }
        Op::Add if both(Type::String) => Some(Type::String),
        _ => numbers.then(|| {
            if both(Type::Int) {
                Type::Int
            } else {
                Type::Float
            }
        }),
    }
}

fn requirement(op: Op) -> &'static str {
    match op {
        Op::And | Op::Or => "both sides must be bool",
        Op::Equal | Op::NotEqual => "both sides must have the same type",
        Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder => "both sides must be numbers",
        _ => "both sides must be numbers, or both strings",
    }
}
