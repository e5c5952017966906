//! Whether steps still bring anything new: calls not made before, or files not seen before.
//!
//! Both are remembered as hashes. `files` is always the file log's fingerprint.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::domain::Reply;

/// How many hashes are remembered. A model that goes round a longer cycle is not caught, and one
/// that looks at a file again after this long has a fair reason to.
const MEMORY: usize = 24;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stall {
    /// The most recent first.
    seen: VecDeque<u64>,
    /// The calls of the latest steps, one entry for each and the most recent first.
    calls: VecDeque<u64>,
    /// The files when the current step began.
    files_before: u64,
    /// The files just after the step's last edit, which a revert may have undone since.
    files_edited: u64,
    /// The finished steps in a row that brought nothing new.
    streak: u32,
    /// The model has been told so during this streak.
    pub nudged: bool,
}

impl Stall {
    /// The steps in a row without anything new, counting the current one.
    pub fn streak_with(&self, reply: &Reply, files: u64) -> u32 {
        // A step that changed files is judged by where it left them, and any other by its calls.
        let result = if files == self.files_before {
            self.hash_calls(reply)
        } else {
            files
        };
        if self.seen.contains(&result) {
            self.streak + 1
        } else {
            0
        }
    }

    /// The same calls on other files count as other calls.
    fn hash_calls(&self, reply: &Reply) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.files_before.hash(&mut hasher);
        self.files_edited.hash(&mut hasher);
        for call in &reply.calls {
            call.name.hash(&mut hasher);
            call.arguments.hash(&mut hasher);
        }
        hasher.finish()
    }

    pub(super) fn step_started(&mut self, files: u64) {
        self.files_before = files;
        self.files_edited = files;
        self.remember(files);
    }

    pub(super) fn files_edited(&mut self, files: u64) {
        self.files_edited = files;
    }

    pub(super) fn step_ended(&mut self, reply: &Reply, files: u64) {
        self.streak = self.streak_with(reply, files);
        if self.streak == 0 {
            self.nudged = false;
        }
        let calls = self.hash_calls(reply);
        self.remember(calls);
        self.calls.push_front(calls);
        self.calls.truncate(MEMORY);
    }

    /// Only this many `steps` still have their observations in view. A model that makes an
    /// earlier call again does as the mask tells it.
    pub(super) fn forget_calls_but_the_last(&mut self, steps: usize) {
        let masked = self.calls.split_off(steps.min(self.calls.len()));
        self.seen
            .retain(|hash| !masked.contains(hash) || self.calls.contains(hash));
    }

    /// Called after [`Self::step_ended`], for a step that ended with a nudge.
    pub(super) fn nudge_given(&mut self) {
        self.nudged = self.streak > 0;
    }

    /// A new conversation has to look at everything again, but gains nothing by the same files.
    pub(super) fn restart(&mut self) {
        self.forget_calls_but_the_last(0);
        self.forgive();
    }

    /// Starts the count again, and keeps what has been seen.
    pub(super) fn forgive(&mut self) {
        self.streak = 0;
        self.nudged = false;
    }

    fn remember(&mut self, hash: u64) {
        self.seen.retain(|seen| *seen != hash);
        self.seen.push_front(hash);
        self.seen.truncate(MEMORY);
    }
}
