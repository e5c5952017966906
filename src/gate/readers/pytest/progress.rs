//! What pytest prints while the tests run: a mark for each, or with `-v` a line.

use std::collections::BTreeMap;

use super::node_id;
use super::short_summary::{Report, Word};
use crate::domain::{Reading, SuiteStatus};
use crate::gate::readers::counts;
use crate::gate::readers::outcomes::{Suites, TestOutcome};
use crate::gate::readers::pattern::{Pattern, group};

/// `collected 9 items / 1 error / 2 deselected / 1 skipped / 7 selected`, or xdist's form.
static COLLECTED: Pattern =
    Pattern::new(r"^(?:(?:collecting \.\.\. )?collected |\d+ workers? \[)(\d+) items?(.*)");

/// After the marks of tests come those of subtests, and of a test that is run again.
const MARKS: &str = ".FEsxXuy,-R";

#[derive(Default)]
pub struct Progress<'a> {
    /// How many tests it set out to run, which `-q` does not say.
    pub selected: Option<u32>,
    pub deselected: u32,
    /// Only with `-v`.
    pub reports: Vec<Report<'a>>,
    /// Whole files that skipped themselves. The summary counts each like a test.
    skipped_files: u32,
    /// With `-q` and with xdist, all marks are under an empty name.
    marks_by_file: BTreeMap<&'a str, String>,
}

