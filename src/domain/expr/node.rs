//! The parts of a checked expression. They are stored in the journal, so their JSON is fixed.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A node's place in its expression's list.
pub type NodeId = usize;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    Literal(Value),
    /// A field of the state, by its path.
    State(Vec<String>),
    Array(Vec<NodeId>),
    /// `object.name`
    Field(NodeId, String),
    /// `array[index]`
    Index(NodeId, NodeId),
    Not(NodeId),
    Negate(NodeId),
    /// A first operand, and operators of one precedence that apply to it from the left.
    Chain(NodeId, Vec<(Op, NodeId)>),
    Len(NodeId),
    /// `contains(whole, part)`
    Contains(NodeId, NodeId),
    /// A tool's name and its arguments.
    Tool(String, Vec<NodeId>),
}

/// An operator between two operands. It parses from its symbol, and prints as it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[strum(serialize = "||")]
    Or,
    #[strum(serialize = "&&")]
    And,
    #[strum(serialize = "==")]
    Equal,
    #[strum(serialize = "!=")]
    NotEqual,
    #[strum(serialize = "<")]
    Less,
    #[strum(serialize = "<=")]
    LessOrEqual,
    #[strum(serialize = ">")]
    Greater,
    #[strum(serialize = ">=")]
    GreaterOrEqual,
    #[strum(serialize = "+")]
    Add,
    #[strum(serialize = "-")]
    Subtract,
    #[strum(serialize = "*")]
    Multiply,
    #[strum(serialize = "/")]
    Divide,
    #[strum(serialize = "%")]
    Remainder,
}
