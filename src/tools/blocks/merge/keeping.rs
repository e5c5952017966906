//! What a model leaves out of a definition without meaning to drop it.
//!
//! It writes what the fault is about, and spares itself the rest: a docstring, the comments, a
//! decorator, the base classes, an `export`.

use std::ops::Range;

use super::{Aim, mentions};
use crate::tools::outline::{Outline, Part, indent_of, words_of};

/// The longer of two that begin alike comes first.
const VISIBILITIES: &[&str] = &[
    "export default ",
    "export ",
    "pub(crate) ",
    "pub(super) ",
    "pub ",
];

/// A part of a file, and the part of a block that is to take its place.
pub struct Rewrite<'a> {
    pub file: &'a Outline<'a>,
    pub old: &'a Part,
    pub block: &'a Outline<'a>,
    pub new: &'a Part,
}

impl<'a> Rewrite<'a> {
    /// Whether taking the new part as it is written would lose something.
    pub fn leaves_something_out(&self, aim: Aim) -> bool {
        self.shortens_the_docstring()
            || self.lacks_a_decorator()
            || self.shortens_the_class_heading()
            || self.lacking_visibility().is_some()
            || !self.lacking_comments().is_empty()
            || !self.lacking_exports(aim).is_empty()
    }

    pub fn shortens_the_docstring(&self) -> bool {
        let length = |part: &Part| part.docstring().map_or(0, |it| it.lines.len());
        length(self.new) < length(self.old)
    }

    pub fn lacks_a_decorator(&self) -> bool {
        let new_names = decorator_names(self.block, self.new);
        let old_names = decorator_names(self.file, self.old);
        old_names.iter().any(|name| !new_names.contains(name))
    }

    /// As `class A:` does, where the file has `class A(Base):`.
    pub fn shortens_the_class_heading(&self) -> bool {
        let old = self.file.text_of(self.old.heading_lines());
        let new = self.block.text_of(self.new.heading_lines());
        self.old.holds_definitions()
            && words_of(&new).all(|word| mentions(&old, word))
            && words_of(&new).count() < words_of(&old).count()
    }

    pub fn lacking_visibility(&self) -> Option<&'static str> {
        let of = |heading: &str| {
            let mut visibilities = VISIBILITIES.iter().copied();
            visibilities.find(|it| heading.trim_start().starts_with(it))
        };
        of(self.file.heading(self.old)).filter(|_| of(self.block.heading(self.new)).is_none())
    }

    /// The comments in a function that is given again without any.
    ///
    /// Each comes with the line of code that it stands above, where that line is still there.
    pub fn lacking_comments(&self) -> Vec<(&'a [&'a str], &'a str)> {
        let is_comment = |line: &&str| self.file.syntax.is_comment(line.trim());
        let new_lines = &self.block.lines[self.new.lines.clone()];
        if self.old.holds_definitions() || new_lines.iter().any(is_comment) {
            return Vec::new();
        }
        let old_lines = &self.file.lines[self.old.lines.clone()];
        let has_once = |lines: &[&str], code: &str| {
            lines.iter().filter(|line| line.trim() == code).count() == 1
        };
        let mut lacking = Vec::new();
        for group in old_lines.split_inclusive(|line| !is_comment(line)) {
            if let [comments @ .., line] = group
                && comments
                    .first()
                    .is_some_and(|it| indent_of(it) == indent_of(line))
                && let code = line.trim()
                && !code.is_empty()
                && has_once(old_lines, code)
                && has_once(new_lines, code)
            {
                lacking.push((comments, code));
            }
        }
        lacking
    }

    /// The file's names that its list of exports has and the block's lacks, unless the goal is
    /// about them.
    pub fn lacking_exports(&self, aim: Aim) -> Vec<&'a str> {
        let name = self.old.name.as_str();
        if !(["module.exports", "__all__"].contains(&name) || name.starts_with("export {")) {
            return Vec::new();
        }
        let old = self.file.text_of(self.old.lines.clone());
        let new = self.block.text_of(self.new.lines.clone());
        let others = self.file.parts.iter().filter(|part| *part != self.old);
        let is_lacking = |name: &&str| {
            mentions(&old, name) && !mentions(&new, name) && !mentions(aim.goal, name)
        };
        others
            .map(|it| it.name.as_str())
            .filter(is_lacking)
            .collect()
    }

    /// Gives the lines of the new part what they lack of these, and of the old part's last comma.
    pub fn complete(&self, lines: &mut Vec<String>) {
        for (comments, code) in self.lacking_comments() {
            if let Some(index) = lines.iter().position(|line| line.trim() == code) {
                let indent = indent_of(&lines[index]).to_owned();
                let comments = comments.iter().map(|it| format!("{indent}{}", it.trim()));
                lines.splice(index..index, comments);
            }
        }
        // A method of an object needs it, and is given by itself without.
        let had_a_comma = self.file.lines[self.old.lines.end - 1].ends_with("},");
        if let Some(last) = lines
            .last_mut()
            .filter(|it| had_a_comma && it.ends_with('}'))
        {
            last.push(',');
        }
    }
}

/// The end of its lead, from the first decorator on.
pub fn decorators_of(outline: &Outline, part: &Part) -> Range<usize> {
    let is_decorator = |index: &usize| outline.syntax.is_decorator(outline.lines[*index].trim());
    let first = part.lead.clone().find(is_decorator);
    first.unwrap_or(part.lead.end)..part.lead.end
}

fn decorator_names<'text>(outline: &Outline<'text>, part: &Part) -> Vec<&'text str> {
    let lines = outline.lines[part.lead.clone()].iter().map(|it| it.trim());
    let decorators = lines.filter(|line| outline.syntax.is_decorator(line));
    decorators.filter_map(|it| it.split('(').next()).collect()
}
