//! Finds the block of a file that is most like a text which it does not have.
//!
//! The block is only ever shown. Words pick a few candidates, and letters choose among them.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::domain::text;

// These keep the search quick in a generated file.
const MAX_LINES_SEARCHED: usize = 50_000;
const CANDIDATES: usize = 30;
const MAX_COMPARED_BYTES: usize = 2000;

/// The number of the block's first line, from 0. It has as many lines as `old`.
pub fn nearest_block(current: &str, old: &str) -> usize {
    let lines: Vec<&str> = current.lines().take(MAX_LINES_SEARCHED).collect();
    let length = old.lines().count().clamp(1, lines.len().max(1));
    let wanted: HashSet<&str> = words(old).collect();

    // With a running total, each block's score is one subtraction.
    let mut totals = vec![0];
    let mut total: i64 = 0;
    for line in &lines {
        for word in words(line) {
            total += if wanted.contains(word) { 2 } else { -1 };
        }
        totals.push(total);
    }
    let mut starts: Vec<usize> = (0..totals.len().saturating_sub(length)).collect();
    starts.sort_by_key(|first| totals[*first] - totals[first + length]);
    starts.truncate(CANDIDATES);

    let unlikeness =
        |first: &usize| Reverse(likeness(&lines[*first..first + length].concat(), old));
    starts.into_iter().min_by_key(unlikeness).unwrap_or(0)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty())
}

/// From 0 to 1000, as a whole number so that it can be ordered.
fn likeness(block: &str, old: &str) -> u32 {
    let head = |text| text::head(text, MAX_COMPARED_BYTES);
    (strsim::sorensen_dice(head(block), head(old)) * 1000.0) as u32
}
