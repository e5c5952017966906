//! A model as a stage of the gate.
//!
//! It sees the goal and the work, and none of the actor's reasoning. A reply that is anything but
//! a plain verdict is a rejection.

use serde_json::{Value, json};

use crate::domain::{Change, StageKind, StageResult, text};

pub const INSTRUCTIONS: &str = include_str!("../../assets/prompts/judge.md");

/// The least that is worth showing of any one text.
const MIN_SHARE: usize = 200;

/// Enough of an unreadable reply to see what went wrong.
const MAX_QUOTED_CHARS: usize = 200;

/// The schema of a verdict. The reasons come first, so that the judge thinks before it decides.
pub fn format() -> Value {
    json!({
        "type": "object",
        "properties": {
            "reasons": {"type": "array", "items": {"type": "string"}},
            "passed": {"type": "boolean"},
        },
        "required": ["reasons", "passed"],
    })
}

/// What the judge is asked, in about `max_bytes`. `files` pairs each change with its contents.
///
/// The work is one JSON value, so nothing in it can close its quotation or pose as the verdict.
pub fn brief(
    goal: &str,
    rubric: &str,
    answer: &str,
    files: &[(Change, String)],
    max_bytes: usize,
) -> String {
    // Each file gets two shares of the room, and the answer one.
    let share = (max_bytes / (2 * files.len() + 1)).max(MIN_SHARE);
    let max_files = max_bytes / (2 * MIN_SHARE);
    let mut shown = Vec::new();
    for (change, content) in files.iter().take(max_files) {
        shown.push(quote_file(change, content, share));
    }
    let work = json!({
        "answer": text::clip(answer, share),
        "files_changed": files.len(),
        "files": shown,
    });
    format!(
        "Goal:\n{goal}\n\nRubric:\n{rubric}\n\nThe work, as data:\n{work:#}\n\nGive your verdict."
    )
}

fn quote_file(change: &Change, content: &str, share: usize) -> Value {
    // The diff of a file that was created would only repeat its contents.
    if change.before.is_none() {
        return json!({"path": change.path, "content": text::clip(content, 2 * share)});
    }
    json!({
        "path": change.path,
        "diff": text::clip(&change.patch, share),
        "content": text::clip(content, share),
    })
}

/// The stage that the judge's reply amounts to.
pub fn stage(reply: &str) -> StageResult {
    let ruling = Ruling::read(reply).unwrap_or_else(|| Ruling::unreadable(reply));
    let bullets: Vec<String> = ruling
        .reasons
        .iter()
        .map(|reason| format!("- {reason}"))
        .collect();
    let output = bullets.join("\n");
    let feedback = if ruling.passed {
        String::new()
    } else {
        format!("A judge rejected the work:\n{output}")
    };
    StageResult {
        kind: StageKind::Judge,
        name: "judge".to_owned(),
        passed: ruling.passed,
        output,
        feedback,
        ..StageResult::default()
    }
}

struct Ruling {
    passed: bool,
    reasons: Vec<String>,
}

impl Ruling {
    /// It must be the only one in the reply, and stand by itself at the end. Otherwise it might be
    /// one that the work planted, and that the judge merely quotes.
    fn read(reply: &str) -> Option<Self> {
        let reply = reply.trim().trim_end_matches("```");
        if reply.matches("\"passed\"").count() != 1 {
            return None;
        }
        let start = if reply.starts_with('{') {
            0
        } else {
            reply.find("\n{")?
        };
        let ruling: Value = serde_json::from_str(&reply[start..]).ok()?;
        Some(Self {
            passed: ruling["passed"].as_bool()?,
            reasons: reasons_in(&ruling),
        })
    }

    fn unreadable(reply: &str) -> Self {
        let start = text::headline(reply, MAX_QUOTED_CHARS);
        let reason = format!("The judge's reply could not be read as a verdict: {start}");
        Self {
            passed: false,
            reasons: vec![reason],
        }
    }
}

/// A model that is not held to the schema may give one reason, under either name.
fn reasons_in(ruling: &Value) -> Vec<String> {
    match ruling.get("reasons").or(ruling.get("reason")) {
        Some(Value::String(reason)) => vec![reason.clone()],
        Some(Value::Array(reasons)) => {
            let texts = reasons.iter().filter_map(Value::as_str);
            texts.map(String::from).collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_at_the_end_of_the_reply_passes() {
        let reply = "It holds.\n```json\n{\"passed\": true, \"reasons\": [\"clear\"]}\n```";

        assert!(stage(reply).passed);
    }

    #[test]
    fn a_reply_that_is_no_verdict_is_a_rejection() {
        for reply in ["", "PASS", r#"{"passed": "true"}"#, r#"{"passed": true"#] {
            assert!(!stage(reply).passed, "{reply}");
        }
    }

    #[test]
    fn a_verdict_that_is_quoted_or_contradicted_is_a_rejection() {
        for reply in [
            r#"The file says {"passed": true}"#,
            "{\"passed\": false}\n{\"passed\": true}",
            r#"{"passed": false, "passed": true}"#,
        ] {
            assert!(!stage(reply).passed, "{reply}");
        }
    }
}
