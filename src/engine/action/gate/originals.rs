//! Runs the checks with the person's files swapped in, to learn what the model's cannot show.

use std::collections::HashSet;

use super::checks::{Checks, Occasion};
use crate::domain::{Cutoff, Doubt, Files, Reading, Result, StageResult, Status, test_name};
use crate::engine::workbench::Workbench;
use crate::gate::{self, Swap};
use crate::state::{Expected, RunState};

/// The checks with the original tests and settings, on the model's source.
pub struct OriginalRun {
    pub stages: Vec<StageResult>,
    /// The first stage that speaks against the work, reworded to say so, and its place.
    pub refutation: Option<(usize, StageResult)>,
}

pub async fn run_original_tests(
    bench: &mut Workbench,
    original_tests: &Files,
    expected: &[Expected],
) -> Result<Option<OriginalRun>> {
    let swap = Swap {
        paths: original_tests.keys().cloned().collect(),
        only_new_tests: bench
            .checkpoints
            .only_added_test_files(bench.state(), original_tests),
    };
    let checks = Checks {
        occasion: Occasion::OriginalTests,
        swap: original_tests,
        expected,
        time_limit: bench.state().spec.verify_timeout(),
    };
    let Some(stages) = checks.run(bench).await? else {
        return Ok(None);
    };

    let nothing = Expected::default();
    let refutes = |(index, stage): &(usize, &StageResult)| {
        swap.refutes(stage, expected.get(*index).unwrap_or(&nothing))
    };
    let refutation = stages
        .iter()
        .enumerate()
        .find(refutes)
        .map(|(index, stage)| {
            let mut stage = stage.clone();
            swap.explain(&mut stage);
            (index, stage)
        });
    Ok(Some(OriginalRun { stages, refutation }))
}

/// Turns doubted stages green or red, as far as the original tests can.
pub async fn settle(
    bench: &mut Workbench,
    mut stages: Vec<StageResult>,
    original_tests: &Files,
    mut expected: Vec<Expected>,
) -> Result<Option<Vec<StageResult>>> {
    let is_about_the_tests = |stage: &StageResult| {
        !stage.passed && stage.doubt.as_ref().is_some_and(Doubt::is_about_the_tests)
    };
    let needs_survey = may_rightly_be_fewer(bench.state(), &stages, &expected);
    let would_differ = needs_survey || !original_tests.is_empty();
    if !would_differ || !stages.iter().any(is_about_the_tests) {
        return Ok(Some(stages));
    }
    if needs_survey && survey(bench, &mut expected).await?.is_none() {
        return Ok(None);
    }
    let Some(original) = run_original_tests(bench, original_tests, &expected).await? else {
        return Ok(None);
    };

    for (stage, original) in stages.iter_mut().zip(&original.stages) {
        // Whatever the source is worth, a project whose tests are all switched off is not done.
        let has_no_tests = stage.doubt == Some(Doubt::NoTestsRan);
        if is_about_the_tests(stage) && original.passed && !has_no_tests {
            stage.acquit();
        }
    }
    if let Some((index, refutation)) = original.refutation
        && refutation.status() == Status::Red
    {
        stages.truncate(index);
        stages.push(refutation);
    }
    Ok(Some(stages))
}

/// Whether a [`survey`] would show more of the person's tests than the first verdict did.
pub fn needs_a_survey(state: &RunState, now: &[StageResult]) -> bool {
    let start = state.gate.start.as_ref().map_or(&[][..], |it| it.checks());
    let mut unreached = now.iter().skip(start.len());
    let has_unseen_tests = unreached.any(|stage| stage.tests().is_some())
        || start.iter().zip(now).any(skips_what_was_never_reached);
    (has_unseen_tests && original_files_still_bind(state))
        || may_rightly_be_fewer(state, now, &state.gate.expected)
}

/// Under pytest the source can decide that a test is skipped, so it may be one that failed.
fn skips_what_was_never_reached((start, now): (&StageResult, &StageResult)) -> bool {
    let (Some(start), Some(now)) = (start.tests(), now.tests()) else {
        return false;
    };
    let is_pytest = start.runner.as_deref() == Some("pytest");
    is_pytest && start.cutoff == Some(Cutoff::FailFast) && now.skipped > start.skipped
}

/// Runs every stage on the files as the person left them, and learns the tests from that.
pub async fn survey(
    bench: &mut Workbench,
    expected: &mut Vec<Expected>,
) -> Result<Option<Vec<StageResult>>> {
    let checks = Checks {
        occasion: Occasion::OriginalFiles,
        swap: &original_files(bench.state()),
        expected: &[],
        time_limit: bench.state().spec.verify_timeout(),
    };
    let Some(stages) = checks.run(bench).await? else {
        return Ok(None);
    };
    expected.resize_with(stages.len().max(expected.len()), Expected::default);
    for (expected, stage) in expected.iter_mut().zip(&stages) {
        // A survey that was cut short may have seen less than the steps since the start have.
        if let Some(reading) = stage.tests()
            && (reading.is_whole() || expected.reading.is_none())
        {
            *expected = Expected::from_first(reading);
        }
    }
    Ok(Some(stages))
}

/// Whether tests are missing that a closer look at the original files could let go.
fn may_rightly_be_fewer(state: &RunState, now: &[StageResult], expected: &[Expected]) -> bool {
    let is_in_question = |(stage, expected): (&StageResult, &Expected)| {
        stage.tests().is_some_and(|reading| {
            may_have_lost_only_cases(reading, expected) || may_have_lost_its_own(reading, expected)
        })
    };
    original_files_still_bind(state) && now.iter().zip(expected).any(is_in_question)
}

/// Cases that are made from the source come and go with it, and only names can show that.
fn may_have_lost_only_cases(now: &Reading, expected: &Expected) -> bool {
    let Some(before) = expected.whole() else {
        return false;
    };
    // Names would let a failing case go, which takes a runner that the person made verbose.
    let a_case_failed = expected.failed.iter().any(|name| test_name::is_case(name));
    let is_lower = now.ran() > Some(0) && now.ran() < before.ran();
    gate::withholds_names(before) && is_lower && !a_case_failed
}

/// The model may drop a test that it wrote, but after a start that was cut short only the original
/// files can say whose a test is.
fn may_have_lost_its_own(now: &Reading, expected: &Expected) -> bool {
    let passing: HashSet<&String> = now.passing.iter().collect();
    let is_gone = |name| !passing.contains(name);
    now.names_its_passes() && expected.learnt_late.iter().any(is_gone)
}

/// They do until the tests are revised. Without a change, they are what has just been checked.
fn original_files_still_bind(state: &RunState) -> bool {
    state.gate.expected_since == 0 && !state.files.drift().is_empty()
}

/// The person's version of each file that the loop has changed.
pub fn original_files(state: &RunState) -> Files {
    let drift = state.files.drift().iter();
    drift
        .map(|(path, drift)| (path.clone(), drift.original.clone()))
        .collect()
}
