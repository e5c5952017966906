//! Walks a text from its start, and tells the calls in it from markup that is only quoted.
//!
//! A call is read whole before the walk goes on, so nothing inside a value is taken for a call.
//! Markup is quoted when it stands in code, in a block quote, or in the middle of a sentence.

use std::ops::Range;

use super::cursor::{Cursor, is_in_word};
use super::family::FAMILIES;
use super::found::{Found, Shape};
use super::json;
use crate::domain::{Call, ToolDef};

/// An invalid object may hold a valid call, so the walk goes into it and parses the same text
/// again. After this many it gives up, and the rest of the text is words.
const MAX_INVALID_OBJECTS: usize = 200;
/// The fewest backticks that open a block of code.
const FENCE_LENGTH: usize = 3;
/// Where a server has stripped a call's first token, the call follows these without a space.
const SENTENCE_ENDS: [char; 5] = ['.', '!', '?', ':', '。'];

#[derive(Default)]
pub struct Scanned {
    pub calls: Vec<Call>,
    /// The text without the calls.
    pub words: String,
    /// The bytes of the text that the calls took up.
    pub places: Vec<Range<usize>>,
}

pub fn scan(text: &str, tools: &[ToolDef]) -> Scanned {
    let mut scanner = Scanner {
        text,
        tools,
        cursor: Cursor::new(text),
        invalid_objects: 0,
        scanned: Scanned::default(),
    };
    while !scanner.cursor.is_at_end() {
        let start = scanner.cursor;
        match scanner.next_piece() {
            Some(found) => scanner.keep(found, start),
            None => scanner.scanned.words.push_str(scanner.cursor.since(start)),
        }
    }
    let mut scanned = scanner.scanned;
    scanned.words = scanned.words.trim().to_owned();
    scanned
}

struct Scanner<'a> {
    text: &'a str,
    tools: &'a [ToolDef],
    cursor: Cursor<'a>,
    invalid_objects: usize,
    scanned: Scanned,
}

/// What stands before a place, on its line.
#[derive(Clone, Copy, PartialEq)]
enum Before {
    Nothing,
    Sentence,
    /// A sentence that has not ended.
    Words,
}

impl Scanner<'_> {
    /// Passes one piece of the text, and returns the calls if that is what it was.
    fn next_piece(&mut self) -> Option<Found> {
        if !self.cursor.take_while(char::is_whitespace).is_empty() {
            return None;
        }
        let start = self.cursor;
        if let Some(found) = read_calls(&mut self.cursor, self.tools) {
            let is_meant = !self.is_in_a_sentence(&found);
            return is_meant.then_some(found);
        }
        if start.sees("`") {
            return self.code();
        }
        if start.sees(">") && before(&self.scanned.words) == Before::Nothing {
            self.cursor.take_while(|next| next != '\n');
        } else if json::begins_object(start) {
            self.pass_data();
        } else if self.cursor.take_while(is_in_word).is_empty() {
            self.cursor.take_char();
        }
        None
    }

    /// Passes an object that is no call, with whatever calls it quotes.
    fn pass_data(&mut self) {
        if json::object(&mut self.cursor).is_some() {
            return;
        }
        self.invalid_objects += 1;
        if self.invalid_objects < MAX_INVALID_OBJECTS {
            self.cursor.take_char();
        } else {
            self.cursor.take_rest();
        }
    }

    /// Whether the calls that the cursor has just passed are part of a sentence.
    fn is_in_a_sentence(&self, found: &Found) -> bool {
        let before = before(without_last_wrappers(&self.scanned.words));
        let after = self.cursor.rest().trim_start_matches([' ', '\t', '\r']);
        let line_goes_on = !after.is_empty() && !after.starts_with('\n');
        let follows_a_space = self.scanned.words.ends_with(' ');
        match found.shape {
            Shape::Json => false,
            // It has no end to judge by.
            Shape::Marked if found.unreadable.is_some() => {
                before == Before::Words && follows_a_space
            }
            Shape::Marked => before != Before::Nothing && line_goes_on,
            Shape::Bare => match before {
                Before::Nothing => line_goes_on,
                Before::Sentence => line_goes_on || follows_a_space,
                Before::Words => true,
            },
        }
    }

    /// Passes a span or a block of code, and returns the calls if it is only their wrapping.
    fn code(&mut self) -> Option<Found> {
        let start = self.cursor;
        let ticks = self.cursor.take_while(|next| next == '`');
        let is_block = ticks.len() >= FENCE_LENGTH;
        let mut inside = Cursor::new(if is_block {
            rest_of_block(&mut self.cursor, ticks)
        } else {
            rest_of_span(&mut self.cursor, ticks)?
        });
        if is_block {
            let _language = inside.take_while(is_in_word);
        }
        inside.skip_whitespace();
        skip_wrappers(&mut inside);
        inside.skip_whitespace();
        let mut found = read_calls(&mut inside, self.tools)?;

        // No template puts its markup in code, but small models do put JSON in a block.
        let is_the_whole_reply = self.cursor.since(start).trim() == self.text.trim();
        let is_meant = is_the_whole_reply || (is_block && found.shape == Shape::Json);
        found.words.push_str(inside.rest());
        is_meant.then_some(found)
    }

    fn keep(&mut self, found: Found, start: Cursor) {
        let scanned = &mut self.scanned;
        let markup = self.cursor.since(start);
        let offset = self.text.len() - start.rest().len();
        scanned.places.push(offset..offset + markup.len());

        let kept = without_last_wrappers(&scanned.words).len();
        scanned.words.truncate(kept);
        scanned.words.push_str(&found.words);
        scanned.calls.extend(found.calls);
        if let Some(name) = found.unreadable {
            // `Call::new` would try to make arguments of the text.
            scanned.calls.push(Call {
                id: String::new(),
                name,
                arguments: markup.into(),
            });
        }
    }
}

