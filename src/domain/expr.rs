//! Checked expressions and their evaluation.
//!
//! Nodes sit in a flat list and operator chains are n-ary, so neither storing nor evaluating
//! an expression recurses deeper than its parentheses do.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::{Condition, text};

/// The last node is the root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expr {
    pub source: String,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    Literal(Value),
    /// A field of the state, by its path.
    State(Vec<String>),
    Array(Vec<usize>),
    Field(usize, String),
    Index(usize, usize),
    Not(usize),
    Negate(usize),
    Chain(usize, Vec<(Op, usize)>),
    Len(usize),
    Contains(usize, usize),
    Tool(String, Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// A tool call that an expression makes.
pub type ToolCall = (String, Vec<Value>);
/// The calls that have been made so far, with their results.
pub type ToolResults = [(ToolCall, Result<Value, String>)];

#[derive(Debug, PartialEq)]
enum Halt {
    Needs(ToolCall),
    Error(String),
    /// Cannot happen to an expression that was checked.
    Mistyped,
}

impl Expr {
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| {
            if let Node::Tool(name, _) = node {
                Some(name.as_str())
            } else {
                None
            }
        })
    }

    /// Whether the state alone makes it true, whatever its tools would say.
    pub fn holds_by_state(&self, state: &Value) -> bool {
        let ways = match self.nodes.last() {
            Some(Node::Chain(first, rest)) if rest.iter().all(|(op, _)| *op == Op::Or) => {
                rest.iter().map(|(_, id)| *id).chain([*first]).collect()
            }
            _ => vec![self.nodes.len().wrapping_sub(1)],
        };
        let mut run = Evaluation {
            nodes: &self.nodes,
            state,
            results: &[],
            seen: Vec::new(),
        };
        ways.into_iter()
            .any(|way| run.value(way) == Ok(true.into()))
    }

    /// Evaluates the condition, or names the tool call whose result it needs first.
    /// An error, such as a division by zero, makes it false and is shown among its values.
    pub fn test(&self, state: &Value, results: &ToolResults) -> Result<Condition, ToolCall> {
        let mut run = Evaluation {
            nodes: &self.nodes,
            state,
            results,
            seen: Vec::new(),
        };
        let holds = match run.value(self.nodes.len().wrapping_sub(1)) {
            Ok(value) => value == true,
            Err(Halt::Needs(call)) => return Err(call),
            Err(halt) => {
                let why = if let Halt::Error(why) = &halt {
                    why
                } else {
                    "a value has the wrong type"
                };
                run.seen.push(format!("error: {why}"));
                false
            }
        };
        Ok(Condition {
            source: self.source.clone(),
            holds,
            values: run.seen.join(", "),
        })
    }
}

struct Evaluation<'a> {
    nodes: &'a [Node],
    state: &'a Value,
    results: &'a ToolResults,
    seen: Vec<String>,
}

