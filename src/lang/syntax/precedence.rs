//! Groups a flat run of operators by how tightly they bind.
//!
//! It recurses once for each level of precedence, and never for the length of the run.

use std::iter::Peekable;
use std::vec;

use crate::domain::expr::Op;
use crate::lang::ast::{ChainLink, Expression, ExpressionKind, Spanned};

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Or,
    And,
    Equality,
    Order,
    Sum,
    Product,
}

/// Makes one chain of the loosest operators, whose operands are the tighter ones between them.
pub fn group(first: Expression, links: Vec<ChainLink>) -> Expression {
    let Some(loosest) = links.iter().map(precedence).min() else {
        return first;
    };
    let mut rest = links.into_iter().peekable();
    let first = Box::new(group_tighter(first, &mut rest, loosest));

    let mut span = first.span.clone();
    let mut links = Vec::new();
    while let Some(ChainLink { operator, operand }) = rest.next() {
        let operand = group_tighter(operand, &mut rest, loosest);
        span.end = operand.span.end;
        links.push(ChainLink { operator, operand });
    }
    let value = ExpressionKind::Chain { first, links };
    Spanned { value, span }
}

/// Groups `first` with the links after it, as far as they bind tighter than `level`.
fn group_tighter(
    first: Expression,
    rest: &mut Peekable<vec::IntoIter<ChainLink>>,
    level: Precedence,
) -> Expression {
    let mut tighter = Vec::new();
    while let Some(link) = rest.next_if(|link| precedence(link) > level) {
        tighter.push(link);
    }
    group(first, tighter)
}

fn precedence(link: &ChainLink) -> Precedence {
    match link.operator.value {
        Op::Or => Precedence::Or,
        Op::And => Precedence::And,
        Op::Equal | Op::NotEqual => Precedence::Equality,
        Op::Less | Op::LessOrEqual | Op::Greater | Op::GreaterOrEqual => Precedence::Order,
        Op::Add | Op::Subtract => Precedence::Sum,
        Op::Multiply | Op::Divide | Op::Remainder => Precedence::Product,
    }
}
