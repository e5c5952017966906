//! Takes the failures that the person has excused out of a reading.

use crate::domain::{Cutoff, FailedTest, Reading, SuiteStatus};
use crate::state::Excuses;

pub fn apply(excuses: &Excuses, reading: &mut Reading) {
    // A linter and a compiler have errors, which are no tests.
    if excuses.is_empty() || !reading.is_of_tests() || reading.cutoff == Some(Cutoff::Build) {
        return;
    }
    let is_covered = |test: &mut FailedTest| excuses.cover(&test.name);
    reading.excused = reading.failing.extract_if(.., is_covered).collect();
    reading.failed = reading.failed.saturating_sub(reading.excused.len() as u32);
    excuse_unloaded_suites(excuses, reading);
}

/// A file that does not load can be excused by its name, if the runner went on with the others.
fn excuse_unloaded_suites(excuses: &Excuses, reading: &mut Reading) {
    let unloaded: Vec<String> = reading
        .suites_that(SuiteStatus::Unloaded)
        .map(String::from)
        .collect();
    let another_suite_passed = reading.suites_that(SuiteStatus::Passed).next().is_some();
    let went_on = reading.passed > Some(0) || another_suite_passed;
    if unloaded.is_empty() || !went_on || !unloaded.iter().all(|name| excuses.cover(name)) {
        return;
    }
    reading.broken = false;
    reading.cutoff.take_if(|it| *it == Cutoff::Collection);
    for name in unloaded {
        if !reading.excused.iter().any(|test| test.name == name) {
            reading.excused.push(FailedTest {
                name,
                ..FailedTest::default()
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Suite;

    fn excusing(pattern: &str, mut reading: Reading) -> Reading {
        let excuses = Excuses {
            patterns: vec![pattern.to_owned()],
            tests: Vec::new(),
        };
        apply(&excuses, &mut reading);
        reading
    }

    fn with_unloaded_file(passed: u32) -> Reading {
        Reading {
            broken: true,
            cutoff: Some(Cutoff::Collection),
            suites: vec![Suite {
                name: "test_gpu.py".to_owned(),
                status: SuiteStatus::Unloaded,
                passed: None,
            }],
            ..Reading::counting(passed, &[])
        }
    }

    #[test]
    fn an_excused_test_has_run_and_has_not_failed() {
        let reading = excusing("net", Reading::counting(2, &["test_net", "test_add"]));

        assert_eq!(reading.failed, 1);
        assert_eq!(reading.ran(), Some(4));
        assert_eq!(reading.excused[0].name, "test_net");
    }

    #[test]
    fn a_file_that_does_not_load_is_excused_only_if_the_others_ran() {
        assert!(excusing("gpu", with_unloaded_file(3)).is_whole());
        assert!(excusing("gpu", with_unloaded_file(0)).broken);
        assert!(excusing("net", with_unloaded_file(3)).broken);
    }
}
