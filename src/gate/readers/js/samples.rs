//! Real output of JavaScript's runners. `tests/fixtures/runners/javascript/README.md` has the runs.

use std::fs;

use crate::domain::{Reading, SuiteStatus, text};

/// `sample` is like `jest-verbose.red`.
pub fn output(sample: &str) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    let path = format!("{root}/tests/fixtures/runners/javascript/{sample}.txt");
    text::plain(&fs::read_to_string(path).unwrap())
}

/// It goes through all the readers, and checks what has to hold of any reading.
pub fn reading(sample: &str) -> Reading {
    let output = output(sample);
    let reading = read(&output).unwrap_or_else(|| panic!("{sample} was not read"));
    assert!(reading.failing.len() <= reading.failed as usize, "{sample}");
    for test in &reading.failing {
        assert!(!test.message.is_empty(), "{sample}: {test:?}");
        assert!(!test.trace.is_empty(), "{sample}: {test:?}");
        assert!(output.contains(&test.trace), "{sample}: {test:?}");
    }
    reading
}

pub fn read(output: &str) -> Option<Reading> {
    crate::gate::readers::read(output)
}

/// Failed, passed and skipped.
pub fn counts(reading: &Reading) -> (u32, u32, u32) {
    (reading.failed, reading.passed.unwrap(), reading.skipped)
}

pub fn failing(reading: &Reading) -> Vec<&str> {
    reading.failing_tests().collect()
}

pub fn suites(reading: &Reading, status: SuiteStatus) -> Vec<&str> {
    reading.suites_that(status).collect()
}

/// Checks that the tests which fail in one sample pass in the other, under the same names.
pub fn check_fixed(red: &str, green: &str) {
    let before = reading(red);
    let after = reading(green);
    assert_eq!(before.failing.len(), 2, "{red}");
    for name in before.failing_tests() {
        assert!(after.passing.iter().any(|it| it == name), "{red}: {name}");
    }
    assert_eq!(before.ran(), after.ran(), "{red}");
    assert!(before.is_whole() && after.is_whole(), "{red}");
}
