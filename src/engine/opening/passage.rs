//! A whole file, or the part of it around the line that matters.
//!
//! Its lines have no numbers, so that the model can copy them into an edit as they are.

use std::ops::Range;

use super::clues::{Focus, Place};
use crate::domain::text;
use crate::tools::{Outline, Syntax};

/// The lines that are shown before and after a focus, when the whole file does not fit.
const AROUND_A_DEFINITION: (usize, usize) = (3, 45);
const AROUND_A_FAILURE: (usize, usize) = (15, 5);
const MAX_LINE_CHARS: usize = 200;

/// `None` for a long file of which no part stands out, or if not even that part's line fits.
pub fn passage(place: &Place, text: &str, max_bytes: usize) -> Option<String> {
    let path = &place.path;
    let lines: Vec<&str> = text.lines().collect();
    if text.len() <= max_bytes {
        return Some(format!("{path}:\n{}", fenced(&lines)));
    }
    let focus = place.focus?;
    let definition = Syntax::of(path).and_then(|syntax| definition_at(focus, text, syntax));
    let part = definition
        .filter(|part| bytes_in(&lines, part) <= max_bytes)
        .or_else(|| part_around(focus, &lines, max_bytes))?;
    let (first, last, total) = (part.start + 1, part.end, lines.len());
    let body = fenced(&lines[part]);
    Some(format!(
        "{path}, lines {first} to {last} of {total}:\n{body}"
    ))
}

/// The line at which a test has failed, unless the `failures` quote it already.
pub fn failed_line(place: &Place, text: &str, failures: &str) -> Option<String> {
    let Some(Focus::Failure(index)) = place.focus else {
        return None;
    };
    let line = text.lines().nth(index)?.trim();
    let line = text::headline(line, MAX_LINE_CHARS);
    (!failures.contains(&line)).then(|| format!("This check in {} fails: {line}", place.path))
}

/// The lines of the innermost function or class that has the focus.
fn definition_at(focus: Focus, text: &str, syntax: Syntax) -> Option<Range<usize>> {
    let (Focus::Definition(line) | Focus::Failure(line)) = focus;
    let outline = Outline::of(text, syntax);
    let around = outline
        .definitions()
        .filter(|part| part.lines.contains(&line));
    around.last().map(|part| part.with_lead())
}

fn bytes_in(lines: &[&str], part: &Range<usize>) -> usize {
    lines[part.clone()].iter().map(|text| text.len() + 1).sum()
}

fn part_around(focus: Focus, lines: &[&str], max_bytes: usize) -> Option<Range<usize>> {
    let (line, (before, after)) = match focus {
        Focus::Definition(line) => (line, AROUND_A_DEFINITION),
        Focus::Failure(line) => (line, AROUND_A_FAILURE),
    };
    lines.get(line).filter(|text| text.len() < max_bytes)?;
    let mut part = line.saturating_sub(before)..(line + after + 1).min(lines.len());
    while bytes_in(lines, &part) > max_bytes {
        // The side that has more lines left gives one up.
        if line - part.start > part.end - 1 - line {
            part.start += 1;
        } else {
            part.end -= 1;
        }
    }
    Some(part)
}

fn fenced(lines: &[&str]) -> String {
    text::fenced(&lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(focus: Option<Focus>, text: &str, max_bytes: usize) -> Option<String> {
        let path = "f".to_owned();
        passage(&Place { path, focus }, text, max_bytes)
    }

    #[test]
    fn a_file_that_fits_is_shown_whole_in_a_fence_that_it_cannot_end() {
        assert_eq!(shown(None, "```\n", 9).unwrap(), "f:\n````\n```\n````");
    }

    #[test]
    fn a_long_file_is_shown_around_its_focus_or_not_at_all() {
        let text = "a\nb\nc\nd\ne\nf\n";

        let part = shown(Some(Focus::Failure(3)), text, 6).unwrap();

        assert_eq!(part, "f, lines 3 to 5 of 6:\n```\nc\nd\ne\n```");
        assert_eq!(shown(None, text, 6), None);
        assert_eq!(shown(Some(Focus::Failure(99)), text, 6), None);
    }
}
