//! Changes to files. A run's checkpoints are its baseline plus these, in order.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use similar::{DiffTag, TextDiff};

use super::text;

/// A patch is only for reading, since the blobs hold the bytes, so a huge one loses its middle.
const MAX_PATCH_BYTES: usize = 8 << 20;

/// After this long the diff settles for a patch that is right but may not be the shortest.
const DIFF_TIME_LIMIT: Duration = Duration::from_millis(500);

/// One file's way from one version to another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub path: String,
    /// `None` for no file, and in a foreign trace, which has only patches.
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    /// Counted in lines.
    pub added: u32,
    pub removed: u32,
    /// Unified hunks, without file headers.
    pub patch: String,
}

impl Change {
    /// The change from one text to another. Its entries are left for the caller to fill.
    pub fn between(path: &str, old: &str, new: &str) -> Self {
        let diff = TextDiff::configure()
            .timeout(DIFF_TIME_LIMIT)
            .diff_lines(old, new);
        let mut change = Self {
            path: path.to_owned(),
            patch: text::clip(&diff.unified_diff().to_string(), MAX_PATCH_BYTES),
            ..Self::default()
        };
        for edit in diff.ops() {
            if edit.tag() != DiffTag::Equal {
                change.removed += edit.old_range().len() as u32;
                change.added += edit.new_range().len() as u32;
            }
        }
        change
    }

    /// The patch with its file headers.
    pub fn unified(&self) -> String {
        let Self { path, patch, .. } = self;
        format!("--- a/{path}\n+++ b/{path}\n{patch}")
    }
}

/// One version of one file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    /// The id of its bytes, or of a link's target, in the checkpoint store.
    pub blob: String,
    /// File type and permission bits, as in `st_mode`.
    pub mode: u32,
}

/// Paths with what each should hold. `None` is no file.
pub type Files = BTreeMap<String, Option<Entry>>;

/// The files that have several names, each with the inode that those names share.
pub type HardLinks = BTreeMap<String, u64>;

/// A version of a file that the loop overwrote, although it may hold the person's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Displaced {
    pub path: String,
    pub version: Entry,
}

impl Displaced {
    /// What a change overwrites. `None` if it creates the file.
    pub fn by(change: &Change) -> Option<Self> {
        Some(Self {
            path: change.path.clone(),
            version: change.before.clone()?,
        })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_counts_only_the_lines_that_differ() {
        let change = Change::between("a", "same\nold\n", "same\nnew\nmore\n");

        assert_eq!(change.added, 2);
        assert_eq!(change.removed, 1);
    }
}
