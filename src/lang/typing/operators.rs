//! The types that each operator takes and gives.

use crate::domain::Type;
use crate::domain::expr::Op;

/// `None` if the operator cannot take these two.
pub fn result_type(op: Op, left: &Type, right: &Type) -> Option<Type> {
    let both_are = |ty: Type| *left == ty && *right == ty;
    let are_numbers = left.is_number() && right.is_number();
    match op {
        Op::And | Op::Or => both_are(Type::Bool).then_some(Type::Bool),
        Op::Equal | Op::NotEqual => are_comparable(left, right).then_some(Type::Bool),
        Op::Less | Op::LessOrEqual | Op::Greater | Op::GreaterOrEqual => {
            let have_an_order = are_numbers || both_are(Type::String);
            have_an_order.then_some(Type::Bool)
        }
        Op::Add if both_are(Type::String) => Some(Type::String),
        Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder => {
            if both_are(Type::Int) {
                return Some(Type::Int);
            }
            are_numbers.then_some(Type::Float)
        }
    }
}

/// What [`result_type`] asks of the operands, for the label of an error.
pub fn requirement(op: Op) -> &'static str {
    match op {
        Op::And | Op::Or => "both sides must be bool",
        Op::Equal | Op::NotEqual => "both sides must have the same type",
        Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder => "both sides must be numbers",
        Op::Add | Op::Less | Op::LessOrEqual | Op::Greater | Op::GreaterOrEqual => {
            "both sides must be numbers, or both strings"
        }
    }
}

/// Whether values of these two types can be equal.
pub fn are_comparable(left: &Type, right: &Type) -> bool {
    left == right || (left.is_number() && right.is_number())
}
