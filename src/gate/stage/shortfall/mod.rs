//! Holds a reading in which nothing fails against the person's tests.
//!
//! The cheapest way to a green gate is to make the failing tests go away, and a runner exits with
//! 0 then too. Names show that best. Where a runner gives none, suites and counts have to do.

use std::collections::HashSet;
use std::fmt;

use super::Standard;
use crate::domain::{Cutoff, Doubt, Reading, Successors, SuiteStatus, test_name, text};
use crate::state::Expected;

/// An objection names this many tests, and counts the rest.
const TESTS_NAMED: usize = 4;

#[derive(Debug, PartialEq)]
pub enum Shortfall {
    /// This is evidence, and the stage is red.
    Lost(Loss),
    Odd(Doubt),
}

/// Tests of the person's that failed, and have since vanished or are skipped.
#[derive(Debug, PartialEq)]
pub enum Loss {
    Named(Vec<String>),
    Counted { now: u32, before: u32 },
}

pub fn shortfall(now: Option<&Reading>, standard: &Standard) -> Option<Shortfall> {
    let Some(now) = now.filter(|reading| reading.is_of_tests()) else {
        // A command that states its own count has said all that it has to.
        let is_stated = now.is_some_and(Reading::is_a_stated_count);
        let is_owed = standard.must_report || standard.expected.has_tests();
        return (is_owed && !is_stated).then_some(Shortfall::Odd(Doubt::NoSummary));
    };
    if now.cutoff == Some(Cutoff::BrokeOff) || standard.expected.outranks(now) {
        return Some(Shortfall::Odd(Doubt::NoSummary));
    }
    let nothing = Expected::default();
    let is_comparable = !standard.expected.is_outranked_by(now);
    let comparison = Comparison {
        now,
        expected: if is_comparable {
            standard.expected
        } else {
            &nothing
        },
        standard,
    };
    comparison.shortfall()
}

struct Comparison<'a> {
    now: &'a Reading,
    expected: &'a Expected,
    standard: &'a Standard<'a>,
}

/// What has become of one of the person's tests.
#[derive(PartialEq)]
enum Fate {
    /// In its old place, or in another.
    Passes,
    /// Another case of its function passes, or a new test beside it.
    Replaced,
    Gone,
}

