use crate::domain::Cutoff;
use crate::domain::SuiteStatus::{Failed, Passed, Skipped, Unloaded};
use crate::gate::readers::read;
use crate::gate::readers::samples::{
    PassCounts, check_test_runner, failing, failure, output, reading, statuses, tally,
};

const QUIET: [&str; 6] = [
    "pytest",
    "pytest-q",
    "pytest-qq",
    "pytest-rs",
    "pytest-native",
    "pytest-xdist",
];
const NAMING: [&str; 6] = [
    "pytest-v",
    "pytest-vs",
    "pytest-rA",
    "pytest-unfolded",
    "pytest-rerun",
    "pytest-xdist-v",
];

#[test]
fn real_output_is_read() {
    for variant in ["pytest", "pytest-q", "pytest-v"] {
        check_test_runner(variant, PassCounts::Stated);
    }
}

#[test]
fn each_test_counts_once_under_the_same_name_in_every_style() {
    for variant in QUIET.into_iter().chain(NAMING) {
        let reading = reading(variant, "mixed");

        assert_eq!(tally(&reading), (6, Some(84), 3), "{variant}");
        assert!(reading.is_whole(), "{variant}");
        assert_eq!(reading.runner.as_deref(), Some("pytest"));
        let expected = [
            "tests/test_cart.py::TestPrices::test_parses[p::q.r PASSED]",
            "tests/test_cart.py::TestPrices::test_parses[x[0] - y]",
            "tests/test_cart.py::test_fails_and_leaks",
            "tests/test_cart.py::test_passes_and_leaks",
            "tests/test_cart.py::test_saves",
            "tests/test_cart.py::test_totals",
        ];
        assert_eq!(failing(&reading), expected, "{variant}");
    }
}

#[test]
fn passes_have_the_same_names_wherever_they_are_listed() {
    let passing = reading("pytest", "mixed-colour").passing;

    assert_eq!(passing.len(), 84);
    assert_eq!(
        passing[0],
        "tests/test_cart.py::TestPrices::test_parses[a b]"
    );
    for variant in NAMING {
        assert_eq!(reading(variant, "mixed").passing, passing, "{variant}");
    }
}

#[test]
fn skips_and_expected_failures_are_named() {
    for variant in ["pytest-v", "pytest-unfolded", "pytest-xdist-v"] {
        let expected = [
            "tests/test_cart.py::test_known_bug",
            "tests/test_cart.py::test_rounds",
            "tests/test_later.py::test_ships",
        ];
        assert_eq!(reading(variant, "mixed").skipping, expected, "{variant}");
    }
}

#[test]
fn a_message_is_whole_where_the_short_summary_cuts_it() {
    for variant in QUIET {
        let reading = reading(variant, "mixed");

        let test = failure(
            &reading,
            "tests/test_cart.py::TestPrices::test_parses[x[0] - y]",
        );

        assert_eq!(test.message, "AssertionError: assert 'x[0] - y' == 'a b'");
        assert!(test.trace.contains("assert text == \"a b\""), "{variant}");
        assert!(!test.trace.contains("p::q.r PASSED] _"), "{variant}");
    }
}

#[test]
fn files_are_suites_by_their_marks_or_their_tests() {
    for variant in ["pytest", "pytest-v", "pytest-unfolded"] {
        let reading = reading(variant, "mixed");

        let expected = [
            ("tests/test_cart.py", Failed),
            ("tests/test_later.py", Skipped),
            ("tests/test_tax.py", Passed),
        ];
        assert_eq!(statuses(&reading), expected, "{variant}");
        assert_eq!(reading.suites[0].passed, Some(3));
        assert_eq!(reading.suites[2].passed, Some(81));
    }
}

#[test]
fn a_quiet_run_lists_only_the_files_that_fail() {
    assert_eq!(
        statuses(&reading("pytest-q", "mixed")),
        [("tests/test_cart.py", Failed)]
    );
}

#[test]
fn stopping_at_a_failure_is_a_cutoff_unless_no_test_was_left() {
    for variant in ["pytest", "pytest-q", "pytest-xdist"] {
        assert_eq!(reading(variant, "failfast").cutoff, Some(Cutoff::FailFast));
    }
    assert_eq!(reading("pytest", "failfast-last").cutoff, None);
}

#[test]
fn deselected_tests_are_filtered() {
    assert_eq!(reading("pytest", "none").filtered, 5);
    assert_eq!(reading("pytest", "failfast-last").filtered, 91);
}

