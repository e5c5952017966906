//! Describes changes with patches that are fit to show and to store.
//!
//! The blobs hold the bytes, so a patch is only for reading. Nobody reads hundreds of megabytes,
//! and holding them would take several times as much memory.

use super::Objects;
use super::index::Transition;
use crate::domain::{Change, Entry, Result};
use crate::host::Secrets;

/// The patches of the changes that are recorded together come to no more than this.
const MAX_BYTES_TOGETHER: usize = 10 << 20;

/// Comparing two texts takes memory for each line, however short it is.
const MAX_LINES_COMPARED: usize = 400_000;

impl Objects {
    /// The text of a version: empty for no file, and `None` for a binary one.
    pub fn text(&self, entry: Option<&Entry>) -> Result<Option<String>> {
        let Some(entry) = entry else {
            return Ok(Some(String::new()));
        };
        let bytes = self.read(&entry.blob)?;
        if bytes.contains(&0) {
            return Ok(None);
        }
        Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// A change whose patch does not fit beside the earlier ones has only its counts of lines.
    pub fn describe_all(
        &self,
        transitions: impl IntoIterator<Item = Transition>,
    ) -> Result<Vec<Change>> {
        let mut room = MAX_BYTES_TOGETHER;
        let mut changes = Vec::new();
        for transition in transitions {
            let change = self.describe(transition, room)?;
            room = room.saturating_sub(change.patch.len());
            changes.push(change);
        }
        Ok(changes)
    }

    fn describe(&self, transition: Transition, room: usize) -> Result<Change> {
        let Transition {
            path,
            before,
            after,
        } = transition;
        let mut change = match (self.text(before.as_ref())?, self.text(after.as_ref())?) {
            (Some(old), Some(new)) => compare(&path, &old, &new, room),
            _ => Change {
                path,
                patch: "\\ binary file\n".into(),
                ..Change::default()
            },
        };
        if let (Some(old), Some(new)) = (&before, &after)
            && old.mode != new.mode
        {
            let remark = format!("\\ mode {:o} to {:o}\n", old.mode, new.mode);
            change.patch.insert_str(0, &remark);
        }
        change.patch = Secrets::scrub_shapes(&change.patch).into_owned();
        change.before = before;
        change.after = after;
        Ok(change)
    }
}

fn compare(path: &str, old: &str, new: &str, room: usize) -> Change {
    let lines = old.lines().count() + new.lines().count();
    if lines <= MAX_LINES_COMPARED && old.len().abs_diff(new.len()) <= room {
        let change = Change::between(path, old, new);
        if change.patch.len() <= room {
            return change;
        }
    }
    without_a_patch(path, old, new)
}

/// All the lines between the first difference and the last count as changed.
fn without_a_patch(path: &str, old: &str, new: &str) -> Change {
    let are_alike = |(old, new): &(&str, &str)| old == new;
    let (old_lines, new_lines) = (old.lines().count(), new.lines().count());
    let at_the_start = old.lines().zip(new.lines()).take_while(are_alike).count();
    let from_the_end = old.lines().rev().zip(new.lines().rev());
    let at_the_end = from_the_end.take_while(are_alike).count();
    let alike = (at_the_start + at_the_end).min(old_lines).min(new_lines);
    Change {
        path: path.to_owned(),
        added: (new_lines - alike) as u32,
        removed: (old_lines - alike) as u32,
        patch: "\\ too large to show\n".into(),
        ..Change::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_that_does_not_fit_leaves_its_counts() {
        let (old, new) = ("a\nb\nz\n", "a\nc\nd\nz\n");

        let [fits, does_not] = [100, 5].map(|room| compare("f", old, new, room));

        assert!(fits.patch.contains("+d\n"));
        assert_eq!(does_not.patch, "\\ too large to show\n");
        assert_eq!((does_not.added, does_not.removed), (2, 1));
    }
}
