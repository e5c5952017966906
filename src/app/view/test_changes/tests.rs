use super::Fate::*;
use super::*;
use crate::domain::{Cutoff, Doubt, Suite};

fn verdict(reading: Reading) -> Verdict {
    Verdict::of(vec![StageResult {
        passed: reading.failed == 0,
        reading: Some(reading),
        ..StageResult::default()
    }])
}

#[track_caller]
fn assert_verdicts(start: &Verdict, now: &Verdict, expected: &[(&str, Fate)]) {
    let earlier = Earlier {
        start: Some(start),
        previous: None,
    };
    let entries = test_changes(now, earlier);
    let fates: Vec<_> = entries.iter().map(|it| (it.name, it.fate)).collect();
    assert_eq!(fates, expected);
}

#[track_caller]
fn assert_fates(start: Reading, now: Reading, expected: &[(&str, Fate)]) {
    assert_verdicts(&verdict(start), &verdict(now), expected);
}

fn cut_short(reading: Reading) -> Reading {
    Reading {
        cutoff: Some(Cutoff::FailFast),
        ..reading
    }
}

#[test]
fn a_runner_that_names_its_passes_shows_every_fate() {
    let start = Reading::naming(&["same", "breaks"], &["mends", "stays"]);
    let now = Reading::naming(&["same", "mends", "added"], &["stays", "breaks", "first"]);

    let expected = [
        ("breaks", Broken),
        ("first", NewAndFailing),
        ("mends", Fixed),
        ("stays", Failing),
        ("added", NewAndPassing),
    ];
    assert_fates(start, now, &expected);
}

#[test]
fn a_quiet_runner_s_fresh_failure_is_told_by_how_many_tests_were_added() {
    let start = || Reading::counting(5, &[]);

    assert_fates(start(), Reading::counting(4, &["a"]), &[("a", Broken)]);
    assert_fates(
        start(),
        Reading::counting(5, &["a"]),
        &[("a", NewAndFailing)],
    );
    assert_fates(
        start(),
        Reading::counting(7, &["a"]),
        &[("a", NewlyFailing)],
    );
}

#[test]
fn a_failure_that_has_gone_is_fixed_only_if_its_test_is_still_there() {
    let quiet = || Reading::counting(5, &["a"]);
    let verbose = Reading::naming(&["b"], &["a"]);

    assert_fates(quiet(), Reading::counting(6, &[]), &[("a", Fixed)]);
    assert_fates(quiet(), Reading::counting(5, &[]), &[]);
    assert_fates(verbose, Reading::naming(&["b"], &[]), &[]);
}

#[test]
fn a_doubted_count_has_fixed_nothing() {
    let mut now = verdict(Reading::counting(6, &[]));
    now.stages[0].doubt = Some(Doubt::CutOffByPipe);

    assert_verdicts(&verdict(Reading::counting(5, &["a"])), &now, &[]);
}

#[test]
fn a_test_that_a_run_never_got_to_is_neither_fixed_nor_broken() {
    let whole = || Reading::counting(5, &["late"]);
    let short = || cut_short(Reading::counting(1, &["early"]));

    assert_fates(whole(), short(), &[("early", NewlyFailing)]);
    assert_fates(short(), whole(), &[("early", Fixed), ("late", Failing)]);
}

#[test]
fn a_test_that_has_moved_is_not_new() {
    let start = Reading::naming(&["a::adds"], &["a::divides"]);
    let now = Reading::naming(&["b::adds", "b::divides"], &[]);

    assert_fates(start, now, &[("a::divides", Fixed)]);
}

#[test]
fn a_file_that_did_not_load_is_fixed_once_it_passes() {
    let start = Reading {
        broken: true,
        suites: vec![Suite {
            name: "test_new.py".into(),
            status: SuiteStatus::Unloaded,
            passed: None,
        }],
        ..Reading::counting(0, &[])
    };

    assert_fates(start, Reading::counting(3, &[]), &[("test_new.py", Fixed)]);
}

#[test]
fn a_compiler_s_error_is_no_new_test() {
    let now = Reading {
        broken: true,
        cutoff: Some(Cutoff::Build),
        ..Reading::counting(0, &["lib.rs:3"])
    };

    assert_fates(
        Reading::naming(&["a"], &["b"]),
        now,
        &[("lib.rs:3", Failing)],
    );
}

#[test]
fn an_excused_test_is_not_fixed() {
    let start = Reading::counting(5, &["a"]);
    let now = Reading {
        excused: start.failing.clone(),
        ..Reading::counting(5, &[])
    };

    assert_fates(start, now, &[("a", Excused)]);
}

#[test]
fn a_flaky_test_is_neither_fixed_nor_broken() {
    let start = verdict(Reading::naming(&["a", "c"], &["b"]));
    let mut now = verdict(Reading::naming(&["b", "c"], &["a"]));
    now.flaky = ["a", "b", "c"].map(String::from).to_vec();

    let expected = [
        ("a", FlakyAndFailing),
        ("b", FlakyAndPassing),
        ("c", FlakyAndPassing),
    ];
    assert_verdicts(&start, &now, &expected);
}

#[test]
fn the_news_comes_first_and_a_fix_that_was_undone_is_broken() {
    let start = verdict(Reading::naming(&[], &["early", "late", "undone"]));
    let previous = verdict(Reading::naming(&["early", "undone"], &["late"]));
    let now = verdict(Reading::naming(&["early", "late"], &["undone"]));
    let earlier = Earlier {
        start: Some(&start),
        previous: Some(&previous),
    };

    let entries = test_changes(&now, earlier);

    let found: Vec<_> = entries
        .iter()
        .map(|it| (it.name, it.fate, it.is_news))
        .collect();
    let expected = [
        ("undone", Broken, true),
        ("late", Fixed, true),
        ("early", Fixed, false),
    ];
    assert_eq!(found, expected);
}

#[test]
fn the_failures_of_a_stage_reached_for_the_first_time_are_not_broken() {
    let lint = StageResult::default();
    let start = Verdict::of(vec![lint.clone()]);
    let mut now = verdict(Reading::counting(5, &["a"]));
    now.stages.insert(0, lint);

    assert_verdicts(&start, &now, &[("a", Failing)]);
}