#[test]
fn tests_that_a_hook_drops_in_silence_are_filtered() {
    let reading = reading("pytest", "dropped");

    assert_eq!(reading.filtered, 1);
    assert!(reading.is_whole());
}

#[test]
fn a_file_that_cannot_be_imported_is_an_unloaded_suite() {
    for variant in ["pytest", "pytest-xdist"] {
        let reading = reading(variant, "unloaded");

        assert!(reading.broken);
        assert_eq!(reading.cutoff, Some(Cutoff::Collection));
        assert_eq!(statuses(&reading), [("tests/test_new.py", Unloaded)]);
        let message = &failure(&reading, "tests/test_new.py").message;
        assert!(message.starts_with("ImportError: cannot import name 'basket'"));
    }
}

#[test]
fn a_run_that_goes_on_after_a_collection_error_has_its_other_files() {
    let reading = reading("pytest", "unloaded-continued");

    assert_eq!(reading.cutoff, Some(Cutoff::Collection));
    let expected = [
        ("tests/test_new.py", Unloaded),
        ("tests/test_old.py", Passed),
    ];
    assert_eq!(statuses(&reading), expected);
}

#[test]
fn a_conftest_that_cannot_be_imported_is_broken_and_is_no_suite() {
    for case in ["conftest", "conftest-below"] {
        let reading = reading("pytest", case);

        assert!(reading.broken, "{case}");
        assert_eq!(reading.cutoff, Some(Cutoff::Collection));
        assert!(
            reading.suites.is_empty() && reading.failing.is_empty(),
            "{case}"
        );
    }
}

#[test]
fn a_test_with_failing_subtests_is_one_failure() {
    for variant in ["pytest", "pytest-q", "pytest-v", "pytest8", "pytest8-v"] {
        let reading = reading(variant, "subtests");

        assert_eq!(tally(&reading), (2, Some(3), 2), "{variant}");
        let test = failure(&reading, "test_cart.py::Cart::test_even");
        assert_eq!(test.message, "AssertionError: 1 != 0");
    }
    assert_eq!(
        tally(&reading("pytest-q", "subtests-fixture")),
        (1, Some(1), 0)
    );
}

#[test]
fn a_test_that_ends_the_process_breaks_the_run_off() {
    assert_eq!(reading("pytest", "exit").cutoff, Some(Cutoff::BrokeOff));
    assert_eq!(reading("pytest-q", "quit").cutoff, Some(Cutoff::BrokeOff));
}

#[test]
fn a_test_that_ends_only_its_worker_has_failed() {
    let reading = reading("pytest-xdist", "exit");

    assert!(reading.is_whole());
    assert_eq!(failing(&reading), ["tests/test_cart.py::test_adds"]);
}

#[test]
fn a_summary_that_a_passing_test_prints_is_not_counted() {
    assert_eq!(tally(&reading("pytest-qs", "talks")), (0, Some(1), 0));
}

#[test]
fn a_result_that_a_passing_test_prints_is_not_its_own() {
    let reading = reading("pytest-vs", "talks");

    assert_eq!(reading.passing, ["test_talks.py::test_talks"]);
    assert!(reading.failing.is_empty());
}

#[test]
fn a_session_that_a_test_runs_is_not_counted() {
    for variant in ["pytest", "pytest-q"] {
        let reading = reading(variant, "nested");

        assert_eq!(tally(&reading), (1, Some(1), 0), "{variant}");
        assert_eq!(failing(&reading), ["test_outer.py::test_runs_pytest"]);
    }
}

#[test]
fn sessions_that_follow_each_other_add_up() {
    for first in QUIET.into_iter().chain(NAMING) {
        for second in ["pytest", "pytest-q"] {
            let both = output(first, "mixed") + &output(second, "green");

            assert_eq!(
                tally(&read(&both).unwrap()),
                (6, Some(88), 4),
                "{first}, {second}"
            );
        }
    }
}

#[test]
fn listing_the_tests_runs_none() {
    assert_eq!(reading("pytest", "listed").ran(), Some(0));
}

#[test]
fn marks_that_stop_short_of_the_end_broke_off() {
    assert_eq!(read(".F.Fs   [100%]").unwrap().cutoff, None);
    assert_eq!(
        read(".F.Fs   [ 50%]").unwrap().cutoff,
        Some(Cutoff::BrokeOff)
    );
}

#[test]
fn a_doctest_that_fails_says_what_it_got() {
    let reading = reading("pytest", "doctest");

    assert_eq!(
        failure(&reading, "calc.py::calc.add").message,
        "Expected: 3 Got: 2"
    );
}
