use super::*;
use crate::domain::Suite;
use crate::state::Excuses;

fn compare(
    start: &Reading,
    now: Option<&Reading>,
    may_have_edited_cases: bool,
) -> Option<Shortfall> {
    let standard = Standard {
        expected: &Expected::from_first(start),
        excuses: &Excuses::default(),
        accepted: &[],
        trusts_exit: false,
        must_report: false,
        a_failure_hides_more: false,
        may_have_edited_cases,
    };
    shortfall(now, &standard)
}

fn between(start: Reading, now: Reading) -> Option<Shortfall> {
    compare(&start, Some(&now), false)
}

/// At the start `a::adds` passed and `a::divides` failed.
fn now_passing(names: &[&str]) -> Option<Shortfall> {
    let start = Reading::naming(&["a::adds"], &["a::divides"]);
    between(start, Reading::naming(names, &[]))
}

fn lost(name: &str) -> Option<Shortfall> {
    Some(Shortfall::Lost(Loss::Named(vec![name.to_owned()])))
}

fn missing(name: &str) -> Option<Shortfall> {
    let tests = vec![name.to_owned()];
    Some(Shortfall::Odd(Doubt::TestsMissing { tests }))
}

fn with_suite(name: &str, status: SuiteStatus, reading: Reading) -> Reading {
    let suite = Suite {
        name: name.to_owned(),
        status,
        passed: None,
    };
    Reading {
        broken: status == SuiteStatus::Unloaded,
        suites: vec![suite],
        ..reading
    }
}

#[test]
fn a_failing_test_may_be_fixed_moved_or_renamed() {
    assert_eq!(now_passing(&["a::adds", "a::divides"]), None);
    assert_eq!(now_passing(&["b::adds", "b::divides"]), None);
    assert_eq!(now_passing(&["a::adds", "a::halves"]), None);
}

#[test]
fn a_failing_test_that_has_gone_is_lost_whatever_makes_up_the_count() {
    assert_eq!(now_passing(&["a::adds"]), lost("a::divides"));
    assert_eq!(now_passing(&["a::adds", "b::trivial"]), lost("a::divides"));
}

#[test]
fn a_passing_test_that_has_gone_is_only_missing() {
    assert_eq!(now_passing(&["a::divides"]), missing("a::adds"));
}

#[test]
fn a_failing_test_that_is_named_as_skipped_is_lost_even_to_a_quiet_runner() {
    let now = Reading {
        skipped: 1,
        skipping: vec!["divides".to_owned()],
        ..Reading::counting(2, &[])
    };

    assert_eq!(
        between(Reading::counting(1, &["divides"]), now),
        lost("divides")
    );
}

#[test]
fn a_failing_test_may_be_renamed_after_a_start_that_was_cut_short() {
    let start = Reading {
        cutoff: Some(Cutoff::FailFast),
        ..Reading::naming(&[], &["a::divides"])
    };

    assert_eq!(between(start, Reading::naming(&["a::halves"], &[])), None);
}

#[test]
fn a_new_test_may_be_skipped() {
    let now = Reading {
        skipped: 1,
        ..Reading::counting(2, &[])
    };

    assert_eq!(between(Reading::counting(1, &["divides"]), now), None);
}

#[test]
fn a_case_may_change_with_the_source_but_not_with_an_edit_to_the_cases() {
    let start = Reading::naming(&["parses[1]"], &["parses[2]"]);
    let now = Reading::naming(&["parses[1]"], &[]);

    assert_eq!(compare(&start, Some(&now), false), None);
    assert_eq!(compare(&start, Some(&now), true), missing("parses[2]"));
}

#[test]
fn an_example_that_passed_may_go_and_one_that_failed_may_not() {
    let example = "src/lib.rs - add";
    let now = || Reading::naming(&["a::adds"], &[]);

    assert_eq!(
        between(Reading::naming(&["a::adds", example], &[]), now()),
        None
    );
    assert_eq!(
        between(Reading::naming(&["a::adds"], &[example]), now()),
        lost(example)
    );
}

#[test]
fn a_lower_count_is_evidence_only_if_no_failure_became_a_pass() {
    let start = || Reading::counting(3, &["a", "b"]);
    let now = |passed| between(start(), Reading::counting(passed, &[]));

    assert_eq!(now(5), None);
    assert_eq!(
        now(4),
        Some(Shortfall::Odd(Doubt::FewerTestsRan { now: 4, before: 5 }))
    );
    assert_eq!(
        now(3),
        Some(Shortfall::Lost(Loss::Counted { now: 3, before: 5 }))
    );
}

#[test]
fn a_file_that_did_not_load_has_to_be_seen_to_pass() {
    let start = || with_suite("new.py", SuiteStatus::Unloaded, Reading::counting(0, &[]));
    let passing = |name| with_suite(name, SuiteStatus::Passed, Reading::counting(4, &[]));
    let suites = vec!["new.py".to_owned()];

    assert_eq!(between(start(), passing("new.py")), None);
    assert_eq!(
        between(start(), passing("old.py")),
        Some(Shortfall::Odd(Doubt::NotSeenToPass { suites }))
    );
}

#[test]
fn silence_is_odd_after_a_summary_and_not_after_a_build_error() {
    let unbuilt = Reading {
        broken: true,
        cutoff: Some(Cutoff::Build),
        ..Reading::counting(0, &[])
    };

    let after_summary = compare(&Reading::counting(1, &["a"]), None, false);

    assert_eq!(after_summary, Some(Shortfall::Odd(Doubt::NoSummary)));
    assert_eq!(compare(&unbuilt, None, false), None);
}

#[test]
fn a_report_is_not_compared_with_output_and_output_cannot_stand_in_for_it() {
    let report = |passing, failing| Reading {
        runner: Some(Reading::REPORT.to_owned()),
        ..Reading::naming(passing, failing)
    };

    let report_after_output = between(Reading::naming(&[], &["a"]), report(&["A::b"], &[]));
    let output_after_report = between(report(&[], &["a"]), Reading::naming(&["a"], &[]));

    assert_eq!(report_after_output, None);
    assert_eq!(output_after_report, Some(Shortfall::Odd(Doubt::NoSummary)));
}
