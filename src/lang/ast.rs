//! The syntax tree. Everything in it knows its place in the source.

use std::ops::Range;

use serde_json::Value;

use crate::domain::expr::Op;

pub type Span = Range<usize>;

#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

pub type Name = Spanned<String>;
pub type Expression = Spanned<Syntax>;

#[derive(Debug)]
pub struct Block {
    pub word: Name,
    pub body: Body,
}

#[derive(Debug)]
pub enum Body {
    Strings(Vec<Name>),
    Record(Vec<(Name, Expression)>),
    Conditions(Vec<Expression>),
    Tools(Vec<Tool>),
}

#[derive(Debug)]
pub struct Tool {
    pub name: Name,
    pub description: String,
    pub parameters: Vec<(Name, TypeName)>,
    pub returns: Option<TypeName>,
    pub body: Option<String>,
}

#[derive(Debug)]
pub enum TypeName {
    Named(Name),
    Array(Box<TypeName>),
    Object(Vec<(Name, TypeName)>),
}

#[derive(Debug)]
pub enum Syntax {
    Literal(Value),
    Name(String),
    Array(Vec<Expression>),
    Object(Vec<(Name, Expression)>),
    Call(Name, Vec<Expression>),
    Field(Box<Expression>, Name),
    Index(Box<Expression>, Box<Expression>),
    Not(Box<Expression>),
    Negate(Box<Expression>),
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expression>, Vec<(Spanned<Op>, Expression)>),
}
