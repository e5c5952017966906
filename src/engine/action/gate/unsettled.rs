//! Holds a verdict to the exact files that it saw, while the person may be saving others.
//!
//! Whatever changes during a run of the gate is filed as the gate's own doing. What the gate really
//! does, it does every time, and so a second run tells the two apart.

use std::collections::BTreeSet;

use super::checks::Checks;
use crate::domain::{Author, Event, Files, Result};
use crate::engine::workbench::Workbench;
use crate::gate::{is_a_test, is_code};
use crate::state::{RUNS_TO_SHOW_A_HABIT, RunState};

/// What has become of a run of the gate.
#[derive(PartialEq)]
pub enum Standing {
    Counts,
    /// It was interrupted, or was about other files than there are now.
    Void,
}

pub fn may_run_again(state: &RunState) -> bool {
    state.turn.unsettled.len() + 1 < RUNS_TO_SHOW_A_HABIT
}

/// The files that may bear on a verdict, and that differ from what they were at `mark`.
///
/// That is all but the gate's own output, which is what it has made or changes in every run. Code
/// has to be both.
pub fn changed_since(state: &RunState, mark: usize) -> Vec<String> {
    let is_output = |path: &str| {
        let is_made_by_it = state.files.is_by_product(path);
        let is_a_habit = state.gate.habits.include(path);
        if is_code(path) {
            is_made_by_it && is_a_habit
        } else {
            is_made_by_it || is_a_habit
        }
    };
    let mut paths = state.files.paths_that_differ_from(mark);
    paths.retain(|path| !is_output(path));
    paths
}

/// After the gate's first run, which began at `mark`, gives the person the tests that they saved
/// during it, so that those are protected as theirs.
///
/// There is no work of the model's yet, so only they or a gate like `jest -u` can have written a
/// test. The gate would write it again, so it is run once more without the change.
pub async fn return_saved_tests(
    bench: &mut Workbench,
    checks: &Checks<'_>,
    mark: usize,
) -> Result<Standing> {
    let (before, mut saved) = tests_written_since(bench.state(), mark);
    if saved.is_empty() || !may_run_again(bench.state()) {
        return Ok(Standing::Counts);
    }
    bench
        .checkpoints
        .put(&mut bench.recorder, Author::Gate, &before)?;
    let mark = bench.state().files.len();
    if checks.run(bench).await?.is_none() {
        return Ok(Standing::Void);
    }
    let (_, written_again) = tests_written_since(bench.state(), mark);
    saved.retain(|path, _| !written_again.contains_key(path));
    if saved.is_empty() {
        return Ok(Standing::Counts);
    }
    let paths = bench
        .checkpoints
        .put(&mut bench.recorder, Author::Person, &saved)?;
    bench.record(Event::Unsettled { paths })?;
    Ok(Standing::Void)
}

/// The tests and protected files that changed during one run of the gate: as they were before it,
/// and as it left them.
fn tests_written_since(state: &RunState, mark: usize) -> (Files, Files) {
    let (mut before, mut written) = (Files::new(), Files::new());
    let mut put_back = BTreeSet::new();
    for change in state.files.since(mark) {
        // A second change to a file is protection's.
        if written.contains_key(&change.path) {
            put_back.insert(&change.path);
        } else {
            before.insert(change.path.clone(), change.before.clone());
            written.insert(change.path.clone(), change.after.clone());
        }
    }
    written.retain(|path, _| put_back.contains(path) || (is_a_test(path) && is_code(path)));
    before.retain(|path, _| written.contains_key(path));
    (before, written)
}
