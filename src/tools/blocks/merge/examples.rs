//! Tells a model's work from the calls and tests that it adds to show the work in use.
//!
//! Those would run whenever the file is imported, and their expected values are often wrong.

use super::likeness::does_much_the_same;
use super::mentions;
use crate::tools::outline::{Outline, Part, Role, words_of};

/// A statement that begins with one of these shows something, and does nothing.
const SHOWING_WORDS: &[&str] = &[
    "print", "console", "assert", "puts", "test", "it", "describe",
];

/// Takes the examples out of the block's parts, and gives the first line of each.
///
/// A file that has such things already may get more.
pub fn take_out(block: &mut Outline, file: &Outline, path: &str) -> Vec<String> {
    let has_work = !is_only_an_example(block);
    let is_example = |part: &Part| {
        let mut alike = file.parts.iter().filter(|old| are_alike(old, part));
        if is_an_entry_point(part) {
            // One that comes alone is the work itself.
            return has_work && !alike.any(|old| does_much_the_same(file, old, block, part));
        }
        alike.next().is_none() && (is_a_showing(part) || imports_the_file_itself(part, path))
    };
    let (examples, mut work): (Vec<Part>, Vec<Part>) =
        block.parts.iter().cloned().partition(is_example);

    if !examples.is_empty() {
        let definitions: Vec<Part> = work
            .iter()
            .filter(|it| it.is_definition())
            .cloned()
            .collect();
        work.retain(|part| !only_serves_the_examples(part, &examples, &definitions, block));
    }
    block.parts = work;
    examples
        .iter()
        .map(|part| block.heading(part).to_owned())
        .collect()
}

/// Whether this is a value that the examples needed, and the definitions do not.
fn only_serves_the_examples(
    part: &Part,
    examples: &[Part],
    definitions: &[Part],
    block: &Outline,
) -> bool {
    let is_used_by = |users: &[Part]| {
        let mut texts = users.iter().map(|user| block.text_of(user.with_lead()));
        texts.any(|text| mentions(&text, &part.name))
    };
    if !is_a_variable(part) {
        return part.role == Role::Value && is_used_by(examples) && !is_used_by(definitions);
    }
    // Below them, a name that they share is that of a parameter.
    let is_below_them = definitions
        .iter()
        .all(|it| it.lines.end <= part.lines.start);
    is_below_them || !is_used_by(definitions)
}

pub fn is_only_an_example(block: &Outline) -> bool {
    let mut definitions = block.parts.iter().filter(|part| part.is_definition());
    definitions.all(is_a_showing)
}

fn is_a_showing(part: &Part) -> bool {
    let name = &part.name;
    match part.role {
        Role::Function => name.starts_with("test_") || name == "main",
        Role::Class => name.starts_with("Test") || name == "tests",
        Role::Statement => SHOWING_WORDS.contains(&first_word(part)) || name.contains("__main__"),
        _ => false,
    }
}

fn is_an_entry_point(part: &Part) -> bool {
    is_a_showing(part) && (part.name == "main" || part.name.contains("__main__"))
}

/// One `print` is like another, whatever it prints.
fn are_alike(old: &Part, new: &Part) -> bool {
    if old.role == Role::Statement && new.role == Role::Statement {
        return is_a_showing(old) && first_word(old) == first_word(new);
    }
    old.name == new.name
}

fn first_word(part: &Part) -> &str {
    words_of(&part.name).next().unwrap_or_default()
}

/// Neither a constant nor an export.
fn is_a_variable(part: &Part) -> bool {
    let name = &part.name;
    part.role == Role::Value && name.contains(char::is_lowercase) && !name.contains("exports")
}

/// The tests that follow a model's code often begin by importing it.
fn imports_the_file_itself(part: &Part, path: &str) -> bool {
    if part.role != Role::Import {
        return false;
    }
    let module = path.rsplit_once('.').map_or(path, |(module, _)| module);
    let module = module.trim_end_matches("/__init__");
    match part.name.strip_prefix("./") {
        Some(beside) => module.rsplit('/').next() == Some(beside.trim_end_matches(".js")),
        None => module.trim_start_matches("src/") == part.name.replace('.', "/"),
    }
}