impl<'a> Progress<'a> {
    pub fn read(lines: &[&'a str]) -> Self {
        let mut progress = Self::default();
        let mut file = "";
        let mut running = None;
        for line in lines {
            let (line, _) = split_share(line);
            if progress.selected.is_none() && line.contains(" item") {
                progress.read_collected(line);
            }
            if let Some(report) = xdist_report(line) {
                progress.reports.push(report);
            } else if let Some((name, rest)) = begun_test(line) {
                running = Some((name, progress.reports.len()));
                progress.note_result(running, rest);
            } else if running.is_some() {
                progress.note_result(running, line);
            } else if let Some((place, marks)) = file_and_marks(line) {
                file = place.unwrap_or(file);
                *progress.marks_by_file.entry(file).or_default() += marks;
            }
        }
        progress
    }

    /// Stands in for a summary that is missing, and counts as that would.
    pub fn counts(&self, collection_errors: u32) -> Reading {
        let marks = self.marks_by_file.values().flat_map(|marks| marks.chars());
        let reports = self.reports.iter().map(|report| report.word.outcome());
        let outcomes: Vec<TestOutcome> = marks.filter_map(outcome_of_mark).chain(reports).collect();
        let count = |outcome| outcomes.iter().filter(|&&it| it == outcome).count() as u32;
        Reading {
            failed: count(TestOutcome::Failed).saturating_add(collection_errors),
            passed: Some(count(TestOutcome::Passed)),
            skipped: count(TestOutcome::Skipped),
            ..Reading::default()
        }
    }

    /// How many of the selected tests the reading does not account for.
    pub fn unreported(&self, reading: &Reading, collection_errors: u32) -> Option<u32> {
        let failed = reading.failed.saturating_sub(collection_errors);
        let skipped = reading.skipped.saturating_sub(self.skipped_files);
        let left = self.selected?.saturating_sub(reading.passed?);
        Some(left.saturating_sub(failed).saturating_sub(skipped))
    }

    /// Every file by its marks, unless they disagree with the summary, as they can with `-s`.
    pub fn suites(&self, stated: &Reading, counted_as_passed: &[String]) -> Option<Suites> {
        let has_files = !self.marks_by_file.is_empty() && !self.marks_by_file.contains_key("");
        if !has_files || !self.reports.is_empty() || self.counts(0).passed != stated.passed {
            return None;
        }
        let mut false_passes: BTreeMap<&str, u32> = BTreeMap::new();
        for name in counted_as_passed {
            *false_passes.entry(node_id::file(name)).or_default() += 1;
        }
        let mut suites = Suites::default();
        for (file, marks) in &self.marks_by_file {
            let false_passes = false_passes.get(file).copied().unwrap_or(0);
            let passes = marks.matches(['.', 'X']).count() as u32;
            let status = if marks.contains(['F', 'E']) || false_passes > 0 {
                SuiteStatus::Failed
            } else if passes > 0 {
                SuiteStatus::Passed
            } else {
                SuiteStatus::Skipped
            };
            suites.note(file, status, Some(passes.saturating_sub(false_passes)));
        }
        Some(suites)
    }

    /// With `-s`, what a test prints comes between its id and its result, so the last word counts.
    fn note_result(&mut self, running: Option<(&'a str, usize)>, text: &str) {
        // A skip has its reason in parentheses.
        let without_reason = text.split_once(" (").map_or(text, |(before, _)| before);
        if let Some((name, reports_before)) = running
            && let Some(word) = final_word(without_reason).or_else(|| final_word(text))
        {
            self.reports.truncate(reports_before);
            self.reports.push(Report::new(word, name));
        }
    }

    fn read_collected(&mut self, line: &str) {
        let Some(found) = COLLECTED.first_match(line) else {
            return;
        };
        let details = counts::of_summary(group(&found, 2));
        self.selected = Some(counts::parse(&found[1]).saturating_sub(details.filtered));
        self.deselected = details.filtered;
        self.skipped_files = details.skipped;
    }
}

/// Whether the line holds nothing but the marks of tests.
pub fn are_marks(text: &str) -> bool {
    let has_a_test = text.contains(|mark| outcome_of_mark(mark).is_some());
    text.chars().all(|mark| MARKS.contains(mark)) && has_a_test
}

/// `.F.Fs     [ 50%]`
pub fn is_quiet_line(line: &str) -> bool {
    let (marks, share) = split_share(line);
    share.is_some() && are_marks(marks)
}

/// Whether the line ends in `[100%]`, or in a count such as `[7/7]`.
pub fn is_complete(line: &str) -> bool {
    let Some(share) = split_share(line).1 else {
        return line.starts_with("[gw") && line.contains("] [100%] ");
    };
    share == "100%" || share.split_once('/').is_some_and(|(done, all)| done == all)
}

/// Takes off the end of a line that says how far the run has got.
fn split_share(line: &str) -> (&str, Option<&str>) {
    let bracket = line.strip_suffix(']').and_then(|it| it.rsplit_once(" ["));
    let is_share = |share: &str| {
        let mut letters = share.trim_start().chars();
        share.contains(['%', '/']) && letters.all(|it| it.is_ascii_digit() || "%/".contains(it))
    };
    match bracket {
        Some((before, share)) if is_share(share) => (before.trim_end(), Some(share.trim_start())),
        _ => (line, None),
    }
}

fn outcome_of_mark(mark: char) -> Option<TestOutcome> {
    match mark {
        '.' | 'X' => Some(TestOutcome::Passed),
        's' | 'x' => Some(TestOutcome::Skipped),
        'F' | 'E' => Some(TestOutcome::Failed),
        _ => None,
    }
}

/// `tests/test_cart.py .F.`, or only the marks where the file's line goes on.
fn file_and_marks(line: &str) -> Option<(Option<&str>, &str)> {
    if are_marks(line) {
        return Some((None, line));
    }
    let (file, marks) = line.rsplit_once(' ')?;
    let is_file = file.ends_with(".py") || (file.contains('.') && !file.contains(' '));
    (is_file && are_marks(marks)).then_some((Some(file), marks))
}

/// The id that begins a line of `-v`, and the rest of that line.
fn begun_test(line: &str) -> Option<(&str, &str)> {
    let (file, _) = line.split(' ').next()?.split_once("::")?;
    file.contains('.').then(|| node_id::split(line, " "))
}

/// `[gw0] [ 50%] PASSED ID`
fn xdist_report(line: &str) -> Option<Report<'_>> {
    let (_, result) = line.strip_prefix("[gw")?.split_once("] ")?;
    let after_share = result.strip_prefix('[').and_then(|it| it.split_once("] "));
    let (word, name) = after_share.map_or(result, |(_, it)| it).split_once(' ')?;
    Some(Report::new(Word::parse(word)?, name))
}

fn final_word(text: &str) -> Option<Word> {
    let before = text.trim_end_matches(|letter: char| letter.is_ascii_uppercase());
    Word::parse(&text[before.len()..])
}