impl Evaluation<'_> {
    fn value(&mut self, id: usize) -> Result<Value, Halt> {
        Ok(match self.nodes.get(id).ok_or(Halt::Mistyped)? {
            Node::Literal(value) => value.clone(),
            Node::State(path) => {
                let value = path
                    .iter()
                    .try_fold(self.state, |value, name| value.get(name))
                    .ok_or(Halt::Mistyped)?;
                self.show(&format!("state.{}", path.join(".")), value);
                value.clone()
            }
            Node::Array(items) => Value::Array(self.values(items)?),
            Node::Field(object, name) => self
                .value(*object)?
                .get(name)
                .ok_or(Halt::Mistyped)?
                .clone(),
            Node::Index(array, index) => {
                let (array, index) = (self.value(*array)?, self.value(*index)?);
                let (items, index) = array.as_array().zip(index.as_i64()).ok_or(Halt::Mistyped)?;
                let item = usize::try_from(index)
                    .ok()
                    .and_then(|index| items.get(index));
                item.ok_or_else(|| {
                    Halt::Error(format!(
                        "index {index} is outside an array of {}",
                        items.len()
                    ))
                })?
                .clone()
            }
            Node::Not(operand) => (!self.value(*operand)?.as_bool().ok_or(Halt::Mistyped)?).into(),
            Node::Negate(operand) => arithmetic(Op::Subtract, &0.into(), &self.value(*operand)?)?,
            Node::Chain(first, rest) => {
                let mut left = self.value(*first)?;
                for (op, right) in rest {
                    left = match (op, left.as_bool()) {
                        (Op::And, Some(false)) | (Op::Or, Some(true)) => left,
                        (Op::And | Op::Or, _) => self.value(*right)?,
                        _ => binary(*op, left, &self.value(*right)?)?,
                    };
                }
                left
            }
            Node::Len(operand) => match self.value(*operand)? {
                Value::String(text) => text.chars().count().into(),
                Value::Array(items) => items.len().into(),
                _ => return Err(Halt::Mistyped),
            },
            Node::Contains(whole, part) => match (self.value(*whole)?, self.value(*part)?) {
                (Value::String(whole), Value::String(part)) => whole.contains(&part).into(),
                (Value::Array(items), part) => items.iter().any(|item| equal(item, &part)).into(),
                _ => return Err(Halt::Mistyped),
            },
            Node::Tool(name, arguments) => {
                let call = (name.clone(), self.values(arguments)?);
                let Some((_, result)) = self.results.iter().find(|(made, _)| *made == call) else {
                    return Err(Halt::Needs(call));
                };
                let value = result.clone().map_err(Halt::Error)?;
                self.show(
                    &format!(
                        "{name}({})",
                        text::some_of(call.1.iter().map(Value::to_string), 4)
                    ),
                    &value,
                );
                value
            }
        })
    }

    fn values(&mut self, ids: &[usize]) -> Result<Vec<Value>, Halt> {
        ids.iter().map(|id| self.value(*id)).collect()
    }

    fn show(&mut self, name: &str, value: &Value) {
        if self.seen.len() < 16 {
            let shown = format!("{name} = {}", text::headline(&value.to_string(), 80));
            if !self.seen.contains(&shown) {
                self.seen.push(shown);
            }
        }
    }
}

fn binary(op: Op, left: Value, right: &Value) -> Result<Value, Halt> {
    let ordered = |test: fn(Ordering) -> bool| {
        order(&left, right)
            .map(|order| test(order).into())
            .ok_or(Halt::Mistyped)
    };
    match op {
        Op::Equal => Ok(equal(&left, right).into()),
        Op::NotEqual => Ok((!equal(&left, right)).into()),
        Op::Less => ordered(Ordering::is_lt),
        Op::LessOrEqual => ordered(Ordering::is_le),
        Op::Greater => ordered(Ordering::is_gt),
        Op::GreaterOrEqual => ordered(Ordering::is_ge),
        _ => match (left, right) {
            (Value::String(left), Value::String(right)) if left.len() + right.len() > 16 << 20 => {
                Err(Halt::Error("a string grew past 16 MiB".into()))
            }
            (Value::String(left), Value::String(right)) => Ok((left + right).into()),
            (left, right) => arithmetic(op, &left, right),
        },
    }
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
        _ if left.is_i64() && right.is_i64() => Some(left.as_i64().cmp(&right.as_i64())),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}

fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .zip(right)
                    .all(|(left, right)| equal(left, right))
        }
        _ => order(left, right).map_or_else(|| left == right, Ordering::is_eq),
    }
}

fn arithmetic(op: Op, left: &Value, right: &Value) -> Result<Value, Halt> {
    let (a, b) = left.as_f64().zip(right.as_f64()).ok_or(Halt::Mistyped)?;
    if b == 0.0 && matches!(op, Op::Divide | Op::Remainder) {
        return Err(Halt::Error("division by zero".into()));
    }
    let result = match (left.as_i64().zip(right.as_i64()), op) {
        (Some((a, b)), Op::Add) => a.checked_add(b).map(Number::from),
        (Some((a, b)), Op::Subtract) => a.checked_sub(b).map(Number::from),
        (Some((a, b)), Op::Multiply) => a.checked_mul(b).map(Number::from),
        (Some((a, b)), Op::Divide) => a.checked_div(b).map(Number::from),
        (Some((a, b)), _) => a.checked_rem(b).map(Number::from),
        (None, Op::Add) => Number::from_f64(a + b),
        (None, Op::Subtract) => Number::from_f64(a - b),
        (None, Op::Multiply) => Number::from_f64(a * b),
        (None, Op::Divide) => Number::from_f64(a / b),
        (None, _) => Number::from_f64(a % b),
    };
    result
        .map(Value::Number)
        .ok_or_else(|| Halt::Error("the number overflowed".into()))
}
