use crate::domain::{Cutoff, SuiteStatus};
use crate::gate::readers::js::samples::*;

#[test]
fn a_test_has_one_name_whether_it_fails_or_passes_in_any_style() {
    for red in [
        "mocha.red",
        "mocha.red-colour",
        "mocha-dot.red",
        "mocha10.red",
    ] {
        check_fixed(red, "mocha.green");
    }
}

#[test]
fn a_failure_has_its_place_its_values_and_its_own_block() {
    let red = reading("mocha.red");
    let divides = &red.failing[1];

    assert_eq!(counts(&red), (2, 5, 2));
    assert_eq!(divides.name, "calc › division › divides");
    assert!(divides.message.contains("18 !== 2"));
    assert!(divides.trace.starts_with("  2) calc\n"));
}

#[test]
fn pending_tests_are_named_as_skipped() {
    let names = ["calc › rounds", "calc › takes roots"];

    assert_eq!(reading("mocha.green").skipping, names);
}

#[test]
fn the_other_reporters_give_counts_and_no_passes() {
    for sample in ["mocha-dot.green", "mocha-list.green", "mocha-min.green"] {
        let green = reading(sample);

        assert_eq!(counts(&green), (0, 7, 2), "{sample}");
        assert!(green.passing.is_empty(), "{sample}");
    }
}

#[test]
fn only_hides_the_other_tests() {
    assert_eq!(counts(&reading("mocha.only")), (0, 1, 0));
}

#[test]
fn what_a_test_logs_changes_nothing() {
    assert_eq!(reading("mocha.noisy"), reading("mocha.green"));
    assert_eq!(reading("mocha-dot.noisy"), reading("mocha-dot.green"));
}

#[test]
fn logged_objects_and_stacks_are_not_taken_for_groups() {
    let odd = reading("mocha.odd");

    assert_eq!(odd.passing[0], "odd › is twice");
    assert_eq!(odd.passing[1], "odd › is slow");
    assert_eq!(odd.passing[3], "odd › logging › is first");
    assert_eq!(odd.passing[4], "odd › logging › is second");
}

#[test]
fn odd_titles_and_hooks_are_named_as_their_tests_are() {
    let names = [
        "fails at the top",
        "odd › is twice",
        "odd › ends in a colon:",
        "odd › calls back twice",
        "odd › cleaning › passes first",
    ];

    assert_eq!(failing(&reading("mocha.odd")), names);
}

#[test]
fn a_hook_that_fails_cuts_its_group_short() {
    let hook = reading("mocha.hook");

    assert_eq!(failing(&hook), ["calc › division › divides"]);
    assert_eq!(hook.failing[0].message, "Error: no memory");
    assert_eq!(hook.cutoff, Some(Cutoff::FailFast));
}

#[test]
fn a_file_that_does_not_load_is_named() {
    for sample in ["mocha.broken", "mocha.missing", "mocha10.broken"] {
        let broken = reading(sample);

        assert!(broken.broken, "{sample}");
        assert_eq!(broken.cutoff, Some(Cutoff::Collection), "{sample}");
    }
    let missing = reading("mocha.missing");
    let unloaded = suites(&missing, SuiteStatus::Unloaded);
    assert_eq!(unloaded, ["/tmp/calc/test/calc.test.js"]);
}

#[test]
fn an_outline_without_a_summary_broke_off() {
    let exited = super::read(&output("mocha.exit")).unwrap();

    assert_eq!(exited.cutoff, Some(Cutoff::BrokeOff));
}

#[test]
fn bailing_is_known_from_the_script_that_npm_shows() {
    assert_eq!(reading("mocha-bail.red").cutoff, Some(Cutoff::FailFast));
    assert!(reading("mocha-bail.green").is_whole());
}

#[test]
fn the_table_of_coverage_is_no_part_of_the_last_failure() {
    let red = reading("mocha-c8.red");

    assert_eq!(counts(&red), (2, 5, 2));
    assert!(!red.failing[1].trace.contains("Stmts"));
}

#[test]
fn several_runs_add_up() {
    let runs = ["mocha.green", "mocha.red", "mocha.green"];

    let all = read(&runs.map(output).concat()).unwrap();

    assert_eq!(counts(&all), (2, 19, 6));
    assert_eq!(all.passing[12..], reading("mocha.green").passing);
}
