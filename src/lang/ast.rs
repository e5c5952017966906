//! The syntax tree. Everything in it that can be wrong knows its place in the source.

use std::ops::Range;

use serde_json::Value;

use crate::domain::expr::Op;
use crate::domain::{FileAccess, HelperKind};

/// A program's blocks, in the order of the source.
///
/// A block that is missing reads as an empty one. Of a block that appears twice, the first counts.
pub struct ProgramSyntax {
    pub blocks: Vec<BlockSyntax>,
}

impl ProgramSyntax {
    pub fn strings(&self, block: BlockName) -> &[Spanned<String>] {
        match self.body(block) {
            Some(BlockBody::Strings(strings)) => strings,
            _ => &[],
        }
    }

    pub fn fields(&self, block: BlockName) -> &[FieldSyntax] {
        match self.body(block) {
            Some(BlockBody::Fields(fields)) => fields,
            _ => &[],
        }
    }

    pub fn conditions(&self, block: BlockName) -> &[Expression] {
        match self.body(block) {
            Some(BlockBody::Conditions(conditions)) => conditions,
            _ => &[],
        }
    }

    pub fn tools(&self) -> &[ToolSyntax] {
        match self.body(BlockName::Tools) {
            Some(BlockBody::Tools(tools)) => tools,
            _ => &[],
        }
    }

    fn body(&self, wanted: BlockName) -> Option<&BlockBody> {
        let mut blocks = self.blocks.iter();
        let block = blocks.find(|block| block.name.value == wanted.as_ref())?;
        Some(&block.body)
    }
}

/// In the order in which a diagnostic lists them. The grammar has the same words.
#[derive(Clone, Copy, strum::AsRefStr, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum BlockName {
    Task,
    State,
    Tools,
    Invariant,
    Strategy,
    Until,
    Fallback,
    Model,
    Limits,
    Verify,
}

pub struct BlockSyntax {
    pub name: Identifier,
    pub body: BlockBody,
}

pub enum BlockBody {
    Strings(Vec<Spanned<String>>),
    Fields(Vec<FieldSyntax>),
    Conditions(Vec<Expression>),
    Tools(Vec<ToolSyntax>),
}

/// `name: value`
pub struct FieldSyntax {
    pub name: Identifier,
    pub value: Expression,
}

/// `tool name(parameters) -> returns { body }`
pub struct ToolSyntax {
    pub name: Identifier,
    /// The `///` lines above it, joined.
    pub description: String,
    pub parameters: Vec<TypedName>,
    pub returns: Option<TypeSyntax>,
    pub body: Option<BodySyntax>,
}

pub enum BodySyntax {
    /// `shell "command"`
    Shell(String),
    Helper(HelperSyntax),
}

/// `wasm "path" files read`
pub struct HelperSyntax {
    pub kind: HelperKind,
    pub path: Spanned<String>,
    pub files: FileAccess,
}

/// `name: type`, as a tool's parameter or as a field of an object type.
pub struct TypedName {
    pub name: Identifier,
    pub ty: TypeSyntax,
}

pub enum TypeSyntax {
    Named(Identifier),
    Array(Box<TypeSyntax>),
    Object(Vec<TypedName>),
}

pub type Expression = Spanned<ExpressionKind>;

pub enum ExpressionKind {
    Literal(Value),
    Name(String),
    Array(Vec<Expression>),
    Object(Vec<FieldSyntax>),
    Call {
        name: Identifier,
        arguments: Vec<Expression>,
    },
    Field {
        object: Box<Expression>,
        name: Identifier,
    },
    Index {
        array: Box<Expression>,
        index: Box<Expression>,
    },
    Not(Box<Expression>),
    Negate(Box<Expression>),
    /// Operators of one precedence, applied from the left. It is flat, so that a sum of any length
    /// costs no stack.
    Chain {
        first: Box<Expression>,
        links: Vec<ChainLink>,
    },
}

/// An operator, with the operand to its right.
pub struct ChainLink {
    pub operator: Spanned<Op>,
    pub operand: Expression,
}

pub type Identifier = Spanned<String>;

/// A range of bytes in the source.
pub type SourceSpan = Range<usize>;

pub struct Spanned<T> {
    pub value: T,
    pub span: SourceSpan,
}
