use crate::domain::{Cutoff, SuiteStatus};
use crate::gate::readers::js::samples::*;

#[test]
fn a_test_has_one_name_whether_it_fails_or_passes() {
    check_fixed("tape.red", "tape.green");
    check_fixed("tap.red", "tap.green");
    check_fixed("tap16.red", "tap.green");
    check_fixed("ava-tap.red", "ava.green");
}

#[test]
fn tests_are_counted_and_not_their_assertions() {
    for sample in ["tape.red", "tap.red"] {
        assert_eq!(counts(&reading(sample)), (2, 2, 2), "{sample}");
    }
}

#[test]
fn tape_gives_the_values_of_the_first_failure_and_the_text_of_all() {
    let divides = &reading("tape.red").failing[0];

    assert_eq!(divides.name, "divides");
    assert_eq!(
        divides.message,
        "should be strictly equal expected: 2 actual: 18"
    );
    assert!(divides.trace.contains("not ok 4"));
}

#[test]
fn a_string_is_told_from_a_number_in_a_message() {
    let output = output("tape.red").replace("actual:   18", "actual:   '2'");

    let message = &read(&output).unwrap().failing[0].message;

    assert!(message.ends_with("expected: 2 actual: '2'"));
}

#[test]
fn tape_names_its_skips() {
    let odd = reading("tape.odd");

    assert_eq!(reading("tape.green").skipping, ["rounds", "takes roots"]);
    assert_eq!(failing(&odd), ["bad child"]);
    assert_eq!(odd.skipping, ["skips within"]);
}

#[test]
fn a_test_that_asserts_nothing_passes_by_name() {
    let passes = |sample, name: &str| reading(sample).passing.iter().any(|it| it == name);

    assert!(passes("tape.odd", "asserts nothing"));
    assert!(passes("tap.odd", "test/calc.test.js › asserts nothing"));
}

#[test]
fn tape_is_known_by_its_stack_when_it_crashes_before_any_result() {
    assert_eq!(reading("tape.missing").cutoff, Some(Cutoff::Collection));
    assert_eq!(reading("tape.early").cutoff, Some(Cutoff::BrokeOff));
}

#[test]
fn tap_names_a_test_by_its_file_and_its_groups() {
    let odd = reading("tap.odd");
    let red = reading("tap.red");

    assert_eq!(failing(&odd), ["test/calc.test.js › parent › bad child"]);
    assert!(red.failing[0].message.ends_with("-2 +18"));
    assert_eq!(suites(&red, SuiteStatus::Passed), ["test/text.test.js"]);
}

#[test]
fn a_file_that_tap_cannot_load_is_a_suite_and_no_test() {
    let broken = reading("tap.broken");

    assert_eq!(counts(&broken), (0, 1, 0));
    assert_eq!(
        suites(&broken, SuiteStatus::Unloaded),
        ["test/calc.test.js"]
    );
}

#[test]
fn an_exit_or_a_crash_within_a_test_breaks_the_run_off() {
    for sample in ["tape.exit", "tape.crash", "tap.exit"] {
        assert_eq!(reading(sample).cutoff, Some(Cutoff::BrokeOff), "{sample}");
    }
}

#[test]
fn what_a_test_logs_changes_nothing() {
    let noisy = reading("tape.noisy");

    assert_eq!(counts(&noisy), (0, 4, 2));
    assert!(noisy.is_whole());
}

const RESULTS: &str = "ok 1 - adds\nnot ok 2 - divides\n# by zero\nok 3 - rounds # SKIP\n";

#[test]
fn a_result_outside_any_subtest_is_a_test() {
    let reading = read(&format!("1..3\n{RESULTS}")).unwrap();

    assert_eq!(reading.passing, ["adds"]);
    assert_eq!(failing(&reading), ["divides"]);
    assert_eq!(reading.failing[0].message, "by zero");
    assert_eq!(reading.skipping, ["rounds"]);
    assert!(reading.is_whole());
}

#[test]
fn fewer_results_than_were_planned_broke_off_unless_it_bailed() {
    let cutoff = |end| read(&format!("1..4\n{RESULTS}{end}")).unwrap().cutoff;

    assert_eq!(cutoff(""), Some(Cutoff::BrokeOff));
    assert_eq!(cutoff("Bail out!\n"), Some(Cutoff::FailFast));
}

#[test]
fn results_alone_or_a_plan_alone_are_not_counted() {
    assert_eq!(read(RESULTS), None);
    assert_eq!(read("1..3\n"), None);
}
