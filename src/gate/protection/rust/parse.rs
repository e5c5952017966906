//! Parses a Rust file, or as many of its tests as can be found when it does not parse.
//!
//! A syntax error in the source is ordinary work in progress, or the task itself. It must neither
//! hide the tests beside it, nor keep anyone from repairing it.

use proc_macro2::TokenStream;

use super::outline::{Outline, Part, Role, Scope};
use super::tokens::nests_too_deeply;
use crate::domain::{LogFailure, text};

/// Of a larger file, which is surely generated, only the tests are parsed.
const MAX_PARSED_BYTES: usize = 2 << 20;
/// Enough for the deepest nesting that is let through. Only what is used takes memory.
const STACK_BYTES: usize = 128 << 20;
/// The search for tests in a broken file gives up after this many pieces that do not parse.
const MAX_FAILED_PIECES: usize = 200;
/// A string in a test may hold lines that look like the test's end.
const ENDS_TRIED: usize = 4;

/// How much of a file is there for the tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// What is marked so.
    Marked,
    /// All of it, if it has a test. `src/test.rs` may also be a library's own module.
    AllIfTested,
    All,
}

pub fn outline(text: &str, extent: Extent) -> Outline {
    // The parser keeps each text for as long as its thread lives, and needs a deep stack.
    let parsed = std::thread::scope(|threads| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let parsing = thread.spawn_scoped(threads, || outline_here(text, extent));
        parsing.or_log("start the Rust parser")?.join().ok()
    });
    let mut outline = parsed.unwrap_or_else(|| Outline {
        is_partial: true,
        ..Outline::default()
    });
    outline.module_ends.insert(String::new(), text.len());
    outline
}

fn outline_here(text: &str, extent: Extent) -> Outline {
    let Some(file) = parse(text) else {
        return salvage(text);
    };
    let outline_as = |is_test| {
        let mut outline = Outline::default();
        outline.add_file(&file, Scope::at(0, is_test));
        outline
    };
    let outline = outline_as(extent == Extent::All);
    if extent == Extent::AllIfTested && outline.parts.iter().any(is_bare_test) {
        return outline_as(true);
    }
    outline
}

fn is_bare_test(part: &Part) -> bool {
    part.role == Role::Test && !part.is_in_test_module
}

fn parse(text: &str) -> Option<syn::File> {
    if text.len() > MAX_PARSED_BYTES {
        return None;
    }
    let tokens: TokenStream = text.parse().ok()?;
    if nests_too_deeply(tokens.clone(), 0) {
        return None;
    }
    syn::parse2(tokens).ok()
}

/// Parses each piece that begins with a test's attribute and ends at the same indent.
fn salvage(text: &str) -> Outline {
    let mut outline = Outline {
        is_partial: true,
        ..Outline::default()
    };
    let mut failures = 0;
    let mut parsed_to = 0;
    let mut attributes_start = None;
    for (start, line) in lines_with_offsets(text) {
        if !line.trim_start().starts_with("#[") {
            attributes_start = None;
            continue;
        }
        let start = *attributes_start.get_or_insert(start);
        if start < parsed_to || !line.contains("test") {
            continue;
        }
        let rest = text::head(&text[start..], MAX_PARSED_BYTES);
        let mut ends = possible_ends(rest).take(ENDS_TRIED);
        match ends.find_map(|end| Some((end, parse(&rest[..end])?))) {
            Some((end, piece)) => {
                outline.add_file(&piece, Scope::at(start, false));
                parsed_to = start + end;
            }
            None => failures += 1,
        }
        if failures == MAX_FAILED_PIECES {
            break;
        }
    }
    outline
}

/// Where the item at the start of the text may end.
fn possible_ends(text: &str) -> impl Iterator<Item = usize> {
    let indent = indent_of(text);
    lines_with_offsets(text)
        .filter(move |(_, line)| indent_of(line) == indent && line.trim_end().ends_with(['}', ';']))
        .map(|(start, line)| start + line.len())
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn lines_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = *next;
        *next += line.len();
        Some((start, line))
    })
}
