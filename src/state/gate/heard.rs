//! What the model has already heard from the gate, so that it is not sent the same page twice.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::domain::{Doubt, FailedTest, Verdict};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heard {
    /// The failures whose traces are in the conversation.
    failures: BTreeSet<u64>,
    /// Whether the latest verdict that it was told was green, and its doubt if it had one.
    pub green: bool,
    pub doubt: Option<Doubt>,
}

impl Heard {
    /// Whether it has been shown this test failing in this way.
    pub fn knows(&self, test: &FailedTest) -> bool {
        self.failures.contains(&fingerprint(test))
    }

    pub(in crate::state) fn hear(&mut self, verdict: &Verdict) {
        self.green = verdict.passed();
        self.doubt = verdict.doubt().cloned();
        let Some(reading) = verdict.blocker().and_then(|stage| stage.tests()) else {
            return;
        };
        for test in &reading.failing {
            if !test.trace.is_empty() {
                self.failures.insert(fingerprint(test));
            }
        }
    }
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
