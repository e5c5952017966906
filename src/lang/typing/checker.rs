//! The walk through an expression. The rules for calls are in `calls.rs`.
//!
//! A method returns `None` after an error that has been reported, and its caller then reports
//! nothing more about that part. The parts beside it are still checked, so that one run shows
//! every error, and each only once.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::{names, operators};
use crate::domain::expr::{Expr, Node, NodeId, Op};
use crate::domain::{ProgramTool, Type};
use crate::lang::ast::{ChainLink, Expression, ExpressionKind, Identifier, SourceSpan, Spanned};
use crate::lang::diagnostic::Diagnostics;

pub struct TypeChecker<'a> {
    source: &'a str,
    state: &'a Value,
    /// By name. They are in order, so that a slip always gets the same guess.
    pub(super) tools: BTreeMap<&'a str, &'a ProgramTool>,
    /// The types of the state's fields that have been read, by their path. Without them, each use
    /// of a long array would go through it again.
    field_types: HashMap<Vec<String>, Type>,
    /// The nodes of the condition at hand.
    nodes: Vec<Node>,
    pub(super) diagnostics: &'a mut Diagnostics,
}

/// An expression that has been checked and lowered.
pub(super) struct TypedNode {
    pub id: NodeId,
    pub ty: Type,
}

impl<'a> TypeChecker<'a> {
    pub fn new(
        source: &'a str,
        state: &'a Value,
        tools: &'a [ProgramTool],
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let tools_by_name = tools.iter().map(|tool| (tool.name.as_str(), tool));
        Self {
            source,
            state,
            tools: tools_by_name.collect(),
            field_types: HashMap::new(),
            nodes: Vec::new(),
            diagnostics,
        }
    }

    /// Checks a whole condition. `what` names it in an error, such as "an invariant".
    pub fn condition(&mut self, expression: &Expression, what: &str) -> Option<Expr> {
        let root = self.check(expression);
        let nodes = std::mem::take(&mut self.nodes);
        let ty = root?.ty;
        if ty != Type::Bool {
            let message = format!("{what} must be true or false, but this is {ty}");
            return self.refuse(&expression.span, message, "compare it with `==`");
        }
        let source = self.source[expression.span.clone()].to_owned();
        Some(Expr { source, nodes })
    }

    pub(super) fn check(&mut self, expression: &Expression) -> Option<TypedNode> {
        let span = &expression.span;
        match &expression.value {
            ExpressionKind::Literal(value) => {
                Some(self.add(Node::Literal(value.clone()), Type::of(value)))
            }
            ExpressionKind::Name(name) => {
                let label = names::advice_for_bare_name(name, self.state);
                self.refuse(span, format!("`{name}` is not known here"), label)
            }
            ExpressionKind::Object(_) => {
                let message = "an object can be written only in `state`";
                self.refuse(span, message, "compare its fields")
            }
            ExpressionKind::Array(items) => self.array(items),
            ExpressionKind::Call { name, arguments } => self.call(name, arguments, span),
            ExpressionKind::Field { object, name } => match names::state_path(expression) {
                Some(path) => self.state_field(&path, span),
                None => self.field(object, name),
            },
            ExpressionKind::Index { array, index } => self.index(array, index),
            ExpressionKind::Not(operand) => {
                let operand = self.check_as(operand, &Type::Bool, "the operand of `!`")?;
                Some(self.add(Node::Not(operand), Type::Bool))
            }
            ExpressionKind::Negate(operand) => self.negate(operand, span),
            ExpressionKind::Chain { first, links } => self.chain(first, links),
        }
    }

    /// Checks an expression that has to be of this type. An int will do for a float.
    pub(super) fn check_as(
        &mut self,
        expression: &Expression,
        wanted: &Type,
        what: &str,
    ) -> Option<NodeId> {
        let TypedNode { id, ty } = self.check(expression)?;
        let widens = ty == Type::Int && *wanted == Type::Float;
        if ty != *wanted && !widens {
            let message = format!("{what} must be {wanted}");
            return self.refuse(&expression.span, message, format!("this is {ty}"));
        }
        Some(id)
    }

