//! One walk through an expression, which remembers what it read so that a person can see why.

use serde_json::Value;

use super::node::{Node, NodeId, Op};
use super::operators::{self, ValueFault};
use crate::domain::text;

/// The values that a condition read go into the journal at every step and onto one line of the
/// screen, so there are few of them, and each is short.
const MAX_VALUES_SHOWN: usize = 16;
const MAX_CHARS_SHOWN: usize = 80;
const MAX_ARGUMENTS_SHOWN: usize = 4;

pub(super) struct Evaluation<'a> {
    nodes: &'a [Node],
    state: &'a Value,
    answered: &'a [AnsweredCall],
    /// Each as `state.count = 3`.
    values_read: Vec<String>,
}

/// A tool call that a condition makes.
#[derive(Debug, PartialEq)]
pub struct ConditionCall {
    pub tool: String,
    pub arguments: Vec<Value>,
}

/// A call that has been made, with the tool's result or the reason why it failed.
pub struct AnsweredCall {
    pub call: ConditionCall,
    pub result: Result<Value, String>,
}

/// Why a node has no value.
#[derive(Debug, PartialEq)]
pub(super) enum NoValue {
    Needs(ConditionCall),
    Fault(ValueFault),
}

impl From<ValueFault> for NoValue {
    fn from(fault: ValueFault) -> Self {
        Self::Fault(fault)
    }
}

impl<'a> Evaluation<'a> {
    pub fn new(nodes: &'a [Node], state: &'a Value, answered: &'a [AnsweredCall]) -> Self {
        Self {
            nodes,
            state,
            answered,
            values_read: Vec::new(),
        }
    }

    pub fn value(&mut self, id: NodeId) -> Result<Value, NoValue> {
        let value = match self.nodes.get(id).ok_or(ValueFault::Mistyped)? {
            Node::Literal(value) => value.clone(),
            Node::State(path) => self.state_field(path)?,
            Node::Array(items) => Value::Array(self.values(items)?),
            Node::Field(object, name) => operators::field(&self.value(*object)?, name)?,
            Node::Index(array, index) => {
                operators::item(&self.value(*array)?, &self.value(*index)?)?
            }
            Node::Not(operand) => operators::not(&self.value(*operand)?)?,
            Node::Negate(operand) => operators::negate(&self.value(*operand)?)?,
            Node::Chain(first, links) => self.chain(*first, links)?,
            Node::Len(operand) => operators::len(&self.value(*operand)?)?,
            Node::Contains(whole, part) => {
                operators::contains(&self.value(*whole)?, &self.value(*part)?)?
            }
            Node::Tool(tool, arguments) => self.tool_result(tool, arguments)?,
        };
        Ok(value)
    }

    pub fn into_values_read(self) -> Vec<String> {
        self.values_read
    }

    fn values(&mut self, ids: &[NodeId]) -> Result<Vec<Value>, NoValue> {
        ids.iter().map(|id| self.value(*id)).collect()
    }

    fn state_field(&mut self, path: &[String]) -> Result<Value, ValueFault> {
        let mut value = self.state;
        for name in path {
            value = value.get(name).ok_or(ValueFault::Mistyped)?;
        }
        self.remember(&format!("state.{}", path.join(".")), value);
        Ok(value.clone())
    }

    fn chain(&mut self, first: NodeId, links: &[(Op, NodeId)]) -> Result<Value, NoValue> {
        let mut left = self.value(first)?;
        for &(op, right) in links {
            // The right side may call a tool, which must not run when its result cannot matter.
            let is_decided = (op == Op::And && left == false) || (op == Op::Or && left == true);
            if !is_decided {
                left = operators::apply(op, left, self.value(right)?)?;
            }
        }
        Ok(left)
    }

    fn tool_result(&mut self, tool: &str, arguments: &[NodeId]) -> Result<Value, NoValue> {
        let call = ConditionCall {
            tool: tool.to_owned(),
            arguments: self.values(arguments)?,
        };
        let Some(answer) = self.answered.iter().find(|answer| answer.call == call) else {
            return Err(NoValue::Needs(call));
        };
        let value = answer.result.clone().map_err(ValueFault::ToolFailed)?;

        let arguments = call.arguments.iter().map(Value::to_string);
        let arguments = text::some_of(arguments, MAX_ARGUMENTS_SHOWN);
        self.remember(&format!("{tool}({arguments})"), &value);
        Ok(value)
    }

    fn remember(&mut self, name: &str, value: &Value) {
        if self.values_read.len() >= MAX_VALUES_SHOWN {
            return;
        }
        let value = text::headline(&value.to_string(), MAX_CHARS_SHOWN);
        let reading = format!("{name} = {value}");
        if !self.values_read.contains(&reading) {
            self.values_read.push(reading);
        }
    }
}
