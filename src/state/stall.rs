//! Whether steps still bring anything new: a call not made before, or files in a state not seen before.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::domain::Reply;

/// How many calls and file states are remembered. A cycle longer than this is not noticed.
const MEMORY: usize = 24;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stall {
    seen: VecDeque<u64>,
    files_before: u64,
    /// The files just after the step's last edit, which a revert may have undone since.
    files_touched: u64,
    streak: u32,
    pub nudged: bool,
}

impl Stall {
    /// The steps in a row without anything new, counting the current one.
    pub fn streak_with(&self, reply: &Reply, files: u64) -> u32 {
        let mark = if files == self.files_before {
            self.signature(reply)
        } else {
            files
        };
        if self.seen.contains(&mark) {
            self.streak + 1
        } else {
            0
        }
    }

    fn signature(&self, reply: &Reply) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.files_before, self.files_touched).hash(&mut hasher);
        for call in &reply.calls {
            (&call.name, &call.arguments).hash(&mut hasher);
        }
        hasher.finish()
    }

    pub(super) fn begin(&mut self, files: u64) {
        (self.files_before, self.files_touched) = (files, files);
        self.remember(files);
    }

    pub(super) fn touch(&mut self, files: u64) {
        self.files_touched = files;
    }

    pub(super) fn end(&mut self, reply: &Reply, files: u64, nudged: bool) {
        self.streak = self.streak_with(reply, files);
        self.nudged = self.streak > 0 && (self.nudged || nudged);
        self.remember(self.signature(reply));
    }

    pub(super) fn forgive(&mut self) {
        (self.streak, self.nudged) = (0, false);
    }

    fn remember(&mut self, mark: u64) {
        self.seen.retain(|seen| *seen != mark);
        self.seen.push_front(mark);
        self.seen.truncate(MEMORY);
    }
}