    fn array(&mut self, items: &[Expression]) -> Option<TypedNode> {
        let checked: Vec<TypedNode> = items.iter().filter_map(|item| self.check(item)).collect();
        if checked.len() < items.len() {
            return None;
        }

        // As in a literal, one float widens the ints beside it, and an empty array holds strings.
        let item_type = match checked.first() {
            None => Type::String,
            Some(_) if checked.iter().any(|item| item.ty == Type::Float) => Type::Float,
            Some(first) => first.ty.clone(),
        };
        for (item, TypedNode { ty, .. }) in items.iter().zip(&checked) {
            if !operators::are_comparable(ty, &item_type) {
                let message = format!("this array holds {item_type}");
                return self.refuse(&item.span, message, format!("this is {ty}"));
            }
        }
        let ids = checked.iter().map(|item| item.id).collect();
        Some(self.add(Node::Array(ids), Type::Array(Box::new(item_type))))
    }

    /// `state.a.b` is one node, so that evaluating it copies only that field.
    fn state_field(&mut self, path: &[&Identifier], span: &SourceSpan) -> Option<TypedNode> {
        let mut value = self.state;
        let mut written = String::from("state");
        for name in path {
            let Some(field) = value.get(&name.value) else {
                let message = format!("`{written}.{}` is not declared", name.value);
                let label = names::advice_for_field(&written, value, &name.value, self.diagnostics);
                return self.refuse(&(span.start..name.span.end), message, label);
            };
            value = field;
            written = format!("{written}.{}", name.value);
        }

        let path: Vec<String> = path.iter().map(|name| name.value.clone()).collect();
        let known_type = self.field_types.entry(path.clone());
        let ty = known_type.or_insert_with(|| Type::of(value)).clone();
        Some(self.add(Node::State(path), ty))
    }

    fn field(&mut self, object: &Expression, name: &Identifier) -> Option<TypedNode> {
        let object = self.check(object)?;
        let Some(ty) = object.ty.field(&name.value) else {
            let message = format!("{} has no field `{}`", object.ty, name.value);
            return self.refuse(&name.span, message, "no such field");
        };
        Some(self.add(Node::Field(object.id, name.value.clone()), ty.clone()))
    }

    fn index(&mut self, array: &Expression, index: &Expression) -> Option<TypedNode> {
        let checked_array = self.check(array);
        let checked_index = self.check_as(index, &Type::Int, "an index");
        let TypedNode { id, ty } = checked_array?;
        let Type::Array(item_type) = ty else {
            let message = format!("{ty} cannot be indexed");
            return self.refuse(&array.span, message, "only an array can");
        };
        Some(self.add(Node::Index(id, checked_index?), *item_type))
    }

    fn negate(&mut self, operand: &Expression, span: &SourceSpan) -> Option<TypedNode> {
        let TypedNode { id, ty } = self.check(operand)?;
        if !ty.is_number() {
            let message = format!("{ty} cannot be negated");
            return self.refuse(span, message, "`-` takes a number");
        }
        Some(self.add(Node::Negate(id), ty))
    }

    fn chain(&mut self, first: &Expression, links: &[ChainLink]) -> Option<TypedNode> {
        let first = self.check(first);
        let mut type_so_far = first.as_ref().map(|first| first.ty.clone());
        let mut lowered = Vec::new();
        for link in links {
            type_so_far = match (type_so_far, self.check(&link.operand)) {
                (Some(left), Some(right)) => {
                    lowered.push((link.operator.value, right.id));
                    self.operation(&link.operator, &left, &right.ty)
                }
                _ => None,
            };
        }
        Some(self.add(Node::Chain(first?.id, lowered), type_so_far?))
    }

    fn operation(&mut self, operator: &Spanned<Op>, left: &Type, right: &Type) -> Option<Type> {
        let op = operator.value;
        match operators::result_type(op, left, right) {
            Some(ty) => Some(ty),
            None => {
                let message = format!("`{op}` cannot take {left} and {right}");
                self.refuse(&operator.span, message, operators::requirement(op))
            }
        }
    }

    pub(super) fn add(&mut self, node: Node, ty: Type) -> TypedNode {
        let id = self.nodes.len();
        self.nodes.push(node);
        TypedNode { id, ty }
    }

    /// Reports an error, and gives the `None` that stands for one.
    pub(super) fn refuse<T>(
        &mut self,
        span: &SourceSpan,
        message: impl Into<String>,
        label: impl Into<String>,
    ) -> Option<T> {
        self.diagnostics.error(span, message, label);
        None
    }
}
