//! Gives a file the imports that a block's code needs, and keeps those that the rest may need.
//!
//! An import can matter without its name being used, as a trait's does. So one goes only where
//! something more than disuse speaks against it.

use super::splice::{Splice, spliced};
use super::{Merger, mentions};
use crate::tools::outline::{Outline, Part, Role, words_of};

const KEYWORDS: &[&str] = &[
    "import", "from", "as", "use", "pub", "const", "let", "var", "require",
];

impl Merger<'_> {
    /// Called once the definitions have their places.
    pub(super) fn update_imports(&mut self) {
        let (file, block) = (self.file, self.block);
        let merged = spliced(file, self.splices.clone());
        let code_before = code_of(file);
        let code_after = code_of(&Outline::of(&merged, file.syntax));
        let is_used = |name: &&str| mentions(&code_after, name);

        let mut known = all_names_in(file);
        known.extend(
            file.parts
                .iter()
                .filter(|it| it.is_definition())
                .map(Part::bare_name),
        );
        // A block of nothing but imports is meant, whether or not we can see what uses them.
        let has_only_imports = block.parts.iter().all(|part| part.role == Role::Import);
        for import in imports_of(block) {
            let names = names_in(block, import);
            let is_needed = |name| !known.contains(name) && (has_only_imports || is_used(name));
            if !names.iter().any(is_needed) {
                continue;
            }
            let has_been_replaced = |name: &&str| mentions(&code_before, name) && !is_used(name);
            let is_superseded = |old: &&Part| {
                let mut old_names = names_in(file, old).into_iter();
                old.name == import.name
                    && old_names.all(|name| names.contains(&name) || has_been_replaced(&name))
            };
            let text = block.text_of(import.lines.clone());
            let new = text.trim_start().lines().map(String::from).collect();
            let splice = match imports_of(file).find(is_superseded) {
                Some(old) => Splice::replacement(old, new),
                None => addition(file, new),
            };
            self.splices.push(splice);
        }

        for import in imports_of(file) {
            let names = names_in(file, import);
            if !names.iter().any(is_used) && self.is_dropped_on_purpose(&names) {
                self.splices.push(Splice::removal(file, import));
            }
        }
    }

    /// Whether the model was told that these names are unused, and has written the file's every
    /// definition without them.
    fn is_dropped_on_purpose(&self, names: &[&str]) -> bool {
        let is_in_the_block = |old: &Part| self.block.parts.iter().any(|new| new.name == old.name);
        let mut definitions = self.file.parts.iter().filter(|part| part.is_definition());
        let kept = all_names_in(self.block);
        names.iter().any(|name| self.aim.calls_unused(name))
            && !names.iter().any(|name| kept.contains(name))
            && definitions.all(is_in_the_block)
    }
}

/// Below the imports at the top, or else above the first line of code.
fn addition(file: &Outline, mut lines: Vec<String>) -> Splice {
    let above_the_code = file.parts.iter().take_while(|part| !part.is_definition());
    if let Some(last) = above_the_code.filter(|it| it.role == Role::Import).last() {
        return Splice::insertion(last.lines.end, lines);
    }
    let is_preamble = |part: &&Part| {
        part.is_prose() || part.name.starts_with("package ") || part.name.contains("use strict")
    };
    let at = match file.parts.iter().find(|part| !is_preamble(part)) {
        // What stands at the very top may be the file's own, as a `#!` line is.
        Some(first) if first.lead.start == 0 && !first.is_definition() => first.lines.start,
        Some(first) => first.lead.start,
        None => file.lines.len(),
    };
    lines.push(String::new());
    Splice::insertion(at, lines)
}

fn imports_of<'a>(outline: &'a Outline) -> impl Iterator<Item = &'a Part> {
    outline.parts.iter().filter(|it| it.role == Role::Import)
}

pub fn all_names_in<'text>(outline: &Outline<'text>) -> Vec<&'text str> {
    imports_of(outline)
        .flat_map(|it| names_in(outline, it))
        .collect()
}

/// The names that an import brings. Where it lists none, they are those of what it imports.
pub fn names_in<'text>(outline: &Outline<'text>, import: &Part) -> Vec<&'text str> {
    let lines = outline.lines[import.lines.clone()].iter().copied();
    let mut words: Vec<&str> = lines.flat_map(words_of).collect();
    words.retain(|word| !KEYWORDS.contains(word));

    let mut listed = words.clone();
    for word in words_of(&import.name) {
        if let Some(index) = listed.iter().position(|it| *it == word) {
            listed.remove(index);
        }
    }
    if listed.is_empty() { words } else { listed }
}

fn code_of(outline: &Outline) -> String {
    let code = outline.parts.iter().filter(|it| it.role != Role::Import);
    let texts = code.map(|part| outline.text_of(part.with_lead()));
    Vec::from_iter(texts).join("\n")
}
