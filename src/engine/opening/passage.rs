//! A whole file, or the parts of it around the lines that matter.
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
/// Enough for one traceback and what it calls.
const MAX_FOCI: usize = 8;

/// `None` for a long file of which no part stands out, or if not even that part's line fits.
pub fn passage(place: &Place, text: &str, max_bytes: usize) -> Option<String> {
    let path = &place.path;
    let lines: Vec<&str> = text.lines().collect();
    if text.len() <= max_bytes {
        return Some(format!("{path}:\n{}", fenced(&lines)));
    }
    let outline = Syntax::of(path).map(|syntax| Outline::of(text, syntax));
    let shown = |part: Range<usize>| {
        let (first, last, total) = (part.start + 1, part.end, lines.len());
        let body = fenced(&lines[part]);
        format!("{path}, lines {first} to {last} of {total}:\n{body}")
    };
    let parts = parts_at(&place.foci, &lines, outline.as_ref(), max_bytes);
    (!parts.is_empty()).then(|| Vec::from_iter(parts.into_iter().map(shown)).join("\n\n"))
}

/// The first focus gets what room there is. A later one is shown only as a whole definition.
fn parts_at(
    foci: &[Focus],
    lines: &[&str],
    outline: Option<&Outline>,
    max_bytes: usize,
) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    for &focus in foci.iter().take(MAX_FOCI) {
        let definition = outline.and_then(|outline| definition_at(focus, outline));
        let with_it = definition.map(|definition| joined(&parts, definition));
        let fits = |parts: &Vec<Range<usize>>| {
            parts.iter().map(|it| bytes_in(lines, it)).sum::<usize>() <= max_bytes
        };
        match with_it.filter(fits) {
            Some(with_it) => parts = with_it,
            None if parts.is_empty() => parts.extend(part_around(focus, lines, max_bytes)),
            None => {}
        }
    }
    parts
}

/// In the file's order, and with no line twice.
fn joined(parts: &[Range<usize>], mut new: Range<usize>) -> Vec<Range<usize>> {
    let mut joined = Vec::new();
    for part in parts {
        if part.start < new.end && new.start < part.end {
            new = part.start.min(new.start)..part.end.max(new.end);
        } else {
            joined.push(part.clone());
        }
    }
    joined.push(new);
    joined.sort_by_key(|part| part.start);
    joined
}

/// The line at which a test has failed, unless the `failures` quote it already.
pub fn failed_line(place: &Place, text: &str, failures: &str) -> Option<String> {
    let line = text::headline(place.failed_line(text)?, MAX_LINE_CHARS);
    (!failures.contains(&line)).then(|| format!("This check in {} fails: {line}", place.path))
}

/// The lines of the innermost function or class that has the focus.
fn definition_at(focus: Focus, outline: &Outline) -> Option<Range<usize>> {
    let (Focus::Definition(line) | Focus::Failure(line)) = focus;
    let definitions = outline.definitions().map(|part| part.with_lead());
    definitions.filter(|lines| lines.contains(&line)).last()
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
        let (path, foci) = ("f".to_owned(), focus.into_iter().collect());
        passage(&Place { path, foci }, text, max_bytes)
    }

    #[test]
    fn each_function_in_a_traceback_is_shown_while_there_is_room() {
        let text = "def a():\n  b()\ndef other():\n  pass\ndef b():\n  raise\n";
        let place = Place {
            path: "f.py".to_owned(),
            foci: vec![Focus::Failure(5), Focus::Failure(1), Focus::Definition(4)],
        };
        let a = "f.py, lines 1 to 2 of 6:\n```\ndef a():\n  b()\n```";
        let b = "f.py, lines 5 to 6 of 6:\n```\ndef b():\n  raise\n```";

        assert_eq!(passage(&place, text, 40).unwrap(), format!("{a}\n\n{b}"));
        assert_eq!(passage(&place, text, 20).unwrap(), b);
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
