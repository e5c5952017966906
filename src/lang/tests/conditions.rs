//! What conditions evaluate to.

use serde_json::json;

use super::{evaluate, program_with};
use crate::domain::expr::{AnsweredCall, ConditionCall};
use crate::domain::{Condition, Program};

fn on_sample_state(source: &str) -> Condition {
    let program = program_with(r#"state { count: 7, report: { tags: ["a"] } }"#);
    evaluate(source, &program)
}

#[track_caller]
fn assert_holds(source: &str) {
    assert!(on_sample_state(source).holds, "{source}");
}

#[test]
fn operators_have_the_usual_precedence() {
    assert_holds("1 + 2 * 3 == state.count");
    assert_holds("2 * 3 + 1 == state.count");
    assert_holds("true || false && false");
    assert_holds("!(1 > 2) == -state.count < 0");
}

#[test]
fn operators_of_one_precedence_apply_from_the_left() {
    assert_holds("10 - 2 - 1 == 7");
}

#[test]
fn only_a_division_of_two_ints_gives_an_int() {
    assert_holds("7 / 2 == 3 && 7 % 4 == 3");
    assert_holds("7.0 / 2 == 3.5");
}

#[test]
fn contains_looks_for_an_item_in_an_array() {
    assert_holds(r#"contains(state.report.tags, "a") && !contains(state.report.tags, "")"#);
}

#[test]
fn len_counts_characters_and_not_bytes() {
    assert_holds(r#"len(state.report.tags[0] + "é") == 2"#);
}

#[test]
fn a_right_side_that_cannot_matter_is_not_evaluated() {
    assert_holds("true || 1 / 0 == 1");
    assert_holds("!(false && 1 / 0 == 1)");
}

#[test]
fn a_division_by_zero_makes_it_false_and_is_shown_after_the_values() {
    let condition = on_sample_state("state.count / 0 == 1");

    assert!(!condition.holds);
    assert_eq!(condition.values, "state.count = 7, error: division by zero");
}

#[test]
fn an_overflow_makes_it_false() {
    let condition = on_sample_state("-9223372036854775808 / -1 > 0");

    assert!(!condition.holds);
    assert_eq!(condition.values, "error: the number overflowed");
}

fn with_a_tool_in_until() -> Program {
    program_with(
        r#"state { done: false }
        tools { tool uses(word: string) -> int { shell "true" } }
        until { uses("old") == 0 || state.done }"#,
    )
}

#[test]
fn a_condition_names_the_call_that_it_needs_and_then_uses_its_result() {
    let program = with_a_tool_in_until();
    let until = program.until.unwrap();

    let call = until.test(&program.state, &[]).unwrap_err();
    let expected = ConditionCall {
        tool: "uses".to_owned(),
        arguments: vec![json!("old")],
    };
    assert_eq!(call, expected);

    let result = Ok(json!(0));
    let answered = [AnsweredCall { call, result }];
    let condition = until.test(&program.state, &answered).unwrap();
    assert!(condition.holds);
    assert_eq!(condition.values, r#"uses("old") = 0"#);
}

#[test]
fn one_alternative_that_reads_only_the_state_is_enough_to_hold_by_state() {
    let until = with_a_tool_in_until().until.unwrap();

    assert!(until.holds_by_state(&json!({"done": true})));
    assert!(!until.holds_by_state(&json!({"done": false})));
}