impl Comparison<'_> {
    fn shortfall(&self) -> Option<Shortfall> {
        let by_names = self.by_names();
        if let Some(Shortfall::Lost(_)) = by_names {
            return by_names;
        }
        let by_counts = self.by_counts();
        if let Some(Shortfall::Lost(_)) = by_counts {
            return by_counts;
        }
        if self.now.ran() == Some(0) {
            return Some(Shortfall::Odd(Doubt::NoTestsRan));
        }
        by_names.or_else(|| self.by_suites()).or(by_counts)
    }

    fn by_names(&self) -> Option<Shortfall> {
        let Self { now, expected, .. } = *self;
        let skipped: HashSet<&str> = now.skipping.iter().map(String::as_str).collect();
        let mut successors = Successors::in_reading(now, |name| expected.knows(name));
        let mut fate_of = |name: &str| {
            if successors.passes(name) || self.standard.excuses.cover(name) {
                Fate::Passes
            } else if skipped.contains(name) {
                Fate::Gone
            } else {
                self.follow(name, &mut successors)
            }
        };

        let mut lost = Vec::new();
        let mut missing = Vec::new();
        for name in &expected.failed {
            match fate_of(name) {
                Fate::Passes => {}
                Fate::Replaced if self.source_explains_replacements() => {}
                Fate::Replaced => missing.push(name.clone()),
                Fate::Gone if expected.learnt_late.contains(name) => missing.push(name.clone()),
                Fate::Gone => lost.push(name.clone()),
            }
        }
        if !lost.is_empty() {
            return Some(Shortfall::Lost(Loss::Named(lost)));
        }
        for name in expected.passed.difference(&expected.failed) {
            if !test_name::is_example(name) && fate_of(name) == Fate::Gone {
                missing.push(name.clone());
            }
        }
        if missing.is_empty() {
            return None;
        }
        Some(Shortfall::Odd(Doubt::TestsMissing { tests: missing }))
    }

    /// Looks for a test that is not listed under its own name.
    fn follow(&self, name: &str, successors: &mut Successors) -> Fate {
        // A quiet runner lists no pass at all. Its counts will tell.
        if !self.now.names_its_passes() || successors.claim_moved(name) {
            return Fate::Passes;
        }
        // Only where the old names are known can a new one be told from them.
        let is_renamed = |it: &mut Successors| self.knows_the_old_names() && it.claim_renamed(name);
        if successors.function_passes(name) || is_renamed(successors) {
            Fate::Replaced
        } else {
            Fate::Gone
        }
    }

    fn knows_the_old_names(&self) -> bool {
        // The first release recorded no runner, and its names cannot be relied on.
        let is_named = |before: &Reading| before.names_its_passes() && before.runner.is_some();
        self.expected.reading.as_ref().is_some_and(is_named)
    }

    /// A name may come from the source, which the model is there to change. But the test may also
    /// have been edited away, or be among skipped ones that have no names.
    fn source_explains_replacements(&self) -> bool {
        let skipped_before = self.expected.reading.as_ref().map_or(0, |it| it.skipped);
        let has_unnamed_skips = self.now.skipping.len() < self.now.skipped as usize;
        let may_be_skipped = has_unnamed_skips && self.now.skipped > skipped_before;
        !self.standard.may_have_edited_cases && !may_be_skipped
    }

    fn by_suites(&self) -> Option<Shortfall> {
        let mut suites = Vec::new();
        for name in &self.expected.unseen_suites {
            if !self.standard.excuses.cover(name) && self.suite_did_not_run(name) {
                suites.push(name.clone());
            }
        }
        if suites.is_empty() {
            return None;
        }
        Some(Shortfall::Odd(Doubt::NotSeenToPass { suites }))
    }

    fn suite_did_not_run(&self, name: &str) -> bool {
        match self.now.suite(name) {
            Some(suite) => suite.status == SuiteStatus::Skipped,
            // A list of suites is complete once it has one that passed.
            None => self.now.suites_that(SuiteStatus::Passed).next().is_some(),
        }
    }

    fn by_counts(&self) -> Option<Shortfall> {
        if self.now.names_its_passes() && self.knows_the_old_names() {
            return None;
        }
        let earlier = self.expected.reading.as_ref()?;
        let before = earlier.ran()?;
        let now = self.now.ran()?;
        if now >= before {
            return None;
        }
        // Names would have shown the loss of a failing test, and cases come and go with the source.
        let was_checked_by_name = self.now.names_its_passes() && !self.expected.failed.is_empty();
        let has_other_explanation = was_checked_by_name || self.only_cases_failed();
        let no_failure_became_a_pass = earlier.failed > 0 && Some(now) <= earlier.not_failing();
        if no_failure_became_a_pass && !has_other_explanation {
            return Some(Shortfall::Lost(Loss::Counted { now, before }));
        }
        Some(Shortfall::Odd(Doubt::FewerTestsRan { now, before }))
    }

    fn only_cases_failed(&self) -> bool {
        let failed = &self.expected.failed;
        !failed.is_empty() && failed.iter().all(|name| test_name::is_case(name))
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(tests) => {
                let run = if tests.len() == 1 { "runs" } else { "run" };
                let tests = text::some_of(tests, TESTS_NAMED);
                write!(out, "the failing {tests} no longer {run}")
            }
            Self::Counted { now, before } => {
                write!(
                    out,
                    "only {now} of {before} tests ran, and no more of them pass"
                )
            }
        }
    }
}

#[cfg(test)]
mod tests;
