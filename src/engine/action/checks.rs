//! Runs the gate's commands and closures, and makes sure that a green result is honest.
//!
//! Each function here gives `None` when it was interrupted.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::domain::{Author, Check, Files, Result, StageResult, text, units};
use crate::engine::workbench::Workbench;
use crate::gate::{self, Trust};
use crate::host::JobKind;

/// The screen has about this much room to say what is running.
const COMMAND_CHARS: usize = 60;
/// An objection names this many files, and counts the rest.
const PATHS_NAMED: usize = 6;

/// The results in order, up to the first red one.
pub async fn run(bench: &mut Workbench) -> Result<Option<Vec<StageResult>>> {
    if bench.state().spec.gate.is_empty() {
        return Ok(Some(Vec::new()));
    }
    // In step 0 the baseline has only just been taken.
    if bench.state().step() > 0 {
        bench.checkpoint(Author::Person)?;
        bench.checkpoints.enforce_protection(&mut bench.recorder)?;
    }
    let stages = run_in_order(bench).await?;
    bench.checkpoint(Author::Gate)?;
    let Some(stages) = stages else {
        return Ok(None);
    };

    let originals = bench.checkpoints.original_tests(bench.recorder.state())?;
    if originals.is_empty() || stages.iter().any(|stage| !stage.passed) {
        return Ok(Some(stages));
    }
    confirm(bench, stages, &originals).await
}

/// The model may add to the tests, and an addition can switch other tests off. So a green result
/// stands only if the original tests give it too.
async fn confirm(
    bench: &mut Workbench,
    green: Vec<StageResult>,
    originals: &Files,
) -> Result<Option<Vec<StageResult>>> {
    let swapped = bench
        .checkpoints
        .set_aside(&mut bench.recorder, originals)?;
    let confirmation = run_in_order(bench).await;
    // The model's files go back whatever happened, before any error is passed on.
    bench.checkpoints.put_back(&mut bench.recorder)?;
    bench.checkpoint(Author::Gate)?;

    let Some(mut confirmation) = confirmation? else {
        return Ok(None);
    };
    let Some(red) = confirmation.iter_mut().find(|stage| refutes_green(stage)) else {
        return Ok(Some(green));
    };
    let paths = text::some_of(swapped, PATHS_NAMED);
    let objection = format!("green only with the changes to {paths}; --unprotect accepts them");
    red.feedback = format!(
        "It is {objection}. With the original files, {}",
        red.feedback
    );
    red.objection = Some(objection);
    Ok(Some(confirmation))
}

/// The original tests may all pass and still miss a threshold, such as coverage, that the new ones
/// meet. That is no reason to doubt the new ones.
fn refutes_green(stage: &StageResult) -> bool {
    let all_tests_pass = match &stage.reading {
        Some(reading) => reading.failed == 0 && reading.ran().is_some_and(|ran| ran > 0),
        None => false,
    };
    !stage.passed && (stage.objection.is_some() || !all_tests_pass)
}

async fn run_in_order(bench: &mut Workbench) -> Result<Option<Vec<StageResult>>> {
    let mut stages = Vec::new();
    let mut closures_called = 0;
    for (index, check) in bench.state().spec.gate.clone().iter().enumerate() {
        let stage = match check {
            Check::Command(command) => match run_command(bench, index, command).await? {
                Some(stage) => stage,
                None => return Ok(None),
            },
            Check::Function => {
                let stage = call_closure(bench, closures_called);
                closures_called += 1;
                stage
            }
        };
        let is_red = !stage.passed;
        stages.push(stage);
        if is_red {
            break;
        }
    }
    Ok(Some(stages))
}

/// `index` is the command's place in the gate.
async fn run_command(
    bench: &mut Workbench,
    index: usize,
    command: &str,
) -> Result<Option<StageResult>> {
    let started = Instant::now();
    let handle = bench.control.handle().clone();
    let title = text::headline(command, COMMAND_CHARS);
    handle.announce(&format!("running {title}"));

    let state = bench.recorder.state();
    let job = bench.launcher.check_job(JobKind::Gate, command);
    let time_limit = Duration::from_millis(state.spec.verify_timeout_ms);
    let running = bench
        .launcher
        .run(job, time_limit, |bytes| handle.append_bytes(bytes));
    let output = match bench.control.guard(state, running).await {
        Ok(output) => output?,
        Err(halt) => {
            bench.recorder.remark(format!("the gate was {halt}"))?;
            return Ok(None);
        }
    };

    let ms = units::millis(started.elapsed());
    let mut stage = gate::command_result(command, &output, ms, trust(bench, index, command));
    if !stage.passed
        && let Some(hint) = bench.launcher.denial_hint(JobKind::Gate, &output.text)
    {
        stage.feedback = format!("{}\n{hint}", stage.feedback);
    }
    Ok(Some(stage))
}

/// What a command's green exit has to be backed by.
fn trust<'a>(bench: &'a Workbench, index: usize, command: &str) -> Trust<'a> {
    let state = bench.state();
    if state.spec.trust_exit {
        return Trust::Exit;
    }
    // Where the person let the model change the tests, there may rightly be fewer of them.
    let before = if bench
        .checkpoints
        .tests_were_revised(state, 0)
        .unwrap_or(false)
    {
        None
    } else {
        let expected = state.gate.expected.get(index);
        expected.and_then(|expected| expected.reading.as_ref())
    };
    Trust::Output {
        before,
        must_report: gate::must_report(command, &state.spec.workdir),
    }
}

/// A closure that panics is a red stage, as a test that panics would be.
fn call_closure(bench: &mut Workbench, index: usize) -> StageResult {
    let started = Instant::now();
    let returned = match bench.gate_closures.get_mut(index) {
        Some(closure) => catch_unwind(AssertUnwindSafe(closure)).ok(),
        None => None,
    };
    let result = returned.unwrap_or_else(|| Err("It panicked.".into()));
    gate::closure_result(result, units::millis(started.elapsed()))
}
