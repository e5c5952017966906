//! Puts a part of a block in the place of the part that it names.
//!
//! A class keeps the methods that the block leaves out, and any part what `keeping.rs` finds.

use std::ops::Range;

use super::abridged::{is_a_stub, placeholder_in};
use super::keeping::{Rewrite, decorators_of};
use super::splice::{Splice, moved};
use super::{Merger, quoted};
use crate::tools::outline::{Outline, Part, Role, indent_of};

impl<'a> Merger<'a> {
    pub(super) fn replace(&mut self, old: &'a Part, new: &'a Part) -> Result<(), String> {
        let (file, block) = (self.file, self.block);
        self.has_placed = true;
        let is_an_empty_class = old.holds_definitions() && new.members.is_empty();
        if is_an_empty_class || (is_a_stub(block, new) && !is_a_stub(file, old)) {
            return Ok(());
        }
        let rewrite = Rewrite {
            file,
            old,
            block,
            new,
        };
        let decorators = decorators_of(block, new);
        if !decorators.is_empty() && !rewrite.lacks_a_decorator() {
            let lines = self.lines_for(decorators, new, old);
            self.splice(decorators_of(file, old), lines);
        }
        if old.holds_definitions() {
            if old.role == Role::Class && !rewrite.shortens_the_class_heading() {
                let heading = self.opening_lines(&rewrite, new.heading_lines());
                self.splice(old.heading_lines(), heading);
            }
            return self.merge_parts(&new.members, &old.members);
        }

        self.check_for_placeholders(old, new)?;
        self.check_where_it_ends(old)?;
        let mut lines = self.lines_with_the_longer_docstring(&rewrite);
        rewrite.complete(&mut lines);
        self.keep_exports(&rewrite, &mut lines)?;
        self.splice(old.lines.clone(), lines);
        Ok(())
    }

    fn lines_with_the_longer_docstring(&self, rewrite: &Rewrite) -> Vec<String> {
        let Rewrite { old, new, .. } = *rewrite;
        let (Some(docstring), Some(first)) = (old.docstring(), new.members.first()) else {
            return self.opening_lines(rewrite, new.lines.clone());
        };
        if !rewrite.shortens_the_docstring() {
            return self.opening_lines(rewrite, new.lines.clone());
        }
        let body_start = new.docstring().map_or(first.lead.start, |it| it.lines.end);
        let old_docstring = &self.file.lines[docstring.with_lead()];

        let mut lines = self.opening_lines(rewrite, new.heading_lines());
        lines.extend(old_docstring.iter().copied().map(String::from));
        lines.extend(self.lines_for(body_start..new.lines.end, first, docstring));
        lines
    }

    /// Lines from the start of the new part, which is as visible as the old one was.
    fn opening_lines(&self, rewrite: &Rewrite, range: Range<usize>) -> Vec<String> {
        let mut lines = self.lines_for(range, rewrite.new, rewrite.old);
        if let (Some(visibility), Some(first)) = (rewrite.lacking_visibility(), lines.first_mut()) {
            first.insert_str(indent_of(first).len(), visibility);
        }
        lines
    }

    /// A model exports what it has written, and forgets what else the file has.
    fn keep_exports(&self, rewrite: &Rewrite, lines: &mut [String]) -> Result<(), String> {
        let lacking = rewrite.lacking_exports(self.aim).join(", ");
        if lacking.is_empty() {
            return Ok(());
        }
        let old_text = self.file.text_of(rewrite.old.lines.clone());
        let is_a_list_of_names = old_text.contains('{') && !old_text.contains([':', '(']);
        match lines {
            [line] if is_a_list_of_names && line.contains('{') => {
                *line = line.replacen('{', &format!("{{ {lacking},"), 1);
                Ok(())
            }
            _ => Err(format!(
                "it would no longer export {lacking}. Give `{}` with all of its names.",
                rewrite.old.name
            )),
        }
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

    fn check_where_it_ends(&self, old: &Part) -> Result<(), String> {
        if self.seems_to_run_on(old) || self.seems_to_stop_short(old) {
            let name = &old.name;
            return Err(format!(
                "it is unclear where `{name}` ends. Give the whole file."
            ));
        }
        Ok(())
    }

    /// A quote that we have misread can make the functions after it seem a part of this one.
    fn seems_to_run_on(&self, old: &Part) -> bool {
        let margin = self.file.indent(old).len();
        let begins_another = |line: &&str| {
            indent_of(line).len() <= margin
                && Outline::of(line, self.file.syntax).has_definitions()
                && !self.block.lines.iter().any(|it| it.trim() == line.trim())
        };
        let below_its_heading = &self.file.lines[old.lines.start + 1..old.lines.end];
        below_its_heading.iter().any(begins_another)
    }

    /// A line at the margin, as in a here-document, seems to end it before its closing brace.
    fn seems_to_stop_short(&self, old: &Part) -> bool {
        let file = self.file;
        let heading = file.text_of(old.heading_lines());
        let closes = |line: &&str| line.trim_start().starts_with(['}', ']', ')']);
        let at_its_margin = |line: &&&str| indent_of(line) == file.indent(old);
        let mut below_its_heading = file.lines[old.heading_lines().end..old.lines.end].iter();
        let is_closed = below_its_heading.rfind(at_its_margin).is_some_and(closes);

        // If the next thing is a definition, the brace is truly missing, and that is the fault.
        let siblings = file.parent_of(old).map_or(&file.parts, |it| &it.members);
        let next = siblings.iter().find(|it| it.lines.start >= old.lines.end);
        heading.trim_end().ends_with('{')
            && !is_closed
            && next.is_some_and(|it| !it.is_definition())
    }

    /// Lines of the block, moved from the indent of `new` to that of `old`.
    fn lines_for(&self, range: Range<usize>, new: &Part, old: &Part) -> Vec<String> {
        let (from, to) = (self.block.indent(new), self.file.indent(old));
        moved(&self.block.lines[range], from, to)
    }

    fn splice(&mut self, old: Range<usize>, new: Vec<String>) {
        self.splices.push(Splice { old, new });
    }
}
