use crate::domain::Cutoff;
use crate::domain::SuiteStatus::{Failed, Passed, Skipped, Unloaded};
use crate::gate::readers::read;
use crate::gate::readers::samples::{
    PassCounts, check_test_runner, failing, failure, output, reading, statuses, tally,
};

const NAMING: [(&str, &str); 4] = [
    ("cargo", "mixed"),
    ("cargo", "mixed-colour"),
    ("cargo-nocapture", "mixed"),
    ("cargo-shown", "mixed"),
];

#[test]
fn real_output_is_read() {
    check_test_runner("cargo", PassCounts::Stated);
}

#[test]
fn a_name_has_its_binary_and_neither_a_mode_nor_a_line() {
    for (variant, case) in NAMING {
        let reading = reading(variant, case);

        let mut passing = reading.passing.clone();
        passing.sort();
        let passes = [
            "buy::works",
            "src/lib.rs - add",
            "src/lib.rs - pay",
            "tests::adds",
            "tests::refuses",
        ];
        let failures = [
            "sell::works",
            "src/lib.rs - add[2]",
            "tests::refuses_debt",
            "tests::returns",
            "tests::totals",
        ];
        assert_eq!(passing, passes, "{variant}");
        assert_eq!(failing(&reading), failures, "{variant}");
        assert_eq!(reading.skipping, ["tests::rounds"]);
    }
}

#[test]
fn a_result_or_a_build_error_that_a_test_prints_is_not_believed() {
    for (variant, case) in NAMING.into_iter().chain([("cargo-q", "mixed")]) {
        let reading = reading(variant, case);

        assert_eq!(tally(&reading), (5, Some(5), 1), "{variant}");
        assert!(reading.is_whole(), "{variant}");
    }
}

#[test]
fn a_quiet_run_names_its_failures_and_their_binaries() {
    let reading = reading("cargo-q", "mixed");

    assert_eq!(failure(&reading, "sell::works").message, "sold out");
    assert_eq!(reading.failing.len(), 5);
    assert_eq!(statuses(&reading), [("sell", Failed)]);
}

#[test]
fn each_kind_of_failure_has_its_message() {
    let reading = reading("cargo", "mixed");
    let message = |name| failure(&reading, name).message.as_str();

    assert_eq!(
        message("tests::totals"),
        "assertion `left == right` failed left: 4 right: 5"
    );
    assert_eq!(message("tests::returns"), "Error: \"no stock\"");
    assert!(message("tests::refuses_debt").starts_with("test did not panic"));
}

#[test]
fn binaries_are_suites_without_their_hashes() {
    let expected = [
        ("Doc-tests shop", Failed),
        ("buy", Passed),
        ("sell", Failed),
        ("shop", Failed),
    ];

    assert_eq!(statuses(&reading("cargo", "mixed")), expected);
}

#[test]
fn stopping_at_a_binary_that_fails_is_a_cutoff() {
    for variant in ["cargo", "cargo-q"] {
        let reading = reading(variant, "failfast");

        assert_eq!(reading.cutoff, Some(Cutoff::FailFast));
        assert_eq!(tally(&reading), (3, Some(2), 1));
    }
    assert_eq!(
        reading("cargo-failfast", "red").cutoff,
        Some(Cutoff::FailFast)
    );
}

#[test]
fn a_binary_whose_tests_are_all_filtered_out_is_skipped() {
    let reading = reading("cargo", "filtered");

    assert_eq!(reading.filtered, 7);
    assert_eq!(
        statuses(&reading),
        [("buy", Skipped), ("sell", Skipped), ("shop", Passed)]
    );
}

#[test]
fn a_test_that_ends_the_process_breaks_the_run_off() {
    for (variant, case) in [("cargo", "exit"), ("cargo-q", "exit"), ("cargo", "abort")] {
        assert_eq!(
            reading(variant, case).cutoff,
            Some(Cutoff::BrokeOff),
            "{variant}.{case}"
        );
    }
}

#[test]
fn a_script_that_says_it_is_running_tests_is_not_cargo() {
    assert_eq!(read("setting up\n\nrunning 3 tests\nall good\n"), None);
}

#[test]
fn a_build_that_fails_has_errors_by_place_and_an_unloaded_binary() {
    for variant in ["cargo", "cargo-short"] {
        let reading = reading(variant, "unbuilt");

        assert!(reading.broken);
        assert_eq!(reading.cutoff, Some(Cutoff::Build));
        assert_eq!(
            failing(&reading),
            ["tests/buy.rs:1:44", "tests/buy.rs:1:51"]
        );
        assert!(
            reading.failing[0]
                .message
                .starts_with("cannot find function `buy`")
        );
        assert_eq!(statuses(&reading), [("buy", Unloaded)]);
    }
}

#[test]
fn tests_that_failed_before_a_failed_build_are_not_among_its_errors() {
    let both = output("cargo", "red") + &output("cargo", "unbuilt");

    assert_eq!(
        failing(&read(&both).unwrap()),
        ["tests/buy.rs:1:44", "tests/buy.rs:1:51"]
    );
}

#[test]
fn tests_of_one_name_in_two_libraries_are_told_apart() {
    for variant in ["cargo", "cargo-q"] {
        assert_eq!(failing(&reading(variant, "workspace")), ["shop_tax::works"]);
    }
    assert_eq!(reading("cargo", "workspace").passing, ["works"]);
}

#[test]
fn the_compiler_that_verbose_cargo_runs_is_no_suite() {
    let reading = reading("cargo-v", "workspace");

    assert_eq!(
        statuses(&reading),
        [("shop_cart", Passed), ("shop_tax", Failed)]
    );
}
