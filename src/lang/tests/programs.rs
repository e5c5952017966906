//! What a program without errors is lowered to.

use serde_json::json;

use super::program_with;
use crate::domain::Type;
use crate::lang::Checked;

#[test]
fn the_limits_that_a_program_states_are_set_and_kept_apart_from_the_defaults() {
    let source = r#"task { "t" } verify { "true" } limits { max_steps: 3, timeout: "2m" }"#;

    let spec = Checked::source("fix.loop", source).into_spec().unwrap();

    assert_eq!(spec.limits.max_steps, 3);
    assert_eq!(spec.limits.timeout_ms, Some(120_000));
    assert_eq!(spec.program.unwrap().limits, ["max_steps:3", "timeout:2m"]);
}

#[test]
fn a_tool_is_described_by_the_doc_lines_straight_above_it() {
    let program = program_with(
        r#"tools {
            /// Not about this tool.
            // A plain comment.
            /// Counts the uses
            /// of a word.
            tool uses(word: string) -> int { shell "grep -c" }
        }"#,
    );

    let tool = &program.tools[0];
    assert_eq!(tool.description, "Counts the uses of a word.");
    assert_eq!(tool.parameters, [("word".to_owned(), Type::String)]);
    assert_eq!(tool.returns, Some(Type::Int));
    assert_eq!(tool.body.as_deref(), Some("grep -c"));
}

#[test]
fn the_last_output_is_a_string_unless_the_program_gives_it_another_type() {
    let undeclared = program_with("");
    let declared = program_with("state { last_tool_output: 0 }");

    assert_eq!(undeclared.state, json!({"last_tool_output": ""}));
    assert_eq!(declared.state, json!({"last_tool_output": 0}));
}
