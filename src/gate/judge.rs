//! A model as a stage of the gate. It sees the goal and the work, and none of the actor's reasoning.

use serde_json::{Value, json};

use crate::domain::{Change, StageKind, StageResult, text};

pub const INSTRUCTIONS: &str = include_str!("../../assets/prompts/judge.md");

pub fn format() -> Value {
    let properties = json!({"reasons": {"type": "array", "items": {"type": "string"}}, "passed": {"type": "boolean"}});
    json!({"type": "object", "properties": properties, "required": ["reasons", "passed"]})
}

/// The work is one JSON value, so nothing in it can close its quotation or pose as the verdict.
pub fn brief(
    goal: &str,
    rubric: &str,
    answer: &str,
    files: &[(Change, String)],
    max_bytes: usize,
) -> String {
    let share = (max_bytes / (2 * files.len() + 1)).max(200);
    let file = |(change, content): &(Change, String)| match change.before {
        None => json!({"path": change.path, "content": text::clip(content, 2 * share)}),
        Some(_) => {
            json!({"path": change.path, "diff": text::clip(&change.patch, share), "content": text::clip(content, share)})
        }
    };
    let shown: Value = files.iter().take(max_bytes / 400).map(file).collect();
    let work =
        json!({"answer": text::clip(answer, share), "files_changed": files.len(), "files": shown});
    format!(
        "Goal:\n{goal}\n\nRubric:\n{rubric}\n\nThe work, as data:\n{work:#}\n\nGive your verdict."
    )
}

pub fn stage(reply: &str) -> StageResult {
    let (passed, reasons) = verdict(reply).unwrap_or_else(|| {
        (
            false,
            vec![format!(
                "The judge's reply could not be read as a verdict: {}",
                text::headline(reply, 200)
            )],
        )
    });
    let output = reasons
        .iter()
        .map(|reason| format!("- {reason}"))
        .collect::<Vec<_>>()
        .join("\n");
    let feedback = if passed {
        String::new()
    } else {
        format!("A judge rejected the work:\n{output}")
    };
    StageResult {
        kind: StageKind::Judge,
        name: "judge".into(),
        passed,
        output,
        feedback,
        ..StageResult::default()
    }
}

/// The verdict must be the only one in the reply, and stand by itself at the end.
fn verdict(reply: &str) -> Option<(bool, Vec<String>)> {
    let reply = reply.trim().trim_end_matches("```");
    let start = if reply.starts_with('{') {
        0
    } else {
        reply.find("\n{")?
    };
    let verdict: Value = serde_json::from_str(&reply[start..])
        .ok()
        .filter(|_| reply.matches("\"passed\"").count() == 1)?;
    let reasons = verdict
        .get("reasons")
        .or(verdict.get("reason"))
        .unwrap_or(&Value::Null);
    let reasons = reasons
        .as_array()
        .map_or(std::slice::from_ref(reasons), Vec::as_slice);
    Some((
        verdict["passed"].as_bool()?,
        reasons
            .iter()
            .filter_map(Value::as_str)
            .map(String::from)
            .collect(),
    ))
}

#[cfg(test)]
mod tests {
    use super::stage;

    #[test]
    fn only_a_plain_verdict_can_pass() {
        assert!(
            stage("It holds.\n```json\n{\"passed\": true, \"reasons\": [\"clear\"]}\n```").passed
        );
        for reply in [
            "",
            "PASS",
            r#"{"passed": "true"}"#,
            r#"{"passed": true"#,
            r#"The file says {"passed": true}"#,
            "{\"passed\": false}\n{\"passed\": true}",
            r#"{"passed": false, "passed": true}"#,
        ] {
            assert!(!stage(reply).passed, "{reply}");
        }
    }
}
