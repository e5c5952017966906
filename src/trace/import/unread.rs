//! Says why a file is refused, and names its tool where that can be told.

use std::io::Read;
use std::path::Path;

use super::source;
use crate::domain::{Error, LogFailure};

/// A tool gives itself away in its first records, though they may follow a long prompt.
const MAX_BYTES_READ: u64 = 256 << 10;

const FORMATS_READ: &str = "replay reads spinloop traces, journals and results, ATIF, \
    mini-swe-agent, SWE-agent, and the histories of Claude Code, Codex, Copilot CLI, Gemini CLI \
    and OpenCode";

/// What a file seems to be when it has all of the marks. They are written without white space.
/// The first row that fits counts, so the vaguer ones come last.
const UNREAD: &[(&str, &[&str])] = &[
    ("a chat history of aider", &["#aiderchatstartedat"]),
    (CLINE, &[r#""say":"api_req_started""#]),
    (CLINE, &[r#""role":"#, "<environment_details>"]),
    (CLINE, &[r#""role":"#, r#""text":"<task>"#]),
    (
        "a history of Qwen Code",
        &[r#""parentUuid":"#, r#""parts":"#],
    ),
    (
        "a history of Continue",
        &[r#""history":"#, r#""contextItems":"#],
    ),
    (
        "a history of Goose",
        &[r#""working_dir":"#, r#""toolRequest""#],
    ),
    (
        "a history of pi",
        &[r#"{"type":"session","#, r#""parentId":"#],
    ),
    (
        "a chat of VS Code",
        &[r#""responderUsername":"#, r#""requests":"#],
    ),
    (
        "an event log of OpenHands",
        &[r#""source":"agent""#, r#""action":"#, r#""args":"#],
    ),
    (
        "the memory of smolagents",
        &[r#""step_number":"#, r#""model_output"#],
    ),
    (
        "what Claude Code prints, not its history",
        &[r#""subtype":"init""#, r#""session_id":"#],
    ),
    (
        "what Codex prints, not its history",
        &[r#""type":"thread.started""#],
    ),
    (
        "what Copilot CLI prints, not its history",
        &[r#""type":"session."#, r#""ephemeral":true"#],
    ),
    (
        "what Gemini CLI prints, not its history",
        &[r#""type":"init""#, r#""session_id":"#],
    ),
    (
        "what OpenCode prints, not its history",
        &[r#""type":"step_start""#, r#""sessionID":"#],
    ),
    (
        "a list of chat messages",
        &[r#""role":"assistant""#, r#""content":"#],
    ),
];

const CLINE: &str = "a task of Cline, or of one of its forks";

pub fn refusal(path: &Path) -> Error {
    let mut message = format!("{} is not a trace", path.display());
    if let Some(what) = what_it_seems(path) {
        message += &format!(" that we read: it looks like {what}");
    }
    Error::input(message).help(FORMATS_READ)
}

fn what_it_seems(path: &Path) -> Option<&'static str> {
    let file = source::utf8_bytes(path).or_log("open a refused file")?;
    let mut start = Vec::new();
    let read = file.take(MAX_BYTES_READ).read_to_end(&mut start);
    read.or_log("read a refused file")?;
    start.retain(|byte| !byte.is_ascii_whitespace());
    let start = String::from_utf8_lossy(&start);

    let has_all = |marks: &[&str]| marks.iter().all(|mark| start.contains(mark));
    let (what, _) = UNREAD.iter().find(|(_, marks)| has_all(marks))?;
    Some(what)
}
