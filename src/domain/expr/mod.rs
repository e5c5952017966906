//! Checked expressions, as a program's conditions and a breakpoint hold them.
//!
//! Nodes sit in a flat list and a chain of operators is one node, so neither storing nor
//! evaluating an expression recurses deeper than its parentheses do. Evaluation calls no tool: it
//! names the call that it needs, and is tried again once the engine has the result.

mod evaluation;
mod node;
mod operators;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Condition;
pub use evaluation::{AnsweredCall, ConditionCall};
use evaluation::{Evaluation, NoValue};
pub use node::{Node, NodeId, Op};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expr {
    pub source: String,
    /// The last node is the root.
    pub nodes: Vec<Node>,
}

impl Expr {
    /// Evaluates the condition, or names the tool call whose result it needs first.
    ///
    /// A fault, such as a division by zero, makes it false and is shown among its values.
    pub fn test(
        &self,
        state: &Value,
        answered: &[AnsweredCall],
    ) -> Result<Condition, ConditionCall> {
        let mut evaluation = Evaluation::new(&self.nodes, state, answered);
        let result = evaluation.value(self.root());
        let mut values = evaluation.into_values_read();
        let holds = match result {
            Ok(value) => value == true,
            Err(NoValue::Needs(call)) => return Err(call),
            Err(NoValue::Fault(fault)) => {
                values.push(format!("error: {fault}"));
                false
            }
        };
        Ok(Condition {
            source: self.source.clone(),
            holds,
            values: values.join(", "),
        })
    }

    /// Whether the state alone makes it true, whatever its tools would say.
    pub fn holds_by_state(&self, state: &Value) -> bool {
        let mut evaluation = Evaluation::new(&self.nodes, state, &[]);
        self.alternatives()
            .into_iter()
            .any(|alternative| evaluation.value(alternative) == Ok(Value::Bool(true)))
    }

    /// The name in each of its tool calls.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Tool(name, _) => Some(name.as_str()),
            _ => None,
        })
    }

    /// The parts of `a || b || c`, or else the whole expression. Any one of them makes it true.
    fn alternatives(&self) -> Vec<NodeId> {
        match self.nodes.last() {
            Some(Node::Chain(first, links)) if links.iter().all(|(op, _)| *op == Op::Or) => {
                let mut alternatives = vec![*first];
                alternatives.extend(links.iter().map(|(_, operand)| *operand));
                alternatives
            }
            _ => vec![self.root()],
        }
    }

    /// Only a damaged journal holds an expression without nodes, which evaluates to a fault.
    fn root(&self) -> NodeId {
        self.nodes.len().saturating_sub(1)
    }
}
