//! Finds the tests that go either way.

use std::collections::BTreeSet;

use crate::domain::{Reading, StageResult};

/// The tests that fail in one run of the gate and pass in another, on the same files.
pub fn flipped_tests(first: &[StageResult], second: &[StageResult]) -> Vec<String> {
    let mut flipped = Vec::new();
    for (first, second) in first.iter().zip(second) {
        if let (Some(first), Some(second)) = (first.tests(), second.tests()) {
            flipped.extend(failing_only_in(first, second));
            flipped.extend(failing_only_in(second, first));
        }
    }
    flipped
}

fn failing_only_in(reading: &Reading, other: &Reading) -> Vec<String> {
    // A test that the other run never got to, or did not name, may have failed there too.
    let names_every_failure = other.is_whole() && other.failing.len() == other.failed as usize;
    if !names_every_failure {
        return Vec::new();
    }
    let in_both: BTreeSet<&str> = other.failing_tests().collect();
    let failing = reading.failing_tests();
    let flipped = failing.filter(|name| !in_both.contains(name));
    flipped.map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Cutoff;

    fn run(reading: Reading) -> [StageResult; 1] {
        [StageResult {
            reading: Some(reading),
            ..StageResult::default()
        }]
    }

    #[test]
    fn a_test_that_fails_both_times_is_not_flaky() {
        let first = run(Reading::counting(1, &["always", "sometimes"]));
        let second = run(Reading::counting(2, &["always"]));

        assert_eq!(flipped_tests(&first, &second), ["sometimes"]);
    }

    #[test]
    fn a_test_that_was_not_reached_has_not_flipped() {
        let first = run(Reading::counting(1, &["late"]));
        let stopped = run(Reading {
            cutoff: Some(Cutoff::FailFast),
            ..Reading::counting(0, &["early"])
        });

        assert_eq!(flipped_tests(&first, &stopped), ["early"]);
    }
}
