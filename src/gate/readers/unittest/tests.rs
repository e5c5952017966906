use crate::domain::Cutoff;
use crate::domain::SuiteStatus::{Passed, Unloaded};
use crate::gate::readers::read;
use crate::gate::readers::samples::{
    PassCounts, check_test_runner, failing, failure, reading, statuses, tally,
};

const VARIANTS: [&str; 2] = ["unittest", "unittest-v"];

#[test]
fn real_output_is_read() {
    for variant in VARIANTS {
        check_test_runner(variant, PassCounts::Stated);
    }
}

#[test]
fn a_test_with_failing_subtests_is_one_failure() {
    for reading in [
        reading("unittest", "mixed"),
        reading("unittest-v", "mixed"),
        reading("unittest-v", "mixed-colour"),
    ] {
        assert_eq!(tally(&reading), (2, Some(3), 2));
        let expected = ["test_cart.Cart::test_even", "test_cart.Cart::test_totals"];
        assert_eq!(failing(&reading), expected);
    }
}

#[test]
fn a_test_is_named_whatever_it_prints_and_whatever_its_docstring() {
    let reading = reading("unittest-v", "mixed");

    let name = |method| format!("test_cart.Cart::test_{method}");
    assert_eq!(reading.passing, ["adds", "exits", "talks"].map(name));
    assert_eq!(reading.skipping, ["known_bug", "rounds"].map(name));
}

#[test]
fn a_failure_has_its_exception_and_its_traceback() {
    let reading = reading("unittest", "mixed");

    let test = failure(&reading, "test_cart.Cart::test_totals");

    assert_eq!(
        test.message,
        "AssertionError: Lists differ: [1, 2] != [1, 3]"
    );
    assert!(test.trace.starts_with("FAIL: test_totals"));
    assert!(test.trace.ends_with("+ [1, 3]\n?     ^"));
}

#[test]
fn a_module_that_is_not_imported_or_not_set_up_is_unloaded() {
    for variant in VARIANTS {
        let reading = reading(variant, "unloaded");

        assert!(reading.broken);
        assert_eq!(reading.cutoff, Some(Cutoff::Collection));
        assert_eq!(
            statuses(&reading),
            [("test_new", Unloaded), ("test_old", Unloaded)]
        );
        let expected = ["test_new", "test_old", "test_old.Cart::test_mended_bug"];
        assert_eq!(failing(&reading), expected);
        assert_eq!(reading.passed, Some(1), "{variant}");
    }
}

#[test]
fn a_module_has_the_same_name_once_it_loads() {
    assert_eq!(
        statuses(&reading("unittest-v", "broken")),
        [("test_calc", Unloaded)]
    );
    assert_eq!(
        statuses(&reading("unittest-v", "green")),
        [("test_calc", Passed)]
    );
}

#[test]
fn a_run_that_stops_at_a_failure_counts_what_it_got_to() {
    assert_eq!(tally(&reading("unittest", "failfast")), (1, Some(1), 0));
}

#[test]
fn a_test_that_ends_the_process_breaks_the_run_off() {
    assert_eq!(reading("unittest-v", "exit").cutoff, Some(Cutoff::BrokeOff));
}

#[test]
fn another_programs_unfinished_line_is_no_test() {
    assert_eq!(read("Fetching (origin.main) ... "), None);
}

#[test]
fn a_doctest_that_fails_says_what_it_got() {
    let reading = reading("unittest-v", "doctest");

    assert_eq!(failure(&reading, "calc::add").message, "Expected: 3 Got: 2");
    assert_eq!(reading.passing, ["calc::double"]);
}
