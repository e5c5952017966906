//! What each operator and function does to values. None of them panics, whatever it is given.

use std::cmp::Ordering;
use std::fmt;

use serde_json::{Number, Value};

use super::node::Op;

/// Without a limit, a long chain of `+` over a tool's output could use up the memory.
const MAX_STRING_MIB: usize = 16;

/// Why an operation has no result.
#[derive(Debug, PartialEq)]
pub(super) enum ValueFault {
    DivisionByZero,
    Overflow,
    StringTooLong,
    IndexOutside {
        index: i64,
        length: usize,
    },
    ToolFailed(String),
    /// This cannot happen to an expression that was checked.
    Mistyped,
}

type Evaluated = Result<Value, ValueFault>;

/// `left op right`. For `&&` and `||`, the caller has found that the left side does not decide.
pub(super) fn apply(op: Op, left: Value, right: Value) -> Evaluated {
    match op {
        Op::And | Op::Or => Ok(right),
        Op::Equal => Ok(Value::Bool(equal(&left, &right))),
        Op::NotEqual => Ok(Value::Bool(!equal(&left, &right))),
        Op::Less => compare(&left, &right, Ordering::is_lt),
        Op::LessOrEqual => compare(&left, &right, Ordering::is_le),
        Op::Greater => compare(&left, &right, Ordering::is_gt),
        Op::GreaterOrEqual => compare(&left, &right, Ordering::is_ge),
        Op::Add => add(left, &right),
        Op::Subtract => subtract(&left, &right),
        Op::Multiply => arithmetic(&left, &right, i64::checked_mul, std::ops::Mul::mul),
        Op::Divide | Op::Remainder if right.as_f64() == Some(0.0) => {
            Err(ValueFault::DivisionByZero)
        }
        Op::Divide => arithmetic(&left, &right, i64::checked_div, std::ops::Div::div),
        Op::Remainder => arithmetic(&left, &right, i64::checked_rem, std::ops::Rem::rem),
    }
}

pub(super) fn not(operand: &Value) -> Evaluated {
    let truth = operand.as_bool().ok_or(ValueFault::Mistyped)?;
    Ok(Value::Bool(!truth))
}

pub(super) fn negate(operand: &Value) -> Evaluated {
    subtract(&Value::from(0), operand)
}

pub(super) fn field(object: &Value, name: &str) -> Evaluated {
    object.get(name).cloned().ok_or(ValueFault::Mistyped)
}

pub(super) fn item(array: &Value, index: &Value) -> Evaluated {
    let items = array.as_array().ok_or(ValueFault::Mistyped)?;
    let index = index.as_i64().ok_or(ValueFault::Mistyped)?;
    let length = items.len();
    match usize::try_from(index) {
        Ok(position) if position < length => Ok(items[position].clone()),
        _ => Err(ValueFault::IndexOutside { index, length }),
    }
}

pub(super) fn len(operand: &Value) -> Evaluated {
    match operand {
        Value::String(text) => Ok(text.chars().count().into()),
        Value::Array(items) => Ok(items.len().into()),
        _ => Err(ValueFault::Mistyped),
    }
}

pub(super) fn contains(whole: &Value, part: &Value) -> Evaluated {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => Ok(whole.contains(part).into()),
        (Value::Array(items), _) => Ok(items.iter().any(|item| equal(item, part)).into()),
        _ => Err(ValueFault::Mistyped),
    }
}

fn add(left: Value, right: &Value) -> Evaluated {
    match (left, right) {
        (Value::String(left), Value::String(right)) => {
            if left.len() + right.len() > MAX_STRING_MIB << 20 {
                return Err(ValueFault::StringTooLong);
            }
            Ok(Value::String(left + right))
        }
        (left, _) => arithmetic(&left, right, i64::checked_add, std::ops::Add::add),
    }
}

fn subtract(left: &Value, right: &Value) -> Evaluated {
    arithmetic(left, right, i64::checked_sub, std::ops::Sub::sub)
}

/// Two ints give an int. Any other two numbers give a float.
fn arithmetic(
    left: &Value,
    right: &Value,
    on_ints: fn(i64, i64) -> Option<i64>,
    on_floats: fn(f64, f64) -> f64,
) -> Evaluated {
    let result = if let (Some(left), Some(right)) = (left.as_i64(), right.as_i64()) {
        on_ints(left, right).map(Number::from)
    } else if let (Some(left), Some(right)) = (left.as_f64(), right.as_f64()) {
        // JSON has no infinity, so a float that overflows gives `None` as well.
        Number::from_f64(on_floats(left, right))
    } else {
        return Err(ValueFault::Mistyped);
    };
    result.map(Value::Number).ok_or(ValueFault::Overflow)
}

fn compare(left: &Value, right: &Value, is_wanted: fn(Ordering) -> bool) -> Evaluated {
    let ordering = order(left, right).ok_or(ValueFault::Mistyped)?;
    Ok(Value::Bool(is_wanted(ordering)))
}

/// Unlike JSON's own equality, this takes `1` and `1.0` for the same, in arrays too.
fn equal(left: &Value, right: &Value) -> bool {
    if let (Value::Array(left), Value::Array(right)) = (left, right) {
        let mut pairs = left.iter().zip(right);
        return left.len() == right.len() && pairs.all(|(left, right)| equal(left, right));
    }
    match order(left, right) {
        Some(ordering) => ordering.is_eq(),
        None => left == right,
    }
}

/// Only strings and numbers have an order.
fn order(left: &Value, right: &Value) -> Option<Ordering> {
    if let (Value::String(left), Value::String(right)) = (left, right) {
        return Some(left.cmp(right));
    }
    // As floats, two large ints that differ could be equal.
    if let (Some(left), Some(right)) = (left.as_i64(), right.as_i64()) {
        return Some(left.cmp(&right));
    }
    left.as_f64()?.partial_cmp(&right.as_f64()?)
}

impl fmt::Display for ValueFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DivisionByZero => formatter.write_str("division by zero"),
            Self::Overflow => formatter.write_str("the number overflowed"),
            Self::StringTooLong => write!(formatter, "a string grew past {MAX_STRING_MIB} MiB"),
            Self::IndexOutside { index, length } => {
                write!(formatter, "index {index} is outside an array of {length}")
            }
            Self::ToolFailed(why) => formatter.write_str(why),
            Self::Mistyped => formatter.write_str("a value has the wrong type"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_int_equals_its_float_in_an_array_too() {
        assert!(equal(&json!([1, 2]), &json!([1.0, 2.0])));
        assert!(!equal(&json!([1, 2]), &json!([1.0])));
    }

    #[test]
    fn large_ints_that_differ_by_one_are_not_equal() {
        assert!(!equal(&json!(i64::MAX), &json!(i64::MAX - 1)));
    }

    #[test]
    fn a_float_that_overflows_is_a_fault() {
        let product = apply(Op::Multiply, json!(1e308), json!(10));

        assert_eq!(product, Err(ValueFault::Overflow));
    }

    #[test]
    fn an_index_has_to_lie_within_its_array() {
        let array = json!(["only"]);

        assert_eq!(item(&array, &json!(0)), Ok(json!("only")));
        for index in [-1, 1] {
            let fault = ValueFault::IndexOutside { index, length: 1 };
            assert_eq!(item(&array, &json!(index)), Err(fault));
        }
    }

    #[test]
    fn a_string_grows_to_its_limit_and_no_further() {
        let longest = json!("x".repeat(MAX_STRING_MIB << 20));

        assert!(add(longest.clone(), &json!("")).is_ok());
        assert_eq!(add(longest, &json!("x")), Err(ValueFault::StringTooLong));
    }
}
