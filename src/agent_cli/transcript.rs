//! What an agent CLI has said so far, in no CLI's own terms.
//!
//! Each CLI prints one JSON event a line, and its decoder writes the meaning here. A line that the
//! decoder does not know is shown as it is, so a new version of a CLI can hide nothing.

use std::time::Duration;

use serde_json::Value;

use super::Trouble;
use crate::domain::{Call, Inner, InnerKind, Usage, Usd, text};

/// A longer line is cut, so that a CLI cannot fill our memory.
const MAX_LINE_BYTES: usize = 32 << 20;
/// Each thing that is shown is also stored in the journal.
const MAX_SHOWN_BYTES: usize = 16 << 10;

/// Writes the meaning of one event into the transcript.
pub type EventDecoder = fn(event: &Value, transcript: &mut AgentTranscript) -> Recognition;

#[derive(Clone, Copy, PartialEq)]
pub enum Recognition {
    Known,
    Unknown,
}

#[derive(Default)]
pub struct AgentTranscript {
    /// What the CLI did, and nobody has taken for the timeline yet.
    pub activity: Vec<Inner>,
    /// Its last words.
    pub answer: String,
    pub usage: Option<Usage>,
    pub cost: Option<Usd>,
    /// Its own rules kept it from something that it tried.
    pub was_denied: bool,
    pub trouble: Option<Trouble>,
    /// Its last line said that it waits this long before it tries its model again.
    pub retries_in: Option<Duration>,
    /// It has said that it is finished, for better or worse.
    pub has_result: bool,
    /// It has thought or called a tool, so its flags and its login are in order.
    pub has_worked: bool,
    /// The ids of the tasks that it has left running. A result is only an interim one while it has.
    pub background_tasks: Vec<String>,
    /// Its plan's limit is reached, and lifts after this long.
    pub limit_lifts_in: Option<Duration>,
    unfinished_line: Vec<u8>,
}

impl AgentTranscript {
    /// Reads more of the CLI's output, wherever that happens to be split.
    pub fn read(&mut self, bytes: &[u8], decode: EventDecoder) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            let room = MAX_LINE_BYTES - self.unfinished_line.len();
            self.unfinished_line.extend(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                self.end_line(decode);
            }
        }
    }

    pub fn end_line(&mut self, decode: EventDecoder) {
        let bytes = std::mem::take(&mut self.unfinished_line);
        let line = String::from_utf8_lossy(&bytes);
        self.retries_in = None;
        let recognition = match serde_json::from_str(&line) {
            Ok(event) => decode(&event, self),
            Err(_) => Recognition::Unknown,
        };
        if recognition == Recognition::Unknown {
            self.show(InnerKind::Raw, &line);
        }
    }

    pub fn show(&mut self, kind: InnerKind, words: &str) {
        if kind == InnerKind::Denied {
            self.was_denied = true;
        }
        self.has_worked |= matches!(kind, InnerKind::Thought | InnerKind::Tool);
        let words = words.trim();
        if !words.is_empty() {
            let text = text::clip(words, MAX_SHOWN_BYTES);
            self.activity.push(Inner { kind, text });
        }
    }

    /// Shows a message to the person, which is the answer unless another follows.
    pub fn show_message(&mut self, words: &str) {
        if !words.trim().is_empty() {
            self.answer = words.to_owned();
            self.show(InnerKind::Thought, words);
        }
    }

    pub fn show_call(&mut self, tool: &str, arguments: &Value) {
        let call = Call::new("", tool, arguments.clone());
        self.show(InnerKind::Tool, &call.title());
    }

    pub fn add_usage(&mut self, usage: Usage) {
        *self.usage.get_or_insert_default() += usage;
    }

    /// Takes an error that the CLI reports about itself.
    pub fn fail(&mut self, http_status: Option<u64>, message: &str) {
        self.trouble = Some(match self.limit_lifts_in {
            Some(wait) => Trouble::RateLimited {
                lifts_in: Some(wait),
            },
            None => Trouble::from_error(http_status, message),
        });
    }
}
