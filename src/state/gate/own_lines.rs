//! The lines that the model has written, to tell reworking them from getting further in a file.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::domain::Change;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnLines(BTreeSet<u64>);

impl OwnLines {
    /// Whether a change replaces lines of the person's and none of the model's, as each edit of a
    /// rename does.
    pub fn are_spared_by(&self, change: &Change) -> bool {
        let mut removed = lines_marked('-', change).peekable();
        removed.peek().is_some() && !removed.any(|line| self.0.contains(&line))
    }

    pub fn add(&mut self, change: &Change) {
        self.0.extend(lines_marked('+', change));
    }
}

/// A hash for each line of the patch that has this mark and is not blank.
fn lines_marked(mark: char, change: &Change) -> impl Iterator<Item = u64> {
    let hunks = change.patch.lines().skip_while(|it| !it.starts_with("@@"));
    let lines = hunks.filter_map(move |line| line.strip_prefix(mark).map(str::trim));
    lines.filter(|line| !line.is_empty()).map(|line| {
        let mut hasher = DefaultHasher::new();
        (&change.path, line).hash(&mut hasher);
        hasher.finish()
    })
}
