//! What a mistake is answered with, word for word.

use super::{program_with, report};
use crate::lang::condition;

#[test]
fn a_slip_in_a_name_is_shown_with_the_name_that_was_meant() {
    let source = r#"task { "t" }
state { error_count: 0 }
verify { "true" }
invariant {
    state.eror_count < 3
}"#;

    let expected = "\
error: `state.eror_count` is not declared
 --> fix.loop:5:5
  |
5 |     state.eror_count < 3
  |     ^^^^^^^^^^^^^^^^ did you mean `state.error_count`?";
    assert_eq!(report(source), expected);
}

#[test]
fn common_slips_say_what_to_type() {
    let slips = [
        "task { “Fix it” }",
        "state { a: 1 b: 2 }",
        "until { state.a = 1 }",
        "task { \"é漢\" } state { a: True } verify { \"x\" }",
        "TASK { \"t\" }",
        "task { \"t\" }\nuntill { true }",
        "task { \"t\"\nuntil { true }",
        "task { \"t }",
        "task { \"a\\qb\" }",
        "until { state.a and true }",
        "until { 1 + }",
        "tools { tool a(), tool b() }",
        "",
    ];

    insta::assert_snapshot!(slips.map(report).join("\n\n"));
}

#[test]
fn all_type_errors_and_warnings_come_in_one_go() {
    let source = r#"task { "t" }
state { n: 0, tags: ["a"], n: 1 }
limits { max_step: 3, budget: "lots" }
tools {
    tool uses(name: str) -> int { shell "true" }
    tool deploy()
    tool write_file(path: string) -> bool
}
invariant { state.n == "0", len(state.n) > 0, usse("x") > 0, uses(1) > state.tags[0], state.n }
until { state.n >= 0 }"#;

    insta::assert_snapshot!(report(source));
}

#[test]
fn a_model_that_is_refused_has_the_fix_as_its_label() {
    let source = r#"model { "cli:vim" } task { "t" } verify { "true" }"#;

    let expected = r#"error: `cli:vim` names no agent CLI
 --> fix.loop:1:9
  |
1 | model { "cli:vim" } task { "t" } verify { "true" }
  |         ^^^^^^^^^ use cli:claude, cli:codex, cli:opencode or cli:copilot"#;
    assert_eq!(report(source), expected);
}

#[test]
fn a_condition_cannot_edit_and_is_told_what_it_can_call() {
    let source = r#"task { "t" }
tools { tool write_file(path: string, content: string) -> bool }
until { write_file("a", "") }"#;

    let expected = "\
error: `write_file` cannot be part of a condition
 --> fix.loop:3:9
  |
3 | until { write_file(\"a\", \"\") }
  |         ^^^^^^^^^^^^^^^^^^^ a condition can call read_file, list_dir, search, \
commands and your own tools";
    assert_eq!(report(source), expected);
}

#[test]
fn a_condition_can_call_a_body_that_has_the_name_of_an_editing_tool() {
    let source = r#"task { "t" }
tools { tool write_file() -> bool { shell "true" } }
until { write_file() }"#;

    assert_eq!(report(source), "");
}

#[test]
fn the_errors_of_a_breakpoint_fit_on_one_line() {
    let program = program_with("state { count: 0 }");

    assert_eq!(
        condition("count > 1 && !state.count", &program).unwrap_err(),
        "`count` is not known here (type `state.count`); \
         the operand of `!` must be bool (this is int)"
    );
}

fn report_on_until(condition: &str) -> String {
    report(&format!(
        r#"task {{ "t" }} verify {{ "x" }} until {{ {condition} }}"#
    ))
}

fn in_parentheses(depth: usize) -> String {
    format!("{}false{}", "(".repeat(depth), ")".repeat(depth))
}

#[test]
fn nesting_of_64_is_accepted() {
    assert_eq!(report_on_until(&in_parentheses(64)), "");
}

#[test]
fn deeper_nesting_is_refused_with_or_without_brackets() {
    let too_deep = [
        in_parentheses(65),
        in_parentheses(200_000),
        format!("{}true", "!".repeat(100_000)),
        format!("[1]{}", "[0]".repeat(50_000)),
    ];

    for condition in too_deep {
        let report = report_on_until(&condition);
        let headline = report.lines().next();
        assert_eq!(headline, Some("error: this is nested deeper than 64"));
    }
}

#[test]
fn a_long_chain_of_operators_is_not_nesting() {
    let sum = format!("0{} < 0", " + 1".repeat(20_000));

    assert_eq!(report_on_until(&sum), "");
}
