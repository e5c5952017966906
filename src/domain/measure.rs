//! Whether one verdict is better or worse than another.

use std::cmp::Ordering;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Tally, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trend {
    Better,
    Same,
    Worse,
    /// The output has nothing to compare, so nothing may be reverted.
    Unknown,
}

/// Compares the stage reached, and then that stage's tests or count.
pub fn trend(before: &Verdict, now: &Verdict) -> Trend {
    let Some((old, new)) = before
        .measured()
        .zip(now.measured())
        .find(|(old, new)| !old.passed || !new.passed)
    else {
        return Trend::Same;
    };
    match (&old.tally, &new.tally) {
        _ if new.passed => Trend::Better,
        (Some(old), Some(new)) if old.ran().is_some() && new.ran().is_some() => of_tests(old, new),
        _ if old.passed => Trend::Worse,
        // One script can run a linter and then the tests, which is a later stage in all but name.
        (Some(old), Some(new)) if old.linter != new.linter && !old.broken && !new.broken => {
            match (old.passed, new.passed) {
                (Some(_), _) => Trend::Worse,
                (_, Some(_)) => Trend::Better,
                _ => Trend::Same,
            }
        }
        (Some(old), Some(new)) => match (old.broken, new.broken, new.failed.cmp(&old.failed)) {
            (true, true, _) | (false, false, Ordering::Equal) => Trend::Same,
            (true, false, _) | (false, false, Ordering::Less) => Trend::Better,
            (false, true, _) | (false, false, Ordering::Greater) => Trend::Worse,
        },
        (Some(old), None) if old.ran().is_some() => Trend::Worse,
        (None, Some(new)) if !new.broken => Trend::Better,
        _ => Trend::Unknown,
    }
}

fn of_tests(old: &Tally, new: &Tally) -> Trend {
    if new.passed < old.passed || lost_a_test(old, new) {
        Trend::Worse
    } else if new.passed > old.passed || new.failed < old.failed {
        Trend::Better
    } else {
        Trend::Same
    }
}

fn lost_a_test(old: &Tally, new: &Tally) -> bool {
    if !old.passing.is_empty() && !new.passing.is_empty() {
        let passing: HashSet<_> = new.passing.iter().collect();
        return old.passing.iter().any(|name| !passing.contains(name));
    }
    // Only failures have names. More new ones than there are new tests means that an old test broke.
    let known: HashSet<_> = old.failing.iter().map(|failure| &failure.name).collect();
    let fresh = new
        .failing
        .iter()
        .filter(|failure| !known.contains(&failure.name))
        .count() as u32;
    let all_named = old.failing.len() as u32 >= old.failed;
    all_named
        && fresh
            > new
                .ran()
                .unwrap_or(0)
                .saturating_sub(old.ran().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{FailedTest, StageResult};

    fn tests(passed: u32, failing: &[&str]) -> Tally {
        let failing: Vec<_> = failing
            .iter()
            .map(|name| FailedTest {
                name: (*name).into(),
                message: "".into(),
            })
            .collect();
        Tally {
            passed: Some(passed),
            failed: failing.len() as u32,
            failing,
            ..Tally::default()
        }
    }

    fn count(failed: u32) -> Tally {
        Tally {
            failed,
            ..Tally::default()
        }
    }

    fn gate<const N: usize>(tallies: [Tally; N]) -> Verdict {
        let stage = |t: Tally| StageResult {
            passed: t.failed == 0 && !t.broken,
            tally: Some(t),
            ..StageResult::default()
        };
        Verdict {
            stages: tallies.map(stage).into(),
        }
    }

    #[test]
    fn a_lower_count_is_not_always_better() {
        let before = gate([tests(4, &["a", "b", "c"])]);
        assert_eq!(
            trend(
                &before,
                &gate([Tally {
                    broken: true,
                    ..count(1)
                }])
            ),
            Trend::Worse
        );
        assert_eq!(trend(&before, &gate([tests(1, &["unit"])])), Trend::Worse);
        assert_eq!(
            trend(&before, &gate([tests(5, &["a", "once_passed"])])),
            Trend::Worse
        );
        assert_eq!(
            trend(&before, &gate([tests(5, &["a", "b"])])),
            Trend::Better
        );
    }

    #[test]
    fn a_later_stage_is_better_whatever_its_count() {
        let (lint, tested) = (
            gate([count(1)]),
            gate([count(0), tests(0, &["a", "b", "c", "d", "e"])]),
        );
        assert_eq!(
            (trend(&lint, &tested), trend(&tested, &lint)),
            (Trend::Better, Trend::Worse)
        );
    }

    #[test]
    fn one_script_s_lint_count_is_not_compared_with_its_test_count() {
        let (lint, tested) = (
            gate([Tally {
                linter: Some("ruff".into()),
                ..count(1)
            }]),
            gate([tests(1, &["a", "b"])]),
        );
        assert_eq!(
            (trend(&lint, &tested), trend(&tested, &lint)),
            (Trend::Better, Trend::Worse)
        );
    }

    #[test]
    fn a_new_failing_test_is_not_worse() {
        assert_eq!(
            trend(&gate([tests(4, &["a"])]), &gate([tests(4, &["a", "new"])])),
            Trend::Same
        );
        assert_eq!(
            trend(&gate([tests(4, &[])]), &gate([tests(4, &["new"])])),
            Trend::Same
        );
    }

    #[test]
    fn without_a_count_there_is_no_trend() {
        let red = Verdict {
            stages: vec![StageResult::default()],
        };
        assert_eq!(trend(&red, &red), Trend::Unknown);
    }
}
