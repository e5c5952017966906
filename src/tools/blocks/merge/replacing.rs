//! Puts a part of a block in the place of the part that it names.
//!
//! What a model leaves out, it does not mean to drop: the other methods of a class, and the
//! comments, decorators and docstring of a function.

use std::ops::Range;

use super::splice::{Splice, moved};
use super::{Merger, quoted};
use crate::tools::outline::{Outline, Part, Role, indent_of};
use crate::tools::placeholder::placeholder_for;

/// How a function ends that is given on one line and without its body.
const BODILESS_ENDS: &[&str] = &[":", "{", "...", "... }"];

impl<'a> Merger<'a> {
    pub(super) fn replace(&mut self, old: &'a Part, new: &'a Part) -> Result<(), String> {
        self.has_placed = true;
        if is_a_stub(self.block, new) && !is_a_stub(self.file, old) {
            return Ok(());
        }
        let decorators = decorators_of(self.block, new);
        if !decorators.is_empty() {
            self.splice(decorators_of(self.file, old), old, decorators, new);
        }
        if old.holds_definitions() {
            if old.role == Role::Class && !new.members.is_empty() {
                self.splice(old.heading_lines(), old, new.heading_lines(), new);
            }
            return self.merge_parts(&new.members, &old.members);
        }

        self.check_for_placeholders(old, new)?;
        self.check_where_it_ends(old)?;
        match (old.docstring(), new.members.first()) {
            (Some(docstring), Some(first)) if new.docstring().is_none() => {
                self.splice(old.heading_lines(), old, new.heading_lines(), new);
                let old_body = docstring.lines.end..old.lines.end;
                self.splice(old_body, docstring, first.lead.start..new.lines.end, first);
            }
            _ => self.splice(old.lines.clone(), old, new.lines.clone(), new),
        }
        Ok(())
    }

    fn check_for_placeholders(&self, old: &Part, new: &Part) -> Result<(), String> {
        match placeholder_in(self.block, new, &self.file.text_of(old.lines.clone())) {
            Some(line) => Err(format!(
                "{} would replace real code. Give all of `{}`.",
                quoted(&line),
                new.name
            )),
            None => Ok(()),
        }
    }

    /// A quote that we have misread can make the functions after it seem a part of this one.
    fn check_where_it_ends(&self, old: &Part) -> Result<(), String> {
        let margin = self.file.indent(old).len();
        let begins_another = |line: &&str| {
            indent_of(line).len() <= margin
                && Outline::of(line, self.file.syntax).has_definitions()
                && !self.block.lines.iter().any(|it| it.trim() == line.trim())
        };
        let below_its_heading = &self.file.lines[old.lines.start + 1..old.lines.end];
        if below_its_heading.iter().any(begins_another) {
            let name = &old.name;
            return Err(format!(
                "it is unclear where `{name}` ends. Give the whole file."
            ));
        }
        Ok(())
    }

    /// Puts lines of the block in the place of lines of the file, and moves them from the indent
    /// of `new` to that of `old`.
    fn splice(&mut self, old_lines: Range<usize>, old: &Part, new_lines: Range<usize>, new: &Part) {
        let (from, to) = (self.block.indent(new), self.file.indent(old));
        self.splices.push(Splice {
            old: old_lines,
            new: moved(&self.block.lines[new_lines], from, to),
        });
    }
}

/// A function whose body only stands for the one that it has.
pub fn is_a_stub(outline: &Outline, part: &Part) -> bool {
    let stands_in = |member: &Part| member.is_prose() || member.does_nothing();
    let heading = outline.heading(part).trim_end();
    let has_no_body = match &part.members[..] {
        [] => part.lines.len() == 1 && BODILESS_ENDS.iter().any(|end| heading.ends_with(end)),
        members => members.iter().all(stands_in),
    };
    part.role == Role::Function && has_no_body
}

/// The line of this part that stands for code which `old_text` has.
pub fn placeholder_in(block: &Outline, part: &Part, old_text: &str) -> Option<String> {
    let text = block.text_of(part.lines.clone());
    let is_only_dots = |line: &&str| line.trim_matches(['#', '/', ' ', '\t']) == "...";
    let is_new = |line: &&str| !old_text.lines().any(|old| old.trim() == line.trim());
    let dots = || text.lines().filter(is_only_dots).find(is_new);
    placeholder_for(old_text, &text)
        .or_else(dots)
        .map(String::from)
}

/// The end of its lead, from the first decorator on.
fn decorators_of(outline: &Outline, part: &Part) -> Range<usize> {
    let is_decorator = |index: &usize| outline.syntax.is_decorator(outline.lines[*index].trim());
    let first = part.lead.clone().find(is_decorator);
    first.unwrap_or(part.lead.end)..part.lead.end
}
