//! Checks a reader against real output. `tests/fixtures/runners/README.md` says what was run.

use std::fs;

use crate::domain::{FailedTest, Reading, SuiteStatus, text};

/// Whether a runner says how many tests passed and were skipped.
#[derive(Clone, Copy, PartialEq)]
pub enum PassCounts {
    Stated,
    Missing,
}

pub fn output(variant: &str, case: &str) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    let path = format!("{root}/tests/fixtures/runners/{variant}.{case}.txt");
    text::plain(&fs::read_to_string(path).unwrap())
}

/// It goes through all the readers, so that one which claims another's output is caught.
pub fn reading(variant: &str, case: &str) -> Reading {
    super::read(&output(variant, case)).unwrap_or_else(|| panic!("{variant}.{case} was not read"))
}

/// The names of the failures, sorted.
pub fn failing(reading: &Reading) -> Vec<&str> {
    let mut names: Vec<&str> = reading.failing.iter().map(|it| it.name.as_str()).collect();
    names.sort_unstable();
    names
}

pub fn failure<'a>(reading: &'a Reading, name: &str) -> &'a FailedTest {
    let found = reading.failing.iter().find(|test| test.name == name);
    found.unwrap_or_else(|| panic!("{name} is not among {:?}", failing(reading)))
}

/// How many failed, passed and were skipped.
pub fn tally(reading: &Reading) -> (u32, Option<u32>, u32) {
    (reading.failed, reading.passed, reading.skipped)
}

pub fn statuses(reading: &Reading) -> Vec<(&str, SuiteStatus)> {
    let suites = reading.suites.iter();
    suites.map(|it| (it.name.as_str(), it.status)).collect()
}

pub fn check_test_runner(variant: &str, passes: PassCounts) {
    let if_counted = |count| (passes == PassCounts::Stated).then_some(count);

    let green = reading(variant, "green");
    assert!(!green.broken, "{variant}");
    assert_eq!(green.failed, 0, "{variant}");
    assert_eq!(green.passed, if_counted(4), "{variant}");

    for case in ["red", "red-colour"] {
        let red = tally_with_two_failures(variant, case);
        let failures = format!("{:?}", red.failing).to_lowercase();
        assert_eq!(red.passed, if_counted(2), "{variant}.{case}");
        assert_eq!(red.skipped, if_counted(1).unwrap_or(0), "{variant}.{case}");
        assert!(failures.contains("subtracts"), "{variant}: {failures}");
        assert!(failures.contains("divides"), "{variant}: {failures}");
    }

    assert!(reading(variant, "broken").broken, "{variant}");
    assert_eq!(reading(variant, "none").ran(), Some(0), "{variant}");
}

pub fn check_linter(variant: &str, linter: &str) {
    assert_eq!(super::read(&output(variant, "green")), None, "{variant}");

    for case in ["red", "red-colour"] {
        let red = tally_with_two_failures(variant, case);
        assert_eq!(red.linter.as_deref(), Some(linter), "{variant}.{case}");
        assert_eq!(red.passed, None, "{variant}.{case}");
        assert_eq!(red.skipped, 0, "{variant}.{case}");
    }
}

fn tally_with_two_failures(variant: &str, case: &str) -> Reading {
    let red = reading(variant, case);
    assert!(!red.broken, "{variant}.{case}");
    assert_eq!(red.failed, 2, "{variant}.{case}");
    assert_eq!(red.failing.len(), 2, "{variant}.{case}");
    red
}
