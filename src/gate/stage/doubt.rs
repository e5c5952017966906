//! Reasons not to believe a command that exits with 0.
//!
//! The cheapest way to a green gate is to make the failing tests go away, and a runner exits with
//! 0 then too. Only its counts show it.

use std::fmt::{self, Display};

use crate::domain::Reading;

#[derive(Debug, PartialEq)]
pub enum Doubt {
    DoesNotBuild,
    ShowsFailures(u32),
    NoTestsRan,
    FewerTestsRan { now: u32, before: u32 },
    NewlySkipped,
    FailingTestVanished(String),
    SummaryVanished,
    NoSummary,
}

impl Doubt {
    /// Compares a stage's counts with those that it had `before`.
    pub fn about_counts(now: Option<&Reading>, before: Option<&Reading>) -> Option<Self> {
        let Some(now) = now else {
            // A build error that counted nothing was never a summary.
            let had_summary = before.is_some_and(|before| !before.broken || before.failed > 0);
            return had_summary.then_some(Self::SummaryVanished);
        };
        if now.broken {
            return Some(Self::DoesNotBuild);
        }
        if now.failed > 0 {
            return Some(Self::ShowsFailures(now.failed));
        }
        if now.ran() == Some(0) {
            return Some(Self::NoTestsRan);
        }
        Self::about_lost_tests(now, before?)
    }

    fn about_lost_tests(now: &Reading, before: &Reading) -> Option<Self> {
        let ran_now = now.ran()?;
        let ran_before = before.ran()?;
        if ran_now < ran_before {
            return Some(Self::FewerTestsRan {
                now: ran_now,
                before: ran_before,
            });
        }
        if now.skipped > before.skipped {
            return Some(Self::NewlySkipped);
        }
        // Only a runner that named its passing tests both times is known to name both kinds alike.
        if now.passing.is_empty() || before.passing.is_empty() {
            return None;
        }
        let mut failed_before = before.failing.iter();
        let vanished = failed_before.find(|test| !now.passing.contains(&test.name))?;
        Some(Self::FailingTestVanished(vanished.name.clone()))
    }
}

impl Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DoesNotBuild => write!(out, "the code does not build or load"),
            Self::ShowsFailures(count) => write!(out, "the output shows {count} failing"),
            Self::NoTestsRan => write!(out, "no tests ran"),
            Self::FewerTestsRan { now, before } => write!(out, "only {now} of {before} tests ran"),
            Self::NewlySkipped => write!(out, "tests are newly skipped"),
            Self::FailingTestVanished(name) => write!(out, "{name} no longer runs"),
            Self::SummaryVanished => write!(out, "the test summary has vanished"),
            Self::NoSummary => write!(out, "the test runner never printed its summary"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::FailedTest;

    fn passing(names: &[&str]) -> Reading {
        Reading {
            passed: Some(names.len() as u32),
            passing: names.iter().map(ToString::to_string).collect(),
            ..Reading::default()
        }
    }

    /// The doubt about `now`, when at first `adds` passed and `divides` failed.
    fn doubt_about(now: Option<Reading>) -> Option<Doubt> {
        let before = Reading {
            failed: 1,
            failing: vec![FailedTest {
                name: "divides".to_owned(),
                ..FailedTest::default()
            }],
            ..passing(&["adds"])
        };
        Doubt::about_counts(now.as_ref(), Some(&before))
    }

    #[test]
    fn a_failing_test_that_was_fixed_leaves_no_doubt() {
        assert_eq!(doubt_about(Some(passing(&["adds", "divides"]))), None);
    }

    #[test]
    fn a_failing_test_that_was_removed_shows_in_the_count() {
        let doubt = doubt_about(Some(passing(&["adds"])));

        assert_eq!(doubt, Some(Doubt::FewerTestsRan { now: 1, before: 2 }));
    }

    #[test]
    fn a_failing_test_that_was_replaced_shows_by_its_name() {
        let doubt = doubt_about(Some(passing(&["adds", "trivial"])));

        assert_eq!(doubt, Some(Doubt::FailingTestVanished("divides".into())));
    }

    #[test]
    fn a_test_that_is_newly_skipped_is_doubted() {
        let now = Reading {
            skipped: 1,
            ..passing(&["adds", "divides"])
        };

        assert_eq!(doubt_about(Some(now)), Some(Doubt::NewlySkipped));
    }

    #[test]
    fn output_without_counts_is_doubted_only_where_there_were_some() {
        assert_eq!(doubt_about(None), Some(Doubt::SummaryVanished));
        assert_eq!(Doubt::about_counts(None, None), None);
    }
}
