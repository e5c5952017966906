//! Makes sure of green work before it is accepted, and finds what shows that it did something.
//!
//! This takes up to three more runs of the checks, so it is done once, on the files that would end
//! the run. The run with the model's source comes last: whatever the gate builds into ignored
//! folders is then built from the work that stays.

use std::time::Duration;

use super::checks::{Checks, Occasion};
use super::originals::{self, OriginalRun, run_original_tests};
use super::unsettled;
use crate::domain::{
    Author, Cutoff, Doubt, Event, Files, NewTests, Proof, Reason, Result, StageResult, Status,
    Verdict, fixed_tests,
};
use crate::engine::action::reach_limit;
use crate::engine::workbench::Workbench;
use crate::gate;
use crate::state::{Expected, RunState};

/// Files that something else keeps writing must not keep a step at the gate for ever.
const MAX_GATE_RUNS: u32 = 3;
/// A new test may well hang on the source that it was written against. That run gets this many
/// times the slowest stage so far, and enough time for a fresh build.
const PROOF_TIME_FACTOR: u32 = 10;
const LEAST_PROOF_TIME: Duration = Duration::from_secs(120);

pub async fn confirm(bench: &mut Workbench) -> Result<()> {
    if bench.state().gate_runs() < MAX_GATE_RUNS {
        bench.checkpoint(Author::Person)?;
    }
    let gate = &bench.state().gate;
    // The person's edits need a verdict of their own first.
    let green = match &gate.verdict {
        Some(verdict) if !gate.stale => verdict.clone(),
        _ => return Ok(()),
    };
    let mark = bench.state().files.len();
    let finding = examine(bench, &green).await?;

    // The work stays confirmed, since a gate may well build other files from the swapped ones. But
    // done takes a verdict on the files as they are now.
    let paths = unsettled::changed_since(bench.state(), mark);
    if !paths.is_empty() && matches!(finding, None | Some(Event::Confirmed { .. })) {
        bench.record(Event::Unsettled { paths })?;
    }
    match finding {
        Some(finding) => bench.record(finding),
        // `next` asks for this whatever the time, since green work deserves its ending.
        None if time_has_run_out(bench.state()) => reach_limit(bench, Reason::Timeout).await,
        None => Ok(()),
    }
}

/// The event that says how the work has stood up.
async fn examine(bench: &mut Workbench, green: &Verdict) -> Result<Option<Event>> {
    let now = green.checks();
    let mut expected = bench.state().gate.expected.clone();
    let mut start = match &bench.state().gate.start {
        Some(verdict) => verdict.checks().to_vec(),
        None => Vec::new(),
    };

    let is_surveyed = originals::needs_a_survey(bench.state(), now)
        || new_tests_hide_among_unseen_ones(bench, &start)?;
    if is_surveyed {
        let Some(stages) = originals::survey(bench, &mut expected).await? else {
            return Ok(None);
        };
        if !stages.is_empty() {
            start = stages;
        }
    }
    let Some(on_original_source) = run_on_original_source(bench, &start, now).await? else {
        return Ok(None);
    };

    let original_tests = bench.checkpoints.original_tests(bench.recorder.state())?;
    let source_was_swapped = is_surveyed || !on_original_source.is_empty();
    let mut with_original_tests = Vec::new();
    if !original_tests.is_empty() || source_was_swapped || needs_names(bench, now) {
        let Some(run) = run_until_believed(bench, &original_tests, &expected).await? else {
            return Ok(None);
        };
        if let Some((index, refutation)) = run.refutation {
            return Ok(Some(overturn(green, index, refutation)));
        }
        with_original_tests = run.stages;
    }

    // Tests that the model was allowed to change cannot be told from its own.
    let persons_now = (!original_tests.is_empty()).then_some(&with_original_tests[..]);
    let proof = Proof {
        fixed: fixed_tests(&start, best_view(now, &with_original_tests)),
        added: added_tests(&start, persons_now, &on_original_source, now),
    };
    Ok(Some(conclusion(bench.state(), proof)))
}

/// Whether there are new tests that cannot be taken out, such as the calls of a macro, and tests
/// of the person's that the start never got to. Only the original files can tell the two apart.
fn new_tests_hide_among_unseen_ones(bench: &mut Workbench, start: &[StageResult]) -> Result<bool> {
    let state = bench.recorder.state();
    let mut readings = start.iter().filter_map(StageResult::tests);
    Ok(
        readings.any(|reading| reading.cutoff == Some(Cutoff::FailFast))
            && state.gate.expected_since == 0
            && bench.checkpoints.original_tests(state)?.is_empty()
            && !bench.checkpoints.original_source(state)?.is_empty(),
    )
}

