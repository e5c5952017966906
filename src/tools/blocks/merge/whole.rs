//! When a block is a whole file, and not a part that would lose the rest.

use std::collections::HashSet;

use super::replacing::{is_a_stub, placeholder_in};
use crate::tools::outline::{Outline, Part, Role};
use crate::tools::placeholder::placeholder_for;

pub fn file_of(code: &str) -> String {
    if code.trim().is_empty() {
        return String::new();
    }
    format!("{}\n", code.trim_start_matches('\n').trim_end())
}

/// Whether the block has something in the place of every part of the file.
pub fn replaces_source(file: &Outline, block: &Outline) -> bool {
    let text = file.text_of(0..file.lines.len());
    let is_written_out =
        |part: &Part| block.indent(part).is_empty() && placeholder_in(block, part, &text).is_none();
    let comparison = Comparison { file, block };
    block.parts.iter().all(is_written_out) && comparison.covers(&file.parts, &block.parts)
}

struct Comparison<'a> {
    file: &'a Outline<'a>,
    block: &'a Outline<'a>,
}

impl Comparison<'_> {
    fn covers(&self, old_parts: &[Part], new_parts: &[Part]) -> bool {
        old_parts.iter().all(|old| {
            // A statement has no name, so any other may be what it has become.
            let is_alike = |part: &&Part| {
                part.role == old.role && (part.name == old.name || old.role == Role::Statement)
            };
            let alike: Vec<&Part> = new_parts.iter().filter(is_alike).collect();
            alike.len() >= old_parts.iter().filter(is_alike).count()
                && alike.iter().any(|new| self.stands_for(old, new))
        })
    }

    fn stands_for(&self, old: &Part, new: &Part) -> bool {
        let drops_its_docstring = old.docstring().is_some() && new.docstring().is_none();
        if drops_its_docstring || new.lead.len() < old.lead.len() {
            return false;
        }
        match old.role {
            Role::Comment | Role::Docstring => new.lines.len() >= old.lines.len(),
            Role::Function => !is_a_stub(self.block, new) || is_a_stub(self.file, old),
            _ if old.holds_definitions() => self.covers(&old.members, &new.members),
            _ => true,
        }
    }
}

/// For a file without definitions, such as a document, a script or a table of settings.
///
/// A part of a file lacks one of its ends, or more lines than it brings.
pub fn replaces_text(text: &str, code: &str) -> bool {
    let filled = |text| -> Vec<&str> {
        let lines = str::lines(text).map(str::trim);
        lines.filter(|line| !line.is_empty()).collect()
    };
    let (old, new) = (filled(text), filled(code));
    let kept: HashSet<&str> = new.iter().copied().collect();
    let lost = old.iter().filter(|line| !kept.contains(*line)).count();

    let keeps_most = lost * 2 <= old.len();
    let has_both_ends = old.first() == new.first() && old.last() == new.last();
    // A line or two may go between the ends. More may as well be a middle that was skipped.
    let only_loses_a_little = has_both_ends && old.len() <= new.len() + 2;
    let is_line_for_line = new.len() == old.len();
    placeholder_for(text, code).is_none()
        && (is_line_for_line || (keeps_most && (new.len() > old.len() || only_loses_a_little)))
}
