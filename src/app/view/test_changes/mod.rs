//! What has become of each test of a verdict, against the start and against the verdict before.
//!
//! A test is called broken, fixed or new only where the readings show it. A quiet runner names no
//! passes, and a reading that was cut short says nothing of the tests that it never got to.

use std::collections::HashSet;

use crate::domain::{Reading, StageResult, Successors, SuiteStatus, Verdict, test_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TestEntry<'a> {
    pub name: &'a str,
    /// The error on one line. Empty for a test that passes.
    pub message: &'a str,
    pub fate: Fate,
    /// It came to this in the very verdict that is shown.
    pub is_news: bool,
}

/// In the order in which they are listed: what has changed comes before what is as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Broken,
    /// It is broken or new, and the counts of a quiet runner cannot tell which.
    NewlyFailing,
    NewAndFailing,
    FlakyAndFailing,
    Fixed,
    /// It failed at the start too, or nothing is known of it.
    Failing,
    NewAndPassing,
    FlakyAndPassing,
    Excused,
}

impl Fate {
    /// Whether it keeps the gate red.
    pub fn is_failure(self) -> bool {
        !matches!(
            self,
            Self::Fixed | Self::NewAndPassing | Self::FlakyAndPassing | Self::Excused
        )
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Broken => "broken",
            Self::NewlyFailing => "new or broken",
            Self::NewAndFailing | Self::NewAndPassing => "new",
            Self::FlakyAndFailing | Self::FlakyAndPassing => "flaky",
            Self::Fixed => "fixed",
            Self::Failing => "failing",
            Self::Excused => "excused",
        }
    }
}

/// The verdicts with which one is compared.
#[derive(Clone, Copy, Debug, Default)]
pub struct Earlier<'a> {
    pub start: Option<&'a Verdict>,
    pub previous: Option<&'a Verdict>,
}

/// Every test that there is something to say about, by its fate, and the news first.
pub fn test_changes<'a>(verdict: &'a Verdict, earlier: Earlier<'a>) -> Vec<TestEntry<'a>> {
    let mut entries = Vec::new();
    for (index, stage) in verdict.stages.iter().enumerate() {
        let Some(reading) = &stage.reading else {
            continue;
        };
        let compared_with =
            |other: Option<&'a Verdict>| Comparison::of(other?.stages.get(index)?.tests()?, stage);
        let stage = ComparedStage {
            reading,
            start: compared_with(earlier.start),
            previous: compared_with(earlier.previous),
        };
        stage.list_failures(&mut entries);
        stage.list_passes(&mut entries);
    }
    mark_flaky(&mut entries, &verdict.flaky);
    entries.sort_by_key(|entry| (entry.fate, !entry.is_news));
    entries
}

/// A flaky test has not been fixed or broken by anyone.
fn mark_flaky<'a>(entries: &mut Vec<TestEntry<'a>>, flaky: &'a [String]) {
    let mut unlisted: HashSet<&str> = flaky.iter().map(String::as_str).collect();
    for entry in entries.iter_mut() {
        if !unlisted.remove(entry.name) || entry.fate == Fate::Excused {
            continue;
        }
        entry.fate = if entry.fate.is_failure() {
            Fate::FlakyAndFailing
        } else {
            Fate::FlakyAndPassing
        };
    }
    for name in flaky.iter().filter(|name| unlisted.contains(name.as_str())) {
        entries.push(TestEntry::passing(name, Fate::FlakyAndPassing, false));
    }
}

impl<'a> TestEntry<'a> {
    fn passing(name: &'a str, fate: Fate, is_news: bool) -> Self {
        Self {
            name,
            message: "",
            fate,
            is_news,
        }
    }
}

struct ComparedStage<'a> {
    reading: &'a Reading,
    start: Option<Comparison<'a>>,
    previous: Option<Comparison<'a>>,
}

impl<'a> ComparedStage<'a> {
    fn list_failures(&self, entries: &mut Vec<TestEntry<'a>>) {
        let fate_since = |earlier: &Option<Comparison>, name| match earlier {
            Some(comparison) => comparison.fate_of_failure(name),
            None => Fate::Failing,
        };
        for test in &self.reading.failing {
            let since_start = fate_since(&self.start, &test.name);
            let since_previous = fate_since(&self.previous, &test.name);
            let is_news = since_previous != Fate::Failing;
            entries.push(TestEntry {
                name: &test.name,
                message: &test.message,
                fate: match since_previous {
                    Fate::Failing => since_start,
                    Fate::NewlyFailing if since_start != Fate::Failing => since_start,
                    fate => fate,
                },
                is_news,
            });
        }
        for test in &self.reading.excused {
            entries.push(TestEntry {
                name: &test.name,
                message: &test.message,
                fate: Fate::Excused,
                is_news: false,
            });
        }
    }

    fn list_passes(&self, entries: &mut Vec<TestEntry<'a>>) {
        let mut listed = HashSet::new();
        for (earlier, is_news) in [(&self.previous, true), (&self.start, false)] {
            let Some(comparison) = earlier else {
                continue;
            };
            let groups = [
                (comparison.fixed(), Fate::Fixed),
                (comparison.new_passes(), Fate::NewAndPassing),
            ];
            for (names, fate) in groups {
                for name in names.into_iter().filter(|name| listed.insert(*name)) {
                    entries.push(TestEntry::passing(name, fate, is_news));
                }
            }
        }
    }
}

