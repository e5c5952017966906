//! Gets the gate's verdict on the work: its checks, and then a program's `until`.

use super::checks::{Checks, Occasion, doubt_last_stage};
use super::unsettled::{self, Standing};
use super::{originals, warnings};
use crate::domain::{Author, Doubt, Event, Files, Result, Status, Verdict, flipped_tests};
use crate::engine::action::condition;
use crate::engine::workbench::Workbench;
use crate::gate;
use crate::state::RunState;

pub async fn verify(bench: &mut Workbench) -> Result<()> {
    let checked = match checks_that_still_hold(bench.state()) {
        Some(verdict) => Some(verdict),
        None => run_checks(bench).await?,
    };
    let Some(mut verdict) = checked else {
        return Ok(());
    };

    let mut until = None;
    if let Some(expression) = bench.state().spec.until().cloned() {
        let Some(tested) = condition::test(bench, &expression).await? else {
            return Ok(());
        };
        verdict.stages.push(gate::until_result(&tested));
        until = Some(tested);
    }

    let was_slow = bench.state().gate.slow;
    let is_the_first = bench.state().gate.verdict.is_none();
    bench.record(Event::Verified { verdict, until })?;

    if is_the_first && bench.state().step() == 0 {
        warnings::about_a_weak_gate(bench)?;
    }
    if bench.state().gate.slow && !was_slow {
        warnings::about_a_slow_gate(bench)?;
    }
    Ok(())
}

/// When only `until` is due, the checks need not run again on the same files. Any other second run
/// is there to see whether the first was chance.
fn checks_that_still_hold(state: &RunState) -> Option<Verdict> {
    if state.gate.stale || state.gate_runs() > 0 || state.stopped_on_a_fresh_red() {
        return None;
    }
    let latest = state.gate.verdict.as_ref()?;
    Some(Verdict {
        tests_extended: latest.tests_extended,
        flaky: latest.flaky.clone(),
        ..Verdict::of(latest.checks().to_vec())
    })
}

async fn run_checks(bench: &mut Workbench) -> Result<Option<Verdict>> {
    if bench.state().spec.gate.is_empty() {
        return Ok(Some(Verdict::default()));
    }
    // For the first verdict the baseline has only just been taken.
    let is_the_first = bench.state().gate.verdict.is_none();
    if !is_the_first {
        bench.checkpoint(Author::Person)?;
        bench.checkpoints.enforce_protection(&mut bench.recorder)?;
    }
    let state = bench.recorder.state();
    // After a command, only a test that had passed before is taken to have flipped by itself.
    let is_a_second_look = !state.gate.stale || (state.gate.may_be_chance && !state.gate.outdated);
    let since = state.gate.expected_since;
    let tests_revised = bench.checkpoints.tests_were_revised(state, since)?;
    let expected = if tests_revised {
        Vec::new()
    } else {
        state.gate.expected.clone()
    };

    let checks = Checks {
        occasion: Occasion::Verdict,
        swap: &Files::new(),
        expected: &expected,
        time_limit: state.spec.verify_timeout(),
    };
    let mark = state.files.len();
    let Some(stages) = checks.run(bench).await? else {
        return Ok(None);
    };
    let has_no_work = is_the_first && bench.state().step() == 0;
    if has_no_work && unsettled::return_saved_tests(bench, &checks, mark).await? == Standing::Void {
        return Ok(None);
    }
    let original_tests = bench.checkpoints.original_tests(bench.recorder.state())?;
    let mut verdict = Verdict {
        tests_extended: !original_tests.is_empty(),
        tests_revised,
        flaky: bench.state().gate.flaky.clone(),
        ..Verdict::of(stages)
    };

    if is_a_second_look {
        note_flaky_tests(bench.state(), &mut verdict);
    }
    if verdict.status() == Status::Doubted {
        let settled = originals::settle(bench, verdict.stages, &original_tests, expected);
        let Some(stages) = settled.await? else {
            return Ok(None);
        };
        verdict.stages = stages;
    }
    let tests = bench
        .checkpoints
        .lost_tests(bench.state(), &verdict.stages)?;
    if !tests.is_empty() {
        let doubt = Doubt::InlineTestsMissing { tests };
        doubt_last_stage(bench, &mut verdict.stages, doubt);
    }
    if_about_the_present_files(bench, verdict, mark)
}

/// A verdict that could lead to done counts for nothing if the files have changed since `mark`.
fn if_about_the_present_files(
    bench: &mut Workbench,
    mut verdict: Verdict,
    mark: usize,
) -> Result<Option<Verdict>> {
    let mut paths = unsettled::changed_since(bench.state(), mark);
    // It may have been the person who saved those, in which case the next run leaves them be.
    if let Some(Doubt::RewroteProtected { paths: put_back }) = verdict.doubt()
        && !bench.state().turn.unsettled.contains(put_back)
        && paths.is_empty()
        && bench.state().step() > 0
    {
        paths.clone_from(put_back);
    }
    if paths.is_empty() || verdict.status() == Status::Red {
        return Ok(Some(verdict));
    }
    if unsettled::may_run_again(bench.state()) {
        bench.record(Event::Unsettled { paths })?;
        return Ok(None);
    }
    doubt_last_stage(bench, &mut verdict.stages, Doubt::KeptChanging { paths });
    Ok(Some(verdict))
}

fn note_flaky_tests(state: &RunState, verdict: &mut Verdict) {
    // A verdict that overturned another was about other files.
    let Some(earlier) = state.gate.verdict.as_ref().filter(|it| !it.overturns) else {
        return;
    };
    let flipped = flipped_tests(earlier.checks(), verdict.checks());
    verdict.add_flaky(flipped);
}
