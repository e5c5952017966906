use crate::domain::Cutoff;
use crate::domain::SuiteStatus::{Failed, Passed};
use crate::gate::readers::read;
use crate::gate::readers::samples::{
    PassCounts, check_test_runner, failing, failure, output, reading, statuses, tally,
};

#[test]
fn real_output_is_read() {
    check_test_runner("nextest", PassCounts::Stated);
}

#[test]
fn each_failure_has_one_name_and_its_message_in_every_style() {
    for variant in [
        "nextest",
        "nextest-quiet",
        "nextest-retries",
        "nextest-nocapture",
    ] {
        let reading = reading(variant, "mixed");

        assert_eq!(tally(&reading), (4, Some(3), 1), "{variant}");
        assert_eq!(reading.runner.as_deref(), Some("nextest"));
        assert!(reading.is_whole(), "{variant}");
        let expected = [
            "shop::sell::works",
            "shop::tests::refuses_debt",
            "shop::tests::returns",
            "shop::tests::totals",
        ];
        assert_eq!(failing(&reading), expected, "{variant}");
        assert_eq!(failure(&reading, "shop::sell::works").message, "sold out");
    }
}

#[test]
fn passes_skips_and_binaries_are_named_where_they_are_shown() {
    let reading = reading("nextest", "mixed-colour");

    assert_eq!(
        reading.passing,
        [
            "shop::tests::adds",
            "shop::tests::refuses",
            "shop::buy::works"
        ]
    );
    assert_eq!(reading.skipping, ["shop::tests::rounds"]);
    assert_eq!(
        statuses(&reading),
        [("buy", Passed), ("sell", Failed), ("shop", Failed)]
    );
}

#[test]
fn stopping_at_a_failure_is_a_cutoff() {
    assert_eq!(
        reading("nextest", "failfast").cutoff,
        Some(Cutoff::FailFast)
    );
}

#[test]
fn a_test_that_aborts_has_only_failed() {
    let reading = reading("nextest", "abort");

    assert!(reading.is_whole());
    assert!(
        failure(&reading, "shop::tests::adds")
            .message
            .contains("SIGABRT")
    );
}

#[test]
fn a_run_without_its_summary_broke_off() {
    let output = output("nextest", "green");
    let (before, _) = output.split_once("     Summary").unwrap();

    assert_eq!(read(before).unwrap().cutoff, Some(Cutoff::BrokeOff));
}

#[test]
fn doc_tests_that_cargo_runs_afterwards_are_added() {
    let both = output("nextest", "green") + &output("cargo", "green");

    assert_eq!(tally(&read(&both).unwrap()), (0, Some(8), 2));
}
