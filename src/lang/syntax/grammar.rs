//! The parser that pest generates from `loop.pest`, and a way to walk the tree that it gives.

use pest::iterators::{Pair, Pairs};

use crate::lang::ast::{Identifier, SourceSpan, Spanned};

#[derive(pest_derive::Parser)]
#[grammar = "lang/syntax/loop.pest"]
pub struct LoopGrammar;

pub type ParseNode<'a> = Pair<'a, Rule>;

/// A node's children in order, without its punctuation.
pub struct ParseChildren<'a> {
    rest: Pairs<'a, Rule>,
}

impl<'a> ParseChildren<'a> {
    pub fn of(node: ParseNode<'a>) -> Self {
        Self {
            rest: node.into_inner(),
        }
    }

    /// The next child, where the grammar leaves no doubt that there is one.
    pub fn required(&mut self) -> ParseNode<'a> {
        self.next().expect("the grammar requires this child")
    }

    /// The next child, if it is of this rule.
    pub fn optional(&mut self, rule: Rule) -> Option<ParseNode<'a>> {
        let upcoming = self.rest.clone().find(has_meaning)?;
        if upcoming.as_rule() != rule {
            return None;
        }
        self.next()
    }
}

impl<'a> Iterator for ParseChildren<'a> {
    type Item = ParseNode<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rest.find(has_meaning)
    }
}

fn has_meaning(node: &ParseNode<'_>) -> bool {
    node.as_rule() != Rule::EOI && punctuation(node.as_rule()).is_none()
}

/// The characters that a rule stands for, if it is punctuation.
pub fn punctuation(rule: Rule) -> Option<&'static str> {
    match rule {
        Rule::open_brace => Some("{"),
        Rule::close_brace => Some("}"),
        Rule::open_paren => Some("("),
        Rule::close_paren => Some(")"),
        Rule::open_bracket => Some("["),
        Rule::close_bracket => Some("]"),
        Rule::comma => Some(","),
        Rule::colon => Some(":"),
        Rule::arrow => Some("->"),
        _ => None,
    }
}

pub fn span_of(node: &ParseNode<'_>) -> SourceSpan {
    node.as_span().start()..node.as_span().end()
}

pub fn identifier(node: &ParseNode<'_>) -> Identifier {
    Spanned {
        value: node.as_str().to_owned(),
        span: span_of(node),
    }
}
