//! A few numbered lines of a file, for an observation.

use std::ops::Range;

use crate::domain::text;

/// A line of a minified file can be as long as the file.
const MAX_LINE_BYTES: usize = 200;
const MAX_LINES: usize = 24;

/// `count` lines from the one at `index`, with one more on each side.
pub fn excerpt(text: &str, index: usize, count: usize) -> String {
    let first = index.saturating_sub(1);
    let wanted = index + count + 1 - first;
    let mut numbered = (1..).zip(text.lines()).skip(first).take(wanted);
    let mut lines = Vec::new();
    for (number, line) in numbered.by_ref().take(MAX_LINES) {
        lines.push(format!("{number}: {}", text::head(line, MAX_LINE_BYTES)));
    }
    if numbered.next().is_some() {
        lines.push("...".to_owned());
    }
    lines.join("\n")
}

/// The lines of `after` that differ from `before`.
pub fn changed_lines(before: &str, after: &str) -> String {
    let (old, new): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let changed = changed_range(&old, &new);
    excerpt(after, changed.start, changed.len())
}

/// The lines of `new` that lie between those which it shares with `old` at either end.
pub fn changed_range(old: &[&str], new: &[&str]) -> Range<usize> {
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    let above = old.iter().zip(new).take_while(is_same).count();
    let from_below = old[above..].iter().rev().zip(new[above..].iter().rev());
    above..new.len() - from_below.take_while(is_same).count()
}
