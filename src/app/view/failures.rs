//! What a verdict found wrong, and which tests it shows to be fixed or broken since the last.

use crate::domain::{FailedTest, StageKind, StageResult, Verdict, text};

/// A suite can fail by the thousand, and nobody scrolls through more than this.
const MAX_LISTED: usize = 100;

/// Good news must not push what is still wrong out of sight. While tests fail, the fixed ones
/// get this many lines, and the last of them counts those that are left out.
const LINES_FOR_FIXED: usize = 3;

/// A runner prints its complaint last.
const MAX_OUTPUT_BYTES: usize = 4000;

/// A reviewer gives its reasons first.
const MAX_REVIEW_BYTES: usize = 6000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FailureReport<'a> {
    /// Why the gate is red although its exit status was good.
    pub objection: Option<&'a str>,
    pub broken: Vec<ListedFailure<'a>>,
    pub fixed: Vec<&'a str>,
    /// How many fixed tests are not named.
    pub more_fixed: usize,
    pub still_failing: Vec<ListedFailure<'a>>,
    /// What the red stage said, when it named no test.
    pub explanation: Option<RedExplanation<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListedFailure<'a> {
    pub name: &'a str,
    pub message: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedExplanation<'a> {
    /// The end of a command's output, which may hold colours.
    Output(&'a str),
    Words(&'a str),
}

impl<'a> FailureReport<'a> {
    pub fn of(verdict: &'a Verdict, replaced: Option<&'a Verdict>) -> Self {
        let failing = failing_tests(verdict);
        let replaced = replaced.filter(|replaced| is_comparable(replaced, verdict));
        let failed_before = replaced.map(failing_tests).unwrap_or_default();
        // The tests of a stage that was not reached before have not been broken by this step.
        let is_same_stage =
            replaced.is_some_and(|replaced| replaced.stages.len() == verdict.stages.len());

        let mut report = Self::default();
        for test in failing.iter().take(MAX_LISTED) {
            let listed = ListedFailure {
                name: short_name(test),
                message: &test.message,
            };
            if is_same_stage && !is_among(test, failed_before) {
                report.broken.push(listed);
            } else {
                report.still_failing.push(listed);
            }
        }
        report.list_fixed(failed_before, failing);
        if let Some(red) = verdict.blocker() {
            report.objection = red.objection.as_deref();
            if failing.is_empty() {
                report.explanation = RedExplanation::of(red);
            }
        }
        report
    }

    fn list_fixed(&mut self, failed_before: &'a [FailedTest], failing: &[FailedTest]) {
        for test in failed_before {
            if !is_among(test, failing) {
                self.fixed.push(short_name(test));
            }
        }
        let named = if failing.is_empty() || self.fixed.len() <= LINES_FOR_FIXED {
            MAX_LISTED
        } else {
            LINES_FOR_FIXED - 1
        };
        self.more_fixed = self.fixed.len().saturating_sub(named);
        self.fixed.truncate(named);
    }
}

impl<'a> RedExplanation<'a> {
    fn of(red: &'a StageResult) -> Option<Self> {
        match red.kind {
            StageKind::Command => {
                let end = text::tail(red.output.trim_end(), MAX_OUTPUT_BYTES);
                Some(Self::Output(end))
            }
            // It is shown among the program's conditions, with its values.
            StageKind::Until | StageKind::Proof => None,
            StageKind::Function | StageKind::Judge | StageKind::Human => {
                Some(Self::Words(text::head(&red.output, MAX_REVIEW_BYTES)))
            }
        }
    }
}

/// A test that was not reached, or whose code does not load, has not been fixed.
fn is_comparable(before: &Verdict, now: &Verdict) -> bool {
    let got_as_far = now.stages.len() >= before.stages.len();
    let was_counted = now.passed() || now.failures().is_some();
    got_as_far && was_counted
}

fn failing_tests(verdict: &Verdict) -> &[FailedTest] {
    let reading = verdict.blocker().and_then(|stage| stage.reading.as_ref());
    reading.map_or(&[], |reading| &reading.failing)
}

fn is_among(test: &FailedTest, tests: &[FailedTest]) -> bool {
    tests.iter().any(|other| other.name == test.name)
}

/// Pytest puts the file's path before each name, which would leave no room for the name.
fn short_name(test: &FailedTest) -> &str {
    match test.name.rsplit_once(".py::") {
        Some((_path, name)) => name,
        None => &test.name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::verdict_failing;

    fn names<'a>(failures: &[ListedFailure<'a>]) -> Vec<&'a str> {
        failures.iter().map(|failure| failure.name).collect()
    }

    #[test]
    fn tests_are_sorted_into_broken_fixed_and_still_failing() {
        let before = verdict_failing(&["old", "mended"]);
        let now = verdict_failing(&["old", "new"]);

        let report = FailureReport::of(&now, Some(&before));
        assert_eq!(names(&report.broken), ["new"]);
        assert_eq!(report.fixed, ["mended"]);
        assert_eq!(names(&report.still_failing), ["old"]);
    }

    #[test]
    fn code_that_does_not_load_has_fixed_nothing_and_shows_its_output() {
        let before = verdict_failing(&["a"]);
        let stage = StageResult {
            output: "SyntaxError\n".into(),
            ..StageResult::default()
        };
        let now = Verdict::of(vec![stage]);

        let expected = FailureReport {
            explanation: Some(RedExplanation::Output("SyntaxError")),
            ..FailureReport::default()
        };
        assert_eq!(FailureReport::of(&now, Some(&before)), expected);
    }

    #[test]
    fn the_failures_of_a_stage_reached_for_the_first_time_are_not_broken() {
        let before = verdict_failing(&["lint"]);
        let mut now = verdict_failing(&[]);
        now.stages.extend(verdict_failing(&["a"]).stages);

        let report = FailureReport::of(&now, Some(&before));
        assert!(report.broken.is_empty());
        assert_eq!(names(&report.still_failing), ["a"]);
    }

    #[test]
    fn many_fixed_tests_are_all_named_only_when_nothing_fails() {
        let before = verdict_failing(&["a", "b", "c", "d", "e"]);
        let red = verdict_failing(&["e"]);
        let green = verdict_failing(&[]);

        let while_red = FailureReport::of(&red, Some(&before));
        assert_eq!(while_red.fixed, ["a", "b"]);
        assert_eq!(while_red.more_fixed, 2);
        assert_eq!(FailureReport::of(&green, Some(&before)).fixed.len(), 5);
    }

    #[test]
    fn a_pytest_name_loses_its_path() {
        let verdict = verdict_failing(&["tests/test_a.py::Parser::test_empty"]);

        let report = FailureReport::of(&verdict, None);
        assert_eq!(names(&report.still_failing), ["Parser::test_empty"]);
    }
}
