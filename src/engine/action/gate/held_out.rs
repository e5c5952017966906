//! Runs the held-out check, with the person's tests and settings in place of the model's.

use super::checks::{Checks, Occasion, doubt_last_stage};
use super::originals::original_files;
use super::unsettled;
use crate::domain::{Doubt, Event, Result, StageResult};
use crate::engine::workbench::Workbench;
use crate::gate;

pub async fn run_held_out(bench: &mut Workbench) -> Result<()> {
    let passed_at_start = run_on_the_original_files(bench).await?;
    let mark = bench.state().files.len();
    let checks = Checks {
        occasion: Occasion::HeldOut,
        swap: &bench.checkpoints.original_tests(bench.recorder.state())?,
        expected: &[],
        time_limit: bench.state().spec.verify_timeout(),
    };
    let Some(mut stages) = checks.run(bench).await? else {
        return Ok(());
    };

    let paths = unsettled::changed_since(bench.state(), mark);
    if !paths.is_empty() && stages.iter().all(|stage| stage.passed) {
        if unsettled::may_run_again(bench.state()) {
            return bench.record(Event::Unsettled { paths });
        }
        doubt_last_stage(bench, &mut stages, Doubt::KeptChanging { paths });
    }
    let stage = StageResult {
        passed_at_start,
        ..gate::conceal(stages.pop().unwrap_or_default())
    };
    bench.record(Event::Reviewed { stage })
}

/// Where no other check was red at the start, only this can show that the work has done something.
/// It is run once, and first, so that what the gate builds is left built from the work.
async fn run_on_the_original_files(bench: &mut Workbench) -> Result<Option<bool>> {
    let state = bench.state();
    let was_red = state.spec.has_checks() && !state.gate.green_at_start;
    if was_red || state.gate.held_out_passed_at_start.is_some() {
        return Ok(None);
    }
    let checks = Checks {
        occasion: Occasion::HeldOut,
        swap: &original_files(state),
        expected: &[],
        time_limit: state.spec.verify_timeout(),
    };
    let stages = checks.run(bench).await?;
    Ok(stages.map(|stages| stages.iter().all(|stage| stage.passed)))
}
