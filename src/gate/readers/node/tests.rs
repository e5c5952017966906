use crate::domain::{Cutoff, SuiteStatus};
use crate::gate::readers::js::samples::*;

const STYLES: [&str; 4] = ["node24", "node24-tap", "node20", "node20-tap"];

#[test]
fn a_test_has_one_name_whether_it_fails_or_passes_in_any_style() {
    for style in STYLES {
        check_fixed(&format!("{style}.red"), "node24.green");
    }
    check_fixed("node24.red-colour", "node24-tap.green");
}

#[test]
fn both_reporters_name_the_same_tests_and_no_suites() {
    let spec = reading("node24.green");

    assert_eq!(spec, reading("node24-tap.green"));
    assert_eq!(counts(&spec), (0, 7, 2));
    assert_eq!(spec.passing[2], "calc › division › keeps #1");
    assert_eq!(spec.skipping, ["calc › rounds", "calc › takes roots"]);
}

#[test]
fn a_failure_has_its_place_and_its_values() {
    for style in STYLES {
        let red = reading(&format!("{style}.red"));

        assert_eq!(red.failing[0].name, "calc › division › divides", "{style}");
        assert!(red.failing[0].message.ends_with("18 !== 2"), "{style}");
        assert_eq!(red.passing.len(), 5, "{style}");
    }
}

#[test]
fn a_file_that_does_not_load_is_a_suite_and_no_test() {
    for sample in ["node24.broken", "node24-tap.broken"] {
        let broken = reading(sample);

        assert_eq!(counts(&broken), (0, 2, 0), "{sample}");
        assert_eq!(broken.cutoff, Some(Cutoff::Collection), "{sample}");
        assert_eq!(
            suites(&broken, SuiteStatus::Unloaded),
            ["test/calc.test.js"]
        );
    }
}

#[test]
fn a_file_that_reports_no_test_passes_in_a_place_of_its_own() {
    for sample in ["node24.empty", "node24.exit"] {
        let passing = reading(sample).passing;

        assert_eq!(passing[0], "test/calc.test.js > the whole file", "{sample}");
    }
}

#[test]
fn tests_that_a_hook_cancels_fail_with_its_error() {
    for sample in ["node24.hook", "node24-tap.hook"] {
        check_fixed(sample, "node24.green");
        assert!(reading(sample).failing[1].message.ends_with("no memory"));
    }
}

#[test]
fn subtests_and_timeouts_are_named_but_not_todos_or_suites_that_fail() {
    for style in STYLES {
        let odd = reading(&format!("{style}.odd"));

        assert_eq!(failing(&odd), ["parent › bad child", "is slow"], "{style}");
        assert_eq!(counts(&odd), (3, 5, 2), "{style}");
    }
}

#[test]
fn a_suite_that_throws_hides_its_tests() {
    for style in STYLES {
        assert!(reading(&format!("{style}.odd")).broken, "{style}");
    }
}

#[test]
fn tests_that_a_filter_leaves_out_are_not_skipped() {
    let filtered = reading("node20-filter.green");

    assert_eq!(filtered.passing, ["calc › adds"]);
    assert_eq!(filtered.filtered + filtered.skipped, 8);
    assert!(filtered.filtered >= 6);
}

#[test]
fn what_a_test_logs_changes_nothing() {
    assert_eq!(reading("node24.noisy"), reading("node24.green"));
    assert_eq!(reading("node24-tap.noisy"), reading("node24.green"));
}

#[test]
fn several_runs_add_up() {
    let runs = ["node24.red", "node24.green", "node24-tap.green"];

    let all = read(&runs.map(output).concat()).unwrap();

    assert_eq!(counts(&all), (2, 19, 6));
    assert!(all.names_its_passes());
}
