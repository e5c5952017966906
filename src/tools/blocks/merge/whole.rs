//! When a block is a whole file, and not a part that would lose the rest.

use super::Aim;
use super::abridged::{is_a_stub, placeholder_in};
use super::imports::{all_names_in, names_in};
use super::keeping::Rewrite;
use super::likeness::{does_much_the_same, is_a_version_of};
use crate::tools::outline::{Outline, Part, Role};
use crate::tools::placeholder::placeholder_for;

/// A text may lose this many lines. More may as well be a middle that was skipped.
const MAX_LINES_LOST: usize = 2;

pub fn file_of(code: &str) -> String {
    if code.trim().is_empty() {
        return String::new();
    }
    format!("{}\n", code.trim_start_matches('\n').trim_end())
}

/// Whether the block has a version of every part of the file.
pub fn replaces_source(file: &Outline, block: &Outline, aim: Aim) -> bool {
    let text = file.text_of(0..file.lines.len());
    let is_written_out =
        |part: &Part| block.indent(part).is_empty() && placeholder_in(block, part, &text).is_none();
    let comparison = Comparison { file, block, aim };
    block.parts.iter().all(is_written_out) && comparison.covers(&file.parts, &block.parts)
}

struct Comparison<'a> {
    file: &'a Outline<'a>,
    block: &'a Outline<'a>,
    aim: Aim<'a>,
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
        let Self { file, block, aim } = *self;
        let rewrite = Rewrite {
            file,
            old,
            block,
            new,
        };
        let keeps_its_lead = new.lead.len() >= old.lead.len()
            && is_a_version_of(
                &file.text_of(old.lead.clone()),
                &block.text_of(new.lead.clone()),
            );
        if !keeps_its_lead || rewrite.leaves_something_out(aim) {
            return false;
        }
        match old.role {
            Role::Comment | Role::Docstring => new.lines.len() >= old.lines.len(),
            Role::Function => !is_a_stub(block, new) || is_a_stub(file, old),
            Role::Import => {
                let kept = all_names_in(block);
                let is_accounted_for = |name: &&str| kept.contains(name) || aim.calls_unused(name);
                names_in(file, old).iter().all(is_accounted_for)
            }
            _ if old.holds_definitions() => self.covers(&old.members, &new.members),
            Role::Statement => does_much_the_same(file, old, block, new),
            _ => true,
        }
    }
}

/// For a file without definitions, such as a document, a script or a table of settings.
///
/// A part of a file lacks one of its ends, or more lines than it brings. An addition to it lacks
/// most of its words.
pub fn replaces_text(text: &str, code: &str) -> bool {
    let filled = |text| -> Vec<&str> {
        let lines = str::lines(text).map(str::trim);
        lines.filter(|line| !line.is_empty()).collect()
    };
    let (old, new) = (filled(text), filled(code));
    if placeholder_for(text, code).is_some() || new.len() + MAX_LINES_LOST < old.len() {
        return false;
    }
    // Such as a version's number.
    if old.len() == 1 && new.len() == 1 {
        return true;
    }
    let is_still_there = |end: &&str| new.iter().any(|line| is_a_version_of(end, line));
    let mut ends = old.first().into_iter().chain(old.last());
    is_a_version_of(text, code) && ends.all(is_still_there)
}
