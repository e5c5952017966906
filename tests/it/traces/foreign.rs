//! Other tools' records, in small forms written for these tests.

use serde_json::json;

use crate::support::{Project, claude_history_line, shows};

#[test]
fn a_result_with_a_python_program_s_field_names_is_read() {
    let step = json!({
        "thought": "t",
        "tool_calls": [{"tool": "x", "args": {"a": 1}}],
        "observations": [{"output": "o"}],
        "verdict": true,
        "usage": {"prompt_tokens": 3},
    });
    let saved = json!({
        "done": true,
        "reason": "goal_met",
        "cost": 0.5,
        "summary": "s",
        "steps": [step],
    });
    let project = Project::with(&[("result.json", &saved.to_string())]);

    let result = project.replay("result.json");

    assert_eq!(result.cost, Some(0.5));
    assert_eq!(result.step(1).observation(), "o");
    assert_eq!(result.usage.input, 3);
}

/// A history `s.jsonl` of Claude Code, with one reply in two lines, a record of an unknown type,
/// and a sub-agent that replied once.
fn with_claude_history() -> Project {
    let words = |text: &str| json!({"type": "text", "text": text});
    let input = json!({"file_path": "a.py", "old_string": "x\n", "new_string": "y\n"});
    let edit = json!({"type": "tool_use", "id": "t", "name": "Edit", "input": input});
    let history = [
        claude_history_line("one", words("All done!")),
        claude_history_line("one", edit),
        format!("{}\n", json!({"type": "novel"})),
    ];
    let sub_agent = claude_history_line("two", words("Sub."));
    Project::with(&[
        ("s.jsonl", &history.concat()),
        ("s/subagents/agent-1.jsonl", &sub_agent),
    ])
}

#[test]
fn a_history_counts_each_reply_once_and_labels_its_cost_as_an_estimate() {
    let result = with_claude_history().replay("s.jsonl");

    assert_eq!(result.cost, Some(2.0));
    assert!(result.cost_estimated);
}

#[test]
fn a_history_marks_the_steps_of_sub_agents() {
    let result = with_claude_history().replay("s.jsonl");

    let marks: Vec<_> = result.steps.iter().map(|step| step.sub_agent).collect();
    assert_eq!(marks, [false, true]);
}

#[test]
fn a_history_is_never_done_whatever_its_model_says() {
    assert!(!with_claude_history().replay("s.jsonl").done);
}

#[test]
fn a_history_s_edits_are_shown_and_its_unknown_records_are_counted() {
    let output = with_claude_history().spinloop("replay s.jsonl").succeeds();

    shows(&output.stderr, "a.py +1 -1");
    shows(&output.stderr, "1 record unknown");
}
