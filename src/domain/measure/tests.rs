//! What is better, and what only looks so.

use super::*;
use crate::domain::{Cutoff, Doubt};

fn count(failed: u32) -> Reading {
    Reading {
        failed,
        ..Reading::default()
    }
}

/// A verdict with a stage for each reading.
fn gate<const STAGES: usize>(readings: [Reading; STAGES]) -> Verdict {
    let stage = |reading: Reading| StageResult {
        passed: reading.failed == 0 && !reading.broken,
        reading: Some(reading),
        ..StageResult::default()
    };
    Verdict::of(readings.map(stage).into())
}

fn after_three_failures(now: Reading) -> Trend {
    trend(
        &gate([Reading::counting(4, &["a", "b", "c"])]),
        &gate([now]),
    )
}

#[test]
fn mending_a_test_is_better() {
    assert_eq!(
        after_three_failures(Reading::counting(5, &["a", "b"])),
        Trend::Better
    );
}

#[test]
fn mending_two_tests_and_breaking_another_is_worse() {
    let now = Reading::counting(5, &["a", "once_passed"]);

    assert_eq!(after_three_failures(now), Trend::Worse);
}

#[test]
fn a_broken_build_is_worse_despite_its_lower_count() {
    let broken = Reading {
        broken: true,
        ..count(1)
    };

    assert_eq!(after_three_failures(broken), Trend::Worse);
}

#[test]
fn fewer_failures_among_fewer_passes_are_worse() {
    assert_eq!(
        after_three_failures(Reading::counting(1, &["unit"])),
        Trend::Worse
    );
}

#[test]
fn a_later_stage_is_better_whatever_its_count() {
    let linted = gate([count(1)]);
    let tested = gate([count(0), Reading::counting(0, &["a", "b", "c", "d", "e"])]);

    assert_eq!(trend(&linted, &tested), Trend::Better);
    assert_eq!(trend(&tested, &linted), Trend::Worse);
}

#[test]
fn one_script_s_lint_count_is_not_compared_with_its_test_count() {
    let linted = gate([Reading {
        linter: Some("ruff".into()),
        ..count(1)
    }]);
    let tested = gate([Reading::counting(1, &["a", "b"])]);

    assert_eq!(trend(&linted, &tested), Trend::Better);
    assert_eq!(trend(&tested, &linted), Trend::Worse);
}

#[test]
fn a_new_failing_test_is_not_worse() {
    let red = gate([Reading::counting(4, &["a"])]);
    let green = gate([Reading::counting(4, &[])]);

    assert_eq!(
        trend(&red, &gate([Reading::counting(4, &["a", "new"])])),
        Trend::Same
    );
    assert_eq!(
        trend(&green, &gate([Reading::counting(4, &["new"])])),
        Trend::Same
    );
}

#[test]
fn without_a_count_there_is_no_trend() {
    let red = Verdict::of(vec![StageResult::default()]);

    assert_eq!(trend(&red, &red), Trend::Unknown);
}

fn between(old: Reading, new: Reading) -> Trend {
    trend(&gate([old]), &gate([new]))
}

fn cut_short(reading: Reading) -> Reading {
    Reading {
        cutoff: Some(Cutoff::FailFast),
        ..reading
    }
}

fn build_errors(places: &[&str]) -> Reading {
    Reading {
        broken: true,
        cutoff: Some(Cutoff::Build),
        ..Reading::counting(0, places)
    }
}

#[test]
fn a_test_that_moved_or_was_renamed_is_not_lost_and_one_that_went_is() {
    let old = || Reading::naming(&["a::adds", "a::halves"], &["x"]);
    let after = |passing| between(old(), Reading::naming(passing, &["x"]));

    assert_eq!(after(&["b::adds", "a::divides"]), Trend::Same);
    assert_eq!(after(&["b::adds"]), Trend::Worse);
}

#[test]
fn a_case_may_go_while_its_function_passes() {
    let old = Reading::naming(&["reads[csv]", "reads[ini]"], &["x"]);
    let new = Reading::naming(&["reads[csv]"], &["x"]);

    assert_eq!(between(old, new), Trend::Same);
}

#[test]
fn tests_that_a_new_failure_keeps_from_running_are_not_lost() {
    let old = || Reading::naming(&["a", "b", "c"], &[]);
    let stopped_at = |failure| cut_short(Reading::naming(&["a"], &[failure]));

    assert_eq!(between(old(), stopped_at("new")), Trend::Same);
    assert_eq!(between(old(), stopped_at("b")), Trend::Worse);
}

#[test]
fn failures_that_a_run_had_not_reached_are_not_broken_tests() {
    let old = cut_short(Reading::counting(1, &["a"]));
    let new = cut_short(Reading::counting(2, &["b", "c"]));

    assert_eq!(between(old, new), Trend::Better);
}

#[test]
fn fewer_build_errors_are_better_and_more_are_not_worse() {
    let two = || build_errors(&["a.rs:1", "b.rs:1"]);
    let one = || build_errors(&["b.rs:1"]);

    assert_eq!(between(two(), one()), Trend::Better);
    assert_eq!(between(one(), two()), Trend::Same);
}

#[test]
fn a_doubted_verdict_is_never_worse() {
    let green = gate([Reading::counting(4, &[])]);
    let doubted = Verdict::of(vec![StageResult {
        doubt: Some(Doubt::NoSummary),
        ..StageResult::default()
    }]);

    assert_eq!(trend(&green, &doubted), Trend::Unknown);
    assert_eq!(trend(&doubted, &green), Trend::Better);
}
