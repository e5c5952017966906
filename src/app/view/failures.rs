//! What a verdict found wrong or odd, and its tests in a list that is short enough to read.

use super::test_changes::{Earlier, Fate, TestEntry, test_changes};
use crate::domain::{
    Cutoff, Doubt, Reading, StageKind, StageResult, Status, SuiteStatus, Verdict, text, units,
};

/// A suite can fail by the thousand, and nobody scrolls through more than this of one fate.
const MAX_LISTED: usize = 100;

/// Good news must not push what is still wrong out of sight. While tests fail, the fixed ones
/// get this many lines, and the last of them counts those that are left out.
const LINES_FOR_FIXED: usize = 3;

/// A longer list does not fit a small terminal, so its counts come first.
const MAX_LISTED_WITHOUT_COUNTS: usize = 4;

const SUITES_NAMED: usize = 3;

/// A runner prints its complaint last.
const MAX_OUTPUT_BYTES: usize = 4000;

/// A reviewer gives its reasons first.
const MAX_REVIEW_BYTES: usize = 6000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FailureReport<'a> {
    /// The original tests gave this verdict, on work that the model's own had passed.
    pub overturns: bool,
    /// Why the gate is red although its exit status was good.
    pub objection: Option<&'a str>,
    pub doubt: Option<&'a Doubt>,
    pub accepted: Vec<&'a Doubt>,
    /// Why a reading does not have all of the tests.
    pub gaps: Vec<String>,
    pub groups: Vec<TestGroup<'a>>,
    /// What the red stage said, when it named no test.
    pub explanation: Option<RedExplanation<'a>>,
}

