//! Which step wrote a line of the whole run's diff.

use super::filter::changed_in;
use super::timeline::StepTitle;
use super::tool_kind::ToolKind;
use crate::domain::{Author, Change, Result};
use crate::state::RunState;
use crate::store::Reader;

/// Each step that changed the file is read from the disk, so only the latest are.
const MAX_STEPS_READ: usize = 500;

/// A changed line of a diff.
pub struct DiffLine<'a> {
    /// The change that it is a line of.
    pub change: &'a Change,
    pub side: Side,
    /// In the new file for an added line, and in the old one for a removed line.
    pub number: usize,
    /// Without its sign.
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Added,
    Removed,
}

/// The step that added or removed a line of the diff from the start to `last_step`.
pub fn step_that_wrote(
    reader: &Reader,
    last_step: usize,
    line: &DiffLine,
) -> Result<Option<usize>> {
    let state = reader.state();
    let path = &line.change.path;
    let changed_the_file = |step: &usize| {
        let mut changes = changed_in(state, *step).iter();
        changes.any(|change| change.path == *path)
    };
    let steps = (0..=last_step.min(state.step())).rev();

    let mut patches = Vec::new();
    for step in steps.filter(changed_the_file).take(MAX_STEPS_READ) {
        for (author, change) in reader.detail(step)?.changes.into_iter().rev() {
            if change.path == *path {
                let is_undoing = matches!(author, Author::Revert | Author::Protection);
                patches.push(StepPatch {
                    step,
                    stands: !is_undoing && !state.timeline[step].reverted,
                    patch: change.patch,
                });
            }
        }
    }
    // Undone work can still be in the diff of a step that came before the revert.
    let standing: Vec<&StepPatch> = patches.iter().filter(|patch| patch.stands).collect();
    Ok(author_among(&standing, line).or_else(|| author_among(&Vec::from_iter(&patches), line)))
}

/// Some agents record one patch for the whole run, which stands at their last step.
pub fn holds_a_final_patch(state: &RunState, step: usize) -> bool {
    let is_an_edit = |summary| StepTitle::of(summary).tool_kind() == ToolKind::Edit;
    let is_last_of_a_trace = state.spec.origin.is_some() && step == state.step();
    is_last_of_a_trace && !state.timeline.last().is_some_and(is_an_edit)
}

struct StepPatch {
    step: usize,
    /// It has not been undone, and undoes nothing.
    stands: bool,
    patch: String,
}

/// `patches` has the latest first.
fn author_among(patches: &[&StepPatch], line: &DiffLine) -> Option<usize> {
    // Another agent's diff is a list of its edits, whose line numbers are not the file's.
    let same_patch = || patches.iter().find(|it| it.patch == line.change.patch);
    let same_text = || {
        let is_the_line = |other: &str| other.strip_prefix(line.side.sign()) == Some(line.text);
        patches.iter().find(|it| it.patch.lines().any(is_the_line))
    };
    let step_of = |found: &&StepPatch| found.step;
    (same_patch().map(step_of))
        .or_else(|| author_by_position(patches, line))
        .or_else(|| same_text().map(step_of))
}

/// Follows the line's number from patch to patch, which tells lines of the same text apart. An
/// added line is followed back from the end, and a removed one on from the start.
fn author_by_position(patches: &[&StepPatch], line: &DiffLine) -> Option<usize> {
    let mut in_order = patches.to_vec();
    if line.side == Side::Removed {
        in_order.reverse();
    }
    let mut number = line.number;
    for StepPatch { step, patch, .. } in in_order {
        match follow(patch, line.side, number) {
            Fate::Changed(text) => return (text == line.text).then_some(*step),
            Fate::Kept(other_number) => number = other_number,
        }
    }
    None
}

enum Fate<'a> {
    /// The patch added or removed the line, which has this text.
    Changed(&'a str),
    /// Its number on the patch's other side.
    Kept(usize),
}

fn follow(patch: &str, side: Side, number: usize) -> Fate<'_> {
    let mut next = 1;
    let mut on_other_side = number;
    for line in patch.lines() {
        if line.starts_with('@') {
            next = first_number(line, side).unwrap_or(next);
        }
        if next > number {
            break;
        }
        if let Some(text) = line.strip_prefix(side.sign()) {
            if next == number {
                return Fate::Changed(text);
            }
            next += 1;
            on_other_side = on_other_side.saturating_sub(1);
        } else if line.starts_with(['+', '-']) {
            on_other_side += 1;
        } else if line.starts_with(' ') {
            next += 1;
        }
    }
    Fate::Kept(on_other_side)
}

/// From a header such as `@@ -3,7 +3,8 @@`.
fn first_number(header: &str, side: Side) -> Option<usize> {
    let (_, range) = header.split_once(side.sign())?;
    range.split([',', ' ']).next()?.parse().ok()
}

impl Side {
    fn sign(self) -> char {
        match self {
            Self::Added => '+',
            Self::Removed => '-',
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `versions` are a file at the start and after each step, with a character for each line.
    fn author(versions: &[&str], side: Side, number: usize, text: &str) -> Option<usize> {
        let file = |lines: &str| String::from_iter(lines.chars().flat_map(|line| [line, '\n']));
        let between = |old: usize, new: usize| {
            Change::between("f", &file(versions[old]), &file(versions[new]))
        };
        let patch_of = |step| StepPatch {
            step,
            stands: true,
            patch: between(step - 1, step).patch,
        };
        let patches: Vec<StepPatch> = (1..versions.len()).rev().map(patch_of).collect();
        let line = DiffLine {
            change: &between(0, versions.len() - 1),
            side,
            number,
            text,
        };
        author_among(&Vec::from_iter(&patches), &line)
    }

    #[test]
    fn added_lines_of_the_same_text_go_to_their_own_steps() {
        let versions = ["abcdefghij", "abcdefghij}", "a}bcdefghij}", "a}cdefghij}"];

        assert_eq!(author(&versions, Side::Added, 11, "}"), Some(1));
        assert_eq!(author(&versions, Side::Added, 2, "}"), Some(2));
    }

    #[test]
    fn a_removed_line_goes_to_the_step_that_removed_it() {
        let versions = ["x1x2", "01x2", "012", "0123"];

        assert_eq!(author(&versions, Side::Removed, 1, "x"), Some(1));
        assert_eq!(author(&versions, Side::Removed, 3, "x"), Some(2));
    }

    #[test]
    fn a_line_that_no_patch_has_has_no_step() {
        assert_eq!(author(&["a", "b", "c"], Side::Added, 1, "z"), None);
    }
}
