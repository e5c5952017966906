//! Changes to files. A run's checkpoints are its baseline plus these, in order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Paths with what each should hold; `None` is no file.
pub type Files = BTreeMap<String, Option<Entry>>;

/// One version of one file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    /// The id of its bytes, or of a link's target, in the checkpoint store.
    pub blob: String,
    /// File type and permission bits, as in `st_mode`.
    pub mode: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub path: String,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    pub added: u32,
    pub removed: u32,
    /// Unified hunks, without file headers.
    pub patch: String,
}

impl Change {
    /// The patch with its file headers.
    pub fn unified(&self) -> String {
        format!("--- a/{0}\n+++ b/{0}\n{1}", self.path, self.patch)
    }

    /// Describes the step from one text to another. Entries are left for the caller to fill.
    pub fn between(path: &str, old: &str, new: &str) -> Self {
        const MAX_PATCH: usize = 8 << 20;
        let diff = similar::TextDiff::configure()
            .timeout(std::time::Duration::from_millis(500))
            .diff_lines(old, new);
        let mut change = Self {
            path: path.to_owned(),
            ..Self::default()
        };
        for op in diff
            .ops()
            .iter()
            .filter(|op| op.tag() != similar::DiffTag::Equal)
        {
            change.removed += op.old_range().len() as u32;
            change.added += op.new_range().len() as u32;
        }
        change.patch = super::text::clip(&diff.unified_diff().to_string(), MAX_PATCH);
        change
    }
}

/// Who changed a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    /// The model, through a tool or as an agent.
    Model,
    /// Anyone outside the loop. Their changes are the new baseline and are never reverted.
    Person,
    /// The gate's own commands, such as a formatter.
    Gate,
    /// A protected file was put back.
    Protection,
    /// The ratchet or an invariant undid work.
    Revert,
    /// The original tests were swapped in to confirm a green gate.
    SetAside,
    /// The end of that swap.
    PutBack,
    /// The prompt cycle's own files.
    Cycle,
}

impl Author {
    /// Changes by this author are not the loop's work, and the loop never undoes them.
    pub fn is_outside(self) -> bool {
        matches!(self, Self::Person | Self::Cycle)
    }

    /// The two halves of the swap cancel out, so they are no part of the files' history.
    pub fn is_swap(self) -> bool {
        matches!(self, Self::SetAside | Self::PutBack)
    }
}