/// The tests that have one fate.
#[derive(Clone, Debug, PartialEq)]
pub struct TestGroup<'a> {
    pub fate: Fate,
    pub listed: Vec<TestEntry<'a>>,
    /// How many more there are.
    pub more: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedExplanation<'a> {
    /// The end of a command's output, which may hold colours.
    Output(&'a str),
    Words(&'a str),
}

impl<'a> FailureReport<'a> {
    pub fn of(verdict: &'a Verdict, earlier: Earlier<'a>) -> Self {
        let tests = test_changes(verdict, earlier);
        let has_failures = tests.iter().any(|test| test.fate.is_failure());
        let readings = verdict.stages.iter().filter_map(StageResult::tests);

        let mut report = Self {
            overturns: verdict.overturns,
            doubt: verdict.doubt(),
            accepted: accepted_doubts(verdict).collect(),
            gaps: readings.flat_map(gaps).collect(),
            ..Self::default()
        };
        for alike in tests.chunk_by(|one, other| one.fate == other.fate) {
            report.groups.push(TestGroup::of(alike, has_failures));
        }
        if let Some(red) = verdict.blocker().filter(|it| it.status() == Status::Red) {
            report.objection = red.objection.as_deref();
            if !has_failures {
                report.explanation = RedExplanation::of(red);
            }
        }
        report
    }

    /// Whether the list is too long to be taken in at a glance, and has more than one fate.
    pub fn needs_counts(&self) -> bool {
        let total: usize = self.groups.iter().map(TestGroup::count).sum();
        self.groups.len() > 1 && total > MAX_LISTED_WITHOUT_COUNTS
    }
}

impl<'a> TestGroup<'a> {
    /// `tests` is not empty.
    fn of(tests: &[TestEntry<'a>], has_failures: bool) -> Self {
        let fate = tests[0].fate;
        let is_in_the_way = fate == Fate::Fixed && has_failures && tests.len() > LINES_FOR_FIXED;
        let room = if is_in_the_way {
            LINES_FOR_FIXED - 1
        } else {
            MAX_LISTED
        };
        Self {
            fate,
            listed: tests.iter().take(room).copied().collect(),
            more: tests.len().saturating_sub(room),
        }
    }

    pub fn count(&self) -> usize {
        self.listed.len() + self.more
    }
}

/// The doubts of the stages that pass only because the person said so.
pub fn accepted_doubts(verdict: &Verdict) -> impl Iterator<Item = &Doubt> {
    let passed = verdict.stages.iter().filter(|stage| stage.passed);
    passed.filter_map(|stage| stage.doubt.as_ref())
}

/// Why a runner stopped short of its last test.
pub fn cutoff_in_words(reading: &Reading) -> Option<String> {
    let why = match reading.cutoff? {
        Cutoff::Build => "the code did not compile".to_owned(),
        Cutoff::Collection => {
            let suites = text::some_of(reading.suites_that(SuiteStatus::Unloaded), SUITES_NAMED);
            match suites.as_str() {
                "" => "some tests did not load".to_owned(),
                suites => format!("{suites} did not load"),
            }
        }
        Cutoff::FailFast => "the runner stopped at a failure, with tests left".to_owned(),
        Cutoff::BrokeOff => "the runner broke off in the middle of its tests".to_owned(),
    };
    Some(why)
}

fn gaps(reading: &Reading) -> Vec<String> {
    let mut gaps = Vec::new();
    if let Some(why) = cutoff_in_words(reading) {
        gaps.push(format!("cut short: {why}"));
    }
    if reading.filtered > 0 {
        let tests = units::plural(reading.filtered as usize, "test");
        gaps.push(format!("a filter left out {tests}"));
    }
    gaps
}

impl<'a> RedExplanation<'a> {
    fn of(red: &'a StageResult) -> Option<Self> {
        match red.kind {
            StageKind::Command | StageKind::HeldOut => {
                let end = text::tail(red.output.trim_end(), MAX_OUTPUT_BYTES);
                Some(Self::Output(end))
            }
            // One is shown among the program's conditions, and the other is only ever a doubt.
            StageKind::Until | StageKind::Proof => None,
            StageKind::Function | StageKind::Judge | StageKind::Human => {
                Some(Self::Words(text::head(&red.output, MAX_REVIEW_BYTES)))
            }
        }
    }
}

/// Runners put a file's path before each name, which would leave no room for the name.
pub fn short_name(name: &str) -> &str {
    for separator in ["::", " > ", " › "] {
        if let Some((place, rest)) = name.split_once(separator)
            && is_a_path(place)
        {
            return rest;
        }
    }
    name
}

fn is_a_path(place: &str) -> bool {
    const EXTENSIONS: [&str; 8] = ["py", "js", "mjs", "cjs", "jsx", "ts", "mts", "tsx"];
    let extension = place.rsplit_once('.').map(|(_, extension)| extension);
    !place.contains(' ') && extension.is_some_and(|extension| EXTENSIONS.contains(&extension))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::{verdict_doubting, verdict_failing};

    fn since(start: &Verdict) -> Earlier<'_> {
        Earlier {
            start: Some(start),
            previous: None,
        }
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
        assert_eq!(FailureReport::of(&now, since(&before)), expected);
    }

    #[test]
    fn a_doubt_is_not_buried_under_the_stage_s_output() {
        let verdict = verdict_doubting(Doubt::NoTestsRan);

        let expected = FailureReport {
            doubt: Some(&Doubt::NoTestsRan),
            ..FailureReport::default()
        };
        assert_eq!(FailureReport::of(&verdict, Earlier::default()), expected);
    }

    #[test]
    fn many_fixed_tests_are_all_named_only_when_nothing_fails() {
        let before = verdict_failing(&["a", "b", "c", "d", "e"]);
        let fixed = |now: Verdict| {
            let group = &FailureReport::of(&now, since(&before)).groups[0];
            (group.listed.len(), group.more)
        };

        assert_eq!(fixed(verdict_failing(&["e"])), (2, 2));
        assert_eq!(fixed(verdict_failing(&[])), (5, 0));
    }

    #[test]
    fn the_one_broken_test_comes_before_two_thousand_old_failures() {
        let names: Vec<String> = (0..=2000).map(|number| format!("t{number}")).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let verdict = |reading| {
            Verdict::of(vec![StageResult {
                reading: Some(reading),
                ..StageResult::default()
            }])
        };
        let start = verdict(Reading::counting(5, &names[..2000]));
        let now = verdict(Reading::counting(4, &names));

        let report = FailureReport::of(&now, since(&start));

        assert_eq!(report.groups[0].fate, Fate::Broken);
        assert_eq!(report.groups[0].listed[0].name, "t2000");
        assert_eq!(report.groups[1].more, 1900);
        assert!(report.needs_counts());
    }

    #[test]
    fn a_name_loses_its_path_and_keeps_its_module_or_group() {
        assert_eq!(short_name("tests/test_a.py::A::test_b"), "A::test_b");
        assert_eq!(short_name("src/a.test.ts > calc > adds"), "calc > adds");
        assert_eq!(short_name("calc::tests::adds"), "calc::tests::adds");
    }
}
