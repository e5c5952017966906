//! Runs the held-out check, with the person's tests and settings in place of the model's.

use super::checks::{Checks, Occasion, doubt_last_stage};
use super::unsettled;
use crate::domain::{Doubt, Event, Result};
use crate::engine::workbench::Workbench;
use crate::gate;

pub async fn run_held_out(bench: &mut Workbench) -> Result<()> {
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
    let stage = gate::conceal(stages.pop().unwrap_or_default());
    bench.record(Event::Reviewed { stage })
}
