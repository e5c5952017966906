//! What unittest prints while the tests run: a mark for each, or with `-v` a line.

use super::id::Id;
use crate::gate::readers::lines::Line;
use crate::gate::readers::outcomes::{Outcomes, TestOutcome};

#[derive(Default)]
pub struct Progress<'a> {
    /// Only with `-v`, and without fixtures and modules that could not be imported.
    pub outcomes: Outcomes,
    /// Classes and modules that were skipped in their setup.
    pub skipped_fixtures: u32,
    /// The index of the line that begins the first test, with `-v`.
    pub first_line: Option<usize>,
    /// The last test has begun, and has no result.
    pub is_in_a_test: bool,
    last_line: &'a str,
}

impl<'a> Progress<'a> {
    pub fn read(lines: &[Line<'a>]) -> Self {
        let mut progress = Self::default();
        let mut running = None;
        for (index, line) in lines.iter().enumerate() {
            if let Some(id) = beginning(lines, index) {
                progress.first_line.get_or_insert(index);
                running = Some(id);
            }
            if let Some(outcome) = outcome_at_end(line.text)
                && let Some(id) = running.take()
            {
                progress.note(&id, outcome);
            }
            if !line.text.is_empty() && !line.text.starts_with("====") {
                progress.last_line = line.text;
            }
        }
        progress.is_in_a_test = running.is_some_and(|id| id.is_plainly_a_test());
        progress
    }

    /// The passes in a row of marks that is whole, as it is if it has this many `other_marks`.
    pub fn dots(&self, other_marks: u32) -> Option<u32> {
        let marks = self.last_line;
        let others = marks.matches(['F', 'E', 's', 'x', 'u']).count();
        let dots = marks.matches('.').count();
        let is_whole = others == other_marks as usize && dots + others == marks.len();
        is_whole.then_some(dots as u32)
    }

    fn note(&mut self, id: &Id, outcome: TestOutcome) {
        if id.is_fixture() {
            self.skipped_fixtures += u32::from(outcome == TestOutcome::Skipped);
        } else if !id.is_import() {
            self.outcomes.note(&id.name(), outcome);
        }
    }
}

/// The test that this line begins, or whose subtest it reports.
fn beginning<'a>(lines: &[Line<'a>], index: usize) -> Option<Id<'a>> {
    let text = lines[index].text.trim_start();
    let next = lines.get(index + 1).map_or("", |line| line.text);
    if next.starts_with("Doctest: ") && !text.contains(" (") {
        return Some(Id::other(text));
    }
    let id = Id::parse(text)?;
    // The first line of a docstring goes on a line of its own, before the dots.
    let has_docstring = id.rest.is_empty() && next.contains(" ...");
    (id.rest.contains(" ...") || has_docstring).then_some(id)
}

/// What a test prints can stand between the dots and the result.
fn outcome_at_end(text: &str) -> Option<TestOutcome> {
    let result = text.rsplit_once(" ... ").map_or(text, |(_, result)| result);
    match result {
        "ok" => Some(TestOutcome::Passed),
        "FAIL" | "ERROR" | "unexpected success" => Some(TestOutcome::Failed),
        "expected failure" => Some(TestOutcome::Skipped),
        _ if result.starts_with("skipped ") => Some(TestOutcome::Skipped),
        _ => None,
    }
}
