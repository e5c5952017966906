//! The result of a call in OpenAI's Responses API, where Codex also says how a command went.

use serde_json::Value;

use crate::domain::json::{content, list, text};

pub struct ToolOutput {
    pub exit_code: Option<i64>,
    pub text: String,
}

impl ToolOutput {
    /// An output is JSON inside a string, text that opens with the exit code, or a list of blocks.
    pub fn of_codex(output: &Value) -> Self {
        let wrapped: Value = serde_json::from_str(text(output)).unwrap_or_default();
        if let Some(inner) = wrapped.get("output") {
            return Self {
                exit_code: wrapped["metadata"]["exit_code"].as_i64(),
                text: content(inner),
            };
        }
        let words = content(output);
        // A script can run several commands, and its last one says how it went.
        let exit_code = list(output).iter().rev().find_map(exit_code_of_block);
        Self {
            exit_code: exit_code.or(exit_code_in_heading(&words)),
            text: words,
        }
    }
}

fn exit_code_of_block(block: &Value) -> Option<i64> {
    let report: Value = serde_json::from_str(text(&block["text"])).ok()?;
    // A file that the script prints may have an `exit_code` too.
    report.get("wall_time_seconds")?;
    report["exit_code"].as_i64()
}

fn exit_code_in_heading(output: &str) -> Option<i64> {
    if let Some(code) = output.lines().next()?.strip_prefix("Exit code: ") {
        return code.parse().ok();
    }
    let (heading, _printed) = output.split_once("\nOutput:")?;
    let mut lines = heading.lines();
    let code = lines.find_map(|line| line.strip_prefix("Process exited with code "))?;
    code.parse().ok()
}
