//! Tells the person what this gate will not be able to do, while there is time to mend it.

use crate::domain::{Ratchet, Result, StageResult, Status, Verdict, text};
use crate::engine::workbench::Workbench;
use crate::gate;
use crate::host::{Completion, Output};
use crate::state::RunState;

/// For a command whose first run did not pass.
pub fn about_a_bad_start(
    bench: &mut Workbench,
    stage: &StageResult,
    output: &Output,
) -> Result<()> {
    let exit_code = match output.completion {
        Completion::Exited(code) => Some(code),
        Completion::TimedOut => None,
    };
    let printed = text::plain(&output.text);
    match gate::cannot_run(
        &stage.name,
        exit_code,
        &printed,
        &bench.state().spec.workdir,
    ) {
        Some(warning) => bench.recorder.remark(warning),
        None if ratchet_has_no_measure(bench.state(), stage) => bench.recorder.remark(
            "the gate's output has no count to compare, so nothing is reverted until it is green; \
             print SPINLOOP_FAILS=n to give it one",
        ),
        None => Ok(()),
    }
}

/// For the first verdict.
pub fn about_a_weak_gate(bench: &mut Workbench) -> Result<()> {
    let state = bench.state();
    let Some(verdict) = &state.gate.verdict else {
        return Ok(());
    };
    let mut warnings = Vec::new();
    if state.proves_little() {
        warnings.push(
            "the gate is green already, so it proves little; the run ends when the model stops",
        );
    }
    if !state.spec.reports.is_empty() && ran_tests_without_a_report(verdict) {
        warnings.push("the gate ran tests, and wrote no file that --report matches");
    }
    for warning in warnings {
        bench.recorder.remark(warning)?;
    }
    Ok(())
}

pub fn about_a_slow_gate(bench: &mut Workbench) -> Result<()> {
    if bench.state().spec.verify_when.is_some() {
        return Ok(());
    }
    bench.recorder.remark(
        "the gate takes over a minute, so it now runs only when the model stops; \
         --verify-when change overrides that",
    )
}

fn ratchet_has_no_measure(state: &RunState, stage: &StageResult) -> bool {
    let is_red_without_count = stage.status() == Status::Red && stage.reading.is_none();
    // A build that fails has written no report yet, and the count will come with that.
    is_red_without_count && state.ratchet() != Ratchet::Off && state.spec.reports.is_empty()
}

fn ran_tests_without_a_report(verdict: &Verdict) -> bool {
    let readings = || verdict.measured().filter_map(StageResult::tests);
    let ran_tests = verdict.passed() || readings().any(|reading| !reading.broken);
    ran_tests && !readings().any(|reading| reading.is_from_report())
}
