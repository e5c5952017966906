//! Whether new text is a version of old text, or something else that would wipe it out.
//!
//! This only ever holds an edit back. No place is chosen for being similar.

use std::collections::HashSet;

use crate::tools::outline::{Outline, Part, words_of};

/// Whether at least half of the old words are still there.
pub fn is_a_version_of(old: &str, new: &str) -> bool {
    let old: HashSet<&str> = words_of(old).collect();
    let new: HashSet<&str> = words_of(new).collect();
    old.intersection(&new).count() * 2 >= old.len()
}

/// For parts whose first line says little, as that of a `main` or a statement does.
pub fn does_much_the_same(file: &Outline, old: &Part, block: &Outline, new: &Part) -> bool {
    let first_word = |outline: &Outline, part| {
        let mut words = words_of(outline.heading(part));
        words.next().map(String::from)
    };
    let body = |outline: &Outline, part: &Part| match part.members.first() {
        Some(first) => outline.text_of(first.lines.start..part.lines.end),
        None => outline.text_of(part.lines.clone()),
    };
    let begins_alike = old.is_definition() || first_word(file, old) == first_word(block, new);
    begins_alike && is_a_version_of(&body(file, old), &body(block, new))
}