/// The model's tests on the person's source. There are no stages when that would show nothing.
async fn run_on_original_source(
    bench: &mut Workbench,
    start: &[StageResult],
    now: &[StageResult],
) -> Result<Option<Vec<StageResult>>> {
    let original_source = bench.checkpoints.original_source(bench.recorder.state())?;
    let spec = &bench.state().spec;
    if original_source.is_empty() || spec.commands().next().is_none() {
        return Ok(Some(Vec::new()));
    }
    let slowest = start.iter().chain(now).map(|stage| stage.ms).max();
    let ample = Duration::from_millis(slowest.unwrap_or(0)).saturating_mul(PROOF_TIME_FACTOR);
    let checks = Checks {
        occasion: Occasion::OriginalSource,
        swap: &original_source,
        expected: &[],
        time_limit: ample.max(LEAST_PROOF_TIME).min(spec.verify_timeout()),
    };
    checks.run(bench).await
}

/// Whether counts may hide the loss of a failing test, and the runner can be made to give names.
fn needs_names(bench: &Workbench, now: &[StageResult]) -> bool {
    let state = bench.state();
    let may_have_edited_cases = bench
        .checkpoints
        .may_have_edited_cases(state, &Files::new());
    let may_hide_a_loss = |(stage, expected): (&StageResult, &Expected)| {
        let Some(reading) = stage.tests().filter(|it| gate::withholds_names(it)) else {
            return false;
        };
        let had_failures = !expected.failed.is_empty() || !expected.unseen_suites.is_empty();
        let skips_more = expected
            .whole()
            .is_some_and(|it| reading.skipped > it.skipped);
        had_failures && (expected.began_cut_short || may_have_edited_cases || skips_more)
    };
    !state.spec.trust_exit && now.iter().zip(&state.gate.expected).any(may_hide_a_loss)
}

/// A red that follows a green is run once more, unless it fails where the work began. So is a run
/// in which a test was rewritten, since the person may have saved it.
async fn run_until_believed(
    bench: &mut Workbench,
    original_tests: &Files,
    expected: &[Expected],
) -> Result<Option<OriginalRun>> {
    let first = run_original_tests(bench, original_tests, expected).await?;
    let refutation = first.as_ref().and_then(|run| run.refutation.as_ref());
    let may_be_chance = refutation.is_some_and(|(index, stage)| {
        let is_old = |name| {
            expected
                .get(*index)
                .is_some_and(|it| it.failed.contains(name))
        };
        let has_only_new_failures = stage
            .tests()
            .is_some_and(|it| it.failed > 0 && !it.broken && !it.failing_tests().any(is_old));
        let rewrote_a_test = matches!(stage.doubt, Some(Doubt::RewroteProtected { .. }));
        (stage.status() == Status::Red && has_only_new_failures) || rewrote_a_test
    });
    if may_be_chance {
        return run_original_tests(bench, original_tests, expected).await;
    }
    Ok(first)
}

fn overturn(green: &Verdict, index: usize, refutation: StageResult) -> Event {
    let mut verdict = Verdict {
        overturns: true,
        tests_revised: false,
        ..green.clone()
    };
    verdict.stages.truncate(index);
    verdict.stages.push(refutation);
    Event::Verified {
        verdict,
        until: None,
    }
}

/// The run with the original tests counts none of the model's, where it has counted at all.
fn best_view<'a>(now: &'a [StageResult], original: &'a [StageResult]) -> &'a [StageResult] {
    let is_green = !original.is_empty() && original.iter().all(|stage| stage.passed);
    if is_green { original } else { now }
}

fn added_tests(
    start: &[StageResult],
    original_tests: Option<&[StageResult]>,
    original_source: &[StageResult],
    now: &[StageResult],
) -> u32 {
    let mut by_runners: u32 = 0;
    let mut by_other_stages = 0;
    for (index, (original_source, now)) in original_source.iter().zip(now).enumerate() {
        let new_tests = NewTests {
            start: start.get(index),
            original_tests: original_tests.and_then(|stages| stages.get(index)),
            original_source,
            now,
        };
        let added = new_tests.that_need_the_change();
        if now.tests().is_some() {
            by_runners = by_runners.saturating_add(added);
        } else {
            by_other_stages = by_other_stages.max(added);
        }
    }
    // A build or a type check also fails on the original source, and for the same tests.
    let has_a_runner = now.iter().any(|stage| stage.tests().is_some());
    if has_a_runner {
        by_runners
    } else {
        by_other_stages
    }
}

fn conclusion(state: &RunState, proof: Proof) -> Event {
    let is_required = state.spec.require_proof && !state.gate.accepted.contains(&Doubt::NoProof);
    if is_required && proof.is_empty() {
        let stage = gate::missing_proof();
        return Event::Reviewed { stage };
    }
    Event::Confirmed { proof }
}

fn time_has_run_out(state: &RunState) -> bool {
    state.stopping.is_none() && state.spec.limits.time_is_spent(state.totals.elapsed_ms)
}
