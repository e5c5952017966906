//! The files that the gate changes in one run after another, such as a log.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::Change;

/// A person may save a file during two or three runs of the gate in a row, and hardly during more.
pub const RUNS_TO_SHOW_A_HABIT: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Habits {
    /// In how many finished runs in a row each path has changed. A habit is never forgotten.
    streaks: BTreeMap<String, usize>,
    in_this_run: BTreeSet<String>,
}

impl Habits {
    /// Whether a file that has changed in the run that is just ending does so as a habit.
    pub fn include(&self, path: &str) -> bool {
        self.streaks
            .get(path)
            .is_some_and(|runs| runs + 1 >= RUNS_TO_SHOW_A_HABIT)
    }

    pub(super) fn gate_changed(&mut self, changes: &[Change]) {
        let paths = changes.iter().map(|change| change.path.clone());
        self.in_this_run.extend(paths);
    }

    pub(in crate::state) fn run_ended(&mut self) {
        let changed = std::mem::take(&mut self.in_this_run);
        self.streaks
            .retain(|path, runs| *runs >= RUNS_TO_SHOW_A_HABIT || changed.contains(path));
        for path in changed {
            *self.streaks.entry(path).or_default() += 1;
        }
    }
}
