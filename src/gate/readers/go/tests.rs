use crate::domain::Cutoff;
use crate::domain::SuiteStatus::{Failed, Passed, Unloaded};
use crate::gate::readers::samples::{
    PassCounts, check_test_runner, failing, failure, reading, statuses, tally,
};

const CART: &str = "example.com/shop/cart";
const TAX: &str = "example.com/shop/tax";

#[test]
fn verbose_output_is_read() {
    check_test_runner("go-v", PassCounts::Stated);
}

#[test]
fn quiet_output_is_read_without_its_passes() {
    check_test_runner("go", PassCounts::Missing);
}

#[test]
fn a_failure_is_named_with_its_package_and_without_its_subtests() {
    for variant in ["go", "go-v", "go-json"] {
        let reading = reading(variant, "mixed");

        let expected = [format!("{CART}::TestEven"), format!("{CART}::TestWorks")];
        assert_eq!(failing(&reading), expected, "{variant}");
        assert_eq!(failure(&reading, &expected[0]).message, "1 is odd");
        assert_eq!(failure(&reading, &expected[1]).message, "got 4, want 5");
        assert_eq!(statuses(&reading), [(CART, Failed), (TAX, Passed)]);
        assert!(reading.is_whole(), "{variant}");
    }
}

#[test]
fn passes_and_skips_are_named_when_verbose() {
    for variant in ["go-v", "go-json"] {
        let reading = reading(variant, "mixed");

        assert_eq!(tally(&reading), (2, Some(2), 1));
        assert_eq!(
            reading.passing,
            [format!("{CART}::TestAdds"), format!("{TAX}::TestWorks")]
        );
        assert_eq!(reading.skipping, [format!("{CART}::TestRounds")]);
    }
}

#[test]
fn a_cached_package_has_passed_and_one_without_tests_is_no_suite() {
    for case in ["cached", "cover"] {
        let reading = reading("go", case);

        assert_eq!(statuses(&reading), [(TAX, Passed)]);
        assert_eq!(reading.passed, None);
    }
}

#[test]
fn a_package_that_panics_before_its_tests_is_unloaded() {
    let reading = reading("go", "init");

    assert!(reading.broken);
    assert_eq!(reading.cutoff, Some(Cutoff::Collection));
    assert_eq!(statuses(&reading), [(TAX, Unloaded)]);
    assert_eq!(failure(&reading, TAX).message, "panic: no rates");
}

#[test]
fn a_test_that_panics_fails_and_stops_its_package() {
    let reading = reading("go", "panic");

    assert!(!reading.broken);
    assert_eq!(reading.cutoff, Some(Cutoff::FailFast));
    let test = failure(&reading, &format!("{CART}::TestAdds"));
    assert!(test.message.starts_with("panic: no stock"));
    assert!(test.trace.contains("cart_test.go:12"));
}

#[test]
fn a_test_that_ends_the_process_breaks_the_run_off() {
    assert_eq!(reading("go-v", "exit").cutoff, Some(Cutoff::BrokeOff));
}

#[test]
fn a_package_that_does_not_build_has_errors_by_place() {
    for (variant, case, place) in [
        ("go-v", "unbuilt", "cart/cart.go:2:13"),
        ("go", "setup", "cart/cart.go:2:8"),
    ] {
        let reading = reading(variant, case);

        assert!(reading.broken);
        assert_eq!(reading.cutoff, Some(Cutoff::Build));
        assert_eq!(failing(&reading), [place]);
        assert_eq!(statuses(&reading), [(CART, Unloaded), (TAX, Passed)]);
    }
}