/// Reads the calls that follow one another from here, with the wrappers after them.
fn read_calls(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    let mut all = read_call(cursor, tools)?;
    while all.unreadable.is_none() {
        skip_wrappers(cursor);
        let mut ahead = *cursor;
        ahead.skip_whitespace();
        let Some(next) = read_call(&mut ahead, tools) else {
            return Some(all);
        };
        *cursor = ahead;
        all.calls.extend(next.calls);
        all.words.push_str(&next.words);
        all.unreadable = next.unreadable;
    }
    // Whatever follows may be inside one of that call's values.
    cursor.take_rest();
    Some(all)
}

fn read_call(cursor: &mut Cursor, tools: &[ToolDef]) -> Option<Found> {
    for reader in FAMILIES.iter().flat_map(|family| family.readers) {
        let mut ahead = *cursor;
        if let Some(found) = reader(&mut ahead, tools) {
            *cursor = ahead;
            return Some(found);
        }
    }
    None
}

fn wrappers() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().flat_map(|family| family.wrappers).copied()
}

fn skip_wrappers(cursor: &mut Cursor) {
    loop {
        let mut ahead = *cursor;
        ahead.skip_whitespace();
        if !wrappers().any(|wrapper| ahead.skip(wrapper)) {
            return;
        }
        *cursor = ahead;
    }
}

fn without_last_wrappers(mut words: &str) -> &str {
    while let Some(rest) = wrappers().find_map(|wrapper| words.trim_end().strip_suffix(wrapper)) {
        words = rest;
    }
    words
}

fn before(words: &str) -> Before {
    match words.trim_end_matches([' ', '\t']).chars().next_back() {
        None | Some('\n') => Before::Nothing,
        Some(last) if SENTENCE_ENDS.contains(&last) => Before::Sentence,
        Some(_) => Before::Words,
    }
}

/// A block ends at a fence that begins or ends a line, or else with the text.
fn rest_of_block<'text>(cursor: &mut Cursor<'text>, fence: &str) -> &'text str {
    let rest = cursor.rest();
    for (at, _) in rest.match_indices(fence) {
        let after = &rest[at + fence.len()..];
        let begins_a_line = before(&rest[..at]) == Before::Nothing;
        if begins_a_line || after.is_empty() || after.starts_with(['\r', '\n']) {
            cursor.take(at + fence.len());
            return &rest[..at];
        }
    }
    cursor.take_rest()
}

/// A span ends at as many backticks as opened it, on the same line.
fn rest_of_span<'text>(cursor: &mut Cursor<'text>, ticks: &str) -> Option<&'text str> {
    let mut ahead = *cursor;
    loop {
        ahead.take_while(|next| next != '`' && next != '\n');
        let inside = ahead.since(*cursor);
        let closing = ahead.take_while(|next| next == '`');
        if closing.is_empty() {
            return None;
        }
        if closing == ticks {
            *cursor = ahead;
            return Some(inside);
        }
    }
}
