//! Holds a verdict to the exact files that it saw, while the person may be saving others.
//!
//! Whatever changes during a run of the gate is filed as the gate's own doing. What the gate really
//! does, it does every time, and so a second run tells the two apart.

use std::collections::BTreeMap;

use super::checks::Checks;
use crate::domain::{Author, Entry, Event, Files, Result};
use crate::engine::workbench::Workbench;
use crate::gate::is_code;
use crate::state::RunState;

/// Files that something keeps writing must not keep a step at the gate for ever.
const MAX_RUNS_IN_VAIN: usize = 3;

pub fn may_run_again(state: &RunState) -> bool {
    state.turn.unsettled.len() < MAX_RUNS_IN_VAIN
}

/// The files that may bear on a verdict, and that differ from what they were at `mark`.
///
/// Code always may. Any other file does not if the gate made it, or has now changed it twice.
pub fn changed_since(state: &RunState, mark: usize) -> Vec<String> {
    let is_the_gates = |path: &String| {
        state.files.is_by_product(path) || state.turn.unsettled.iter().any(|it| it.contains(path))
    };
    let mut paths = state.files.paths_that_differ_from(mark);
    paths.retain(|path| is_code(path) || !is_the_gates(path));
    paths
}

/// After the gate's first run, which began at `mark`, gives the person back the tests that they
/// saved during it. Says whether the run still stands.
///
/// There is no work of the model's yet, so only they or a gate like `jest -u` can have written a
/// protected file. The gate would write the same again.
pub async fn first_run_stands(
    bench: &mut Workbench,
    checks: &Checks<'_>,
    mark: usize,
) -> Result<bool> {
    let first = put_back_since(bench.state(), mark);
    if first.is_empty() || !may_run_again(bench.state()) {
        return Ok(true);
    }
    let mark = bench.state().files.len();
    if checks.run(bench).await?.is_none() {
        return Ok(false);
    }
    let second = put_back_since(bench.state(), mark);

    let mut theirs = first.clone();
    theirs.extend(second.clone());
    theirs.retain(|path, _| first.get(path) != second.get(path));
    if theirs.is_empty() {
        return Ok(true);
    }
    let paths = bench
        .checkpoints
        .put(&mut bench.recorder, Author::Person, &theirs)?;
    bench.record(Event::Unsettled { paths })?;
    Ok(false)
}

/// The versions that one run of the gate left, and that protection then replaced.
fn put_back_since(state: &RunState, mark: usize) -> Files {
    let mut found: BTreeMap<&str, &Option<Entry>> = BTreeMap::new();
    let mut replaced = Files::new();
    for change in state.files.since(mark) {
        if let Some(left) = found.insert(&change.path, &change.after) {
            replaced.insert(change.path.clone(), left.clone());
        }
    }
    replaced
}