/// One stage's tests at two times.
struct Comparison<'a> {
    before: &'a Reading,
    now: &'a Reading,
    /// The gate holds that tests have gone, so one that no longer fails may be among them.
    is_disputed: bool,
    passed_before: HashSet<&'a str>,
    failed_before: HashSet<&'a str>,
    /// What a failure is, if the earlier reading does not name it.
    fate_of_a_stranger: Fate,
}

impl<'a> Comparison<'a> {
    fn of(before: &'a Reading, stage: &'a StageResult) -> Option<Self> {
        let now = stage.tests()?;
        if before.is_from_report() != now.is_from_report() {
            return None;
        }
        let failed_before: HashSet<&str> = failures(before).collect();
        let strangers = failures(now).filter(|name| !failed_before.contains(name));
        Some(Self {
            before,
            now,
            is_disputed: stage.objection.is_some() || stage.doubt.is_some(),
            passed_before: before.passing.iter().map(String::as_str).collect(),
            fate_of_a_stranger: fate_of_strangers(before, now, strangers.count()),
            failed_before,
        })
    }

    fn fate_of_failure(&self, name: &str) -> Fate {
        if self.failed_before.contains(name) {
            Fate::Failing
        } else if self.passed_before.contains(name) {
            Fate::Broken
        } else if self.now.failing_tests().next().is_none() || self.now.suite(name).is_some() {
            // It is a compiler's error, or a file that does not load, and no test.
            Fate::Failing
        } else {
            self.fate_of_a_stranger
        }
    }

    fn fixed(&self) -> Vec<&'a str> {
        let failing: HashSet<&str> = failures(self.now).collect();
        let unloaded: Vec<&str> = self.before.suites_that(SuiteStatus::Unloaded).collect();
        let mut gone: Vec<&str> = failures(self.before)
            .filter(|name| !failing.contains(name) && !unloaded.contains(name))
            .collect();

        if self.now.names_its_passes() && !gone.is_empty() {
            let was_known = |name: &str| self.passed_before.contains(name);
            let mut successors = Successors::in_reading(self.now, was_known);
            gone.retain(|name| successors.passes(name) || successors.claim_moved(name));
        } else if !self.has_lost_no_test() {
            gone.clear();
        }
        gone.extend(unloaded.into_iter().filter(|name| self.suite_passes(name)));
        gone
    }

    /// Without the names of the passes, this is all that can show a failure to have been fixed.
    fn has_lost_no_test(&self) -> bool {
        let has_shrunk = self.now.ran().is_some() && self.now.ran() < self.before.ran();
        names_every_failure(self.now) && !self.is_disputed && !has_shrunk
    }

    fn suite_passes(&self, name: &str) -> bool {
        match self.now.suite(name) {
            Some(suite) => suite.status == SuiteStatus::Passed,
            None => self.has_lost_no_test() && self.now.failed == 0,
        }
    }

    fn new_passes(&self) -> Vec<&'a str> {
        if !names_every_failure(self.before) || !self.before.names_its_passes() {
            return Vec::new();
        }
        let skipped: HashSet<&str> = self.before.skipping.iter().map(String::as_str).collect();
        let was_known = |name: &str| {
            self.passed_before.contains(name)
                || self.failed_before.contains(name)
                || skipped.contains(name)
        };
        let passing = || self.now.passing.iter().map(String::as_str);
        let mut newcomers: Vec<&str> = passing().filter(|name| !was_known(name)).collect();
        if newcomers.is_empty() {
            return newcomers;
        }
        // A test that has only moved is not new.
        let present: HashSet<&str> = passing().chain(failures(self.now)).collect();
        let known = self.passed_before.iter().chain(&self.failed_before);
        let gone = known.filter(|name| !present.contains(*name));
        let moved: HashSet<&str> = gone.map(|name| test_name::own_name(name)).collect();
        newcomers.retain(|name| !moved.contains(test_name::own_name(name)));
        newcomers
    }
}

/// What the `count` failures are that were not seen to pass or fail `before`.
fn fate_of_strangers(before: &Reading, now: &Reading, count: usize) -> Fate {
    if !names_every_failure(before) {
        return Fate::Failing;
    }
    if before.names_its_passes() {
        return Fate::NewAndFailing;
    }
    let (Some(ran_before), Some(ran_now), true) = (before.ran(), now.ran(), now.is_whole()) else {
        return Fate::NewlyFailing;
    };
    match ran_now.saturating_sub(ran_before) as usize {
        0 => Fate::Broken,
        added if added == count => Fate::NewAndFailing,
        _ => Fate::NewlyFailing,
    }
}

fn names_every_failure(reading: &Reading) -> bool {
    reading.is_whole() && reading.failing.len() >= reading.failed as usize
}

/// The tests that fail, excused or not.
fn failures(reading: &Reading) -> impl Iterator<Item = &str> {
    let excused = reading.excused.iter().map(|test| test.name.as_str());
    reading.failing_tests().chain(excused)
}

#[cfg(test)]
mod tests;
