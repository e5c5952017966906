//! Gets the gate's verdict on the work: its checks, and then a program's `until`.

use super::{checks, condition};
use crate::domain::{Event, Ratchet, Result, StageResult, Verdict};
use crate::engine::workbench::Workbench;
use crate::gate;
use crate::state::RunState;

pub async fn verify(bench: &mut Workbench) -> Result<()> {
    let checked = match results_that_still_hold(bench.state()) {
        Some(stages) => Some(stages),
        None => checks::run(bench).await?,
    };
    let Some(mut stages) = checked else {
        return Ok(());
    };

    let mut until = None;
    if let Some(expression) = bench.state().spec.until().cloned() {
        let Some(tested) = condition::test(bench, &expression).await? else {
            return Ok(());
        };
        stages.push(gate::until_result(&tested));
        until = Some(tested);
    }

    let was_slow = bench.state().gate.slow;
    let verdict = Verdict::of(stages);
    bench.record(Event::Verified { verdict, until })?;

    if bench.state().step() == 0 {
        warn_of_a_weak_gate(bench)?;
    }
    if bench.state().gate.slow && !was_slow && bench.state().spec.verify_when.is_none() {
        bench.recorder.remark(
            "the gate takes over a minute, so it now runs only when the model stops; \
             --verify-when change overrides that",
        )?;
    }
    Ok(())
}

/// When only `until` is due, the checks need not run again on the same files. A second run within
/// one step is another matter: it is there to confirm the first.
fn results_that_still_hold(state: &RunState) -> Option<Vec<StageResult>> {
    if state.gate.stale || state.gate_runs() > 0 {
        return None;
    }
    Some(state.gate.verdict.as_ref()?.measured().cloned().collect())
}

/// The first verdict shows what this gate will not be able to do, while there is time to mend it.
fn warn_of_a_weak_gate(bench: &mut Workbench) -> Result<()> {
    if bench.state().proves_little() {
        bench.recorder.remark(
            "the gate is green already, so it proves little; the run ends when the model stops",
        )?;
    }
    if ratchet_has_no_measure(bench.state()) {
        bench.recorder.remark(
            "the gate's output has no count to compare, so nothing is reverted; \
             print SPINLOOP_FAILS=n to give it one",
        )?;
    }
    Ok(())
}

fn ratchet_has_no_measure(state: &RunState) -> bool {
    let Some(verdict) = &state.gate.verdict else {
        return false;
    };
    let is_red_without_count = |stage: &StageResult| !stage.passed && stage.reading.is_none();
    state.ratchet() != Ratchet::Off
        && state.spec.commands().next().is_some()
        && verdict.measured().any(is_red_without_count)
}
