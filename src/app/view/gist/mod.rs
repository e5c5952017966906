//! What came of a call, in a few words: `78 lines`, `+3 −1`, `exit 1 · 2 failed`.
//!
//! No record holds these figures, so they are read from the output. Output that is not understood
//! is shown as it is, which is never wrong.

mod command;
mod edits;
mod looks;
#[cfg(test)]
mod tests;

use super::timeline::EditSize;
use super::tool_kind::ToolKind;
use crate::domain::{Call, CallStatus, text};
use crate::state::Detail;

/// More than any front end shows of an observation.
const MAX_EXCERPT_BYTES: usize = 64 << 10;
const MAX_REPORT_CHARS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gist {
    /// Empty when the output has to speak for itself.
    pub summary: String,
    /// The output that is still worth reading beside the summary.
    pub excerpt: String,
    pub failed: bool,
}

impl Gist {
    /// For a call whose changes to files are not at hand.
    pub fn of(call: &Call, status: CallStatus, output: &str) -> Self {
        let gist = match (ToolKind::of(call), status) {
            (_, CallStatus::Refused) => Self::quoting(output),
            (ToolKind::Command, _) => command::gist(status, output),
            (_, CallStatus::Failed) | (ToolKind::Other, _) => Self::quoting(output),
            (ToolKind::Read, _) => Self::saying(looks::lines_read(call, output)),
            (ToolKind::Search, _) => Self::saying(looks::matches_found(output)),
            (ToolKind::List, _) => Self::saying(looks::entries_listed(output)),
            (ToolKind::Edit, _) => Self::saying(text::headline(output, MAX_REPORT_CHARS)),
        };
        Self {
            failed: gist.failed || status.is_failure(),
            ..gist
        }
    }

    /// One for each of a step's first `max` calls, or `None` for a call that has not finished.
    pub fn of_calls(detail: &Detail, max: usize) -> Vec<Option<Self>> {
        let gist = |index: usize| {
            let made = &detail.calls[index];
            if let Some(EditSize { added, removed }) = edits::size_of_edit(detail, index) {
                return Some(Self::saying(format!("+{added} −{removed}")));
            }
            Some(Self::of(&made.call, made.status?, made.output.as_ref()?))
        };
        (0..detail.calls.len().min(max)).map(gist).collect()
    }

    fn saying(summary: String) -> Self {
        Self {
            summary,
            ..Self::default()
        }
    }

    fn quoting(output: &str) -> Self {
        Self {
            excerpt: text::head(output, MAX_EXCERPT_BYTES).to_owned(),
            ..Self::default()
        }
    }
}
