//! What the model has already heard from the gate, so that it is not sent the same page twice.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::domain::{Doubt, FailedTest, Reading, StageResult, Verdict};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heard {
    /// The failures whose traces are in the conversation.
    failures: BTreeSet<u64>,
    /// The stage that held up the latest verdict that it was told, and the tests that failed there.
    failing: Option<(String, BTreeSet<String>)>,
    /// Whether the latest verdict that it was told was green, and its doubt if it had one.
    pub green: bool,
    pub doubt: Option<Doubt>,
}

impl Heard {
    /// Whether it has been shown this test failing in this way.
    pub fn knows(&self, test: &FailedTest) -> bool {
        self.failures.contains(&fingerprint(test))
    }

    /// The tests that it last heard to fail, and that no longer do.
    pub fn fixed_in(&self, stage: &StageResult) -> Vec<&str> {
        let (Some(before), Some(now)) = (self.failing_in(stage), failures_of(stage)) else {
            return Vec::new();
        };
        let gone = before.iter().filter(|name| !now.contains(*name));
        gone.map(String::as_str).collect()
    }

    pub fn newly_failing_in<'a>(&self, stage: &'a StageResult) -> Vec<&'a str> {
        let before = self.failing_in(stage);
        let is_new = |name: &&str| self.green || before.is_some_and(|it| !it.contains(*name));
        let failing = stage.tests().into_iter().flat_map(Reading::failing_tests);
        failing.filter(is_new).collect()
    }

    fn failing_in(&self, stage: &StageResult) -> Option<&BTreeSet<String>> {
        let (name, tests) = self.failing.as_ref()?;
        (*name == stage.name).then_some(tests)
    }

    pub(in crate::state) fn hear(&mut self, verdict: &Verdict) {
        self.green = verdict.passed();
        self.doubt = verdict.doubt().cloned();
        let blocker = verdict.blocker();
        self.failing = blocker.and_then(|stage| Some((stage.name.clone(), failures_of(stage)?)));
        let Some(reading) = blocker.and_then(StageResult::tests) else {
            return;
        };
        for test in &reading.failing {
            if !test.trace.is_empty() {
                self.failures.insert(fingerprint(test));
            }
        }
    }
}

/// `None` unless every other test that the person has is known to pass. One that was never reached,
/// has vanished or is excused has not been fixed.
fn failures_of(stage: &StageResult) -> Option<BTreeSet<String>> {
    let reading = stage.tests()?;
    let is_plain_red = stage.objection.is_none() && stage.doubt.is_none();
    if !is_plain_red || !reading.is_whole() || reading.failing.len() != reading.failed as usize {
        return None;
    }
    let failing = reading.failing.iter().chain(&reading.excused);
    Some(failing.map(|test| test.name.clone()).collect())
}

/// The message has the values that matter. The numbers in a trace are lines and times, which
/// change while the failure stays the same, and so do the addresses in either.
fn fingerprint(test: &FailedTest) -> u64 {
    let is_no_address = |word: &&str| !word.contains("0x");
    let mut hasher = DefaultHasher::new();
    test.name.hash(&mut hasher);
    for word in test.message.split_whitespace().filter(is_no_address) {
        word.hash(&mut hasher);
    }
    for word in test.trace.split_whitespace().filter(is_no_address) {
        for letter in word.chars().filter(|letter| !letter.is_ascii_digit()) {
            letter.hash(&mut hasher);
        }
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(message: &str, trace: &str) -> u64 {
        fingerprint(&FailedTest {
            name: "test_a".to_owned(),
            message: message.to_owned(),
            trace: trace.to_owned(),
        })
    }

    #[test]
    fn a_failure_is_the_same_on_another_line_and_differs_with_another_value() {
        let first = failure("3 != 4 for <A at 0x7f1a>", "calc.py:10: in add");

        assert_eq!(
            first,
            failure("3 != 4 for <A at 0x7e2b>", "calc.py:12: in add")
        );
        assert_ne!(
            first,
            failure("5 != 4 for <A at 0x7f1a>", "calc.py:10: in add")
        );
    }
}
