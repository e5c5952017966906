//! A source file as its definitions, imports and other statements.
//!
//! This goes by indentation, and is no parser. It has to read code that does not compile, in many
//! languages, and a mistake must stay small: a miscounted bracket would swallow the rest of a file,
//! while the next line at the margin always ends a definition.

mod heading;
mod part;
mod reader;
mod syntax;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use part::{Part, Role};
pub use syntax::Syntax;

pub struct Outline<'text> {
    pub syntax: Syntax,
    pub lines: Vec<&'text str>,
    pub parts: Vec<Part>,
}

impl<'text> Outline<'text> {
    pub fn of(text: &'text str, syntax: Syntax) -> Self {
        let lines: Vec<&str> = text.lines().collect();
        let parts = reader::parts_of(text, &lines, syntax);
        Self {
            syntax,
            lines,
            parts,
        }
    }

    /// The functions, types and classes at any depth, each before its members.
    pub fn definitions(&self) -> impl Iterator<Item = &Part> {
        let parts = self.parts.iter().flat_map(Part::with_members);
        parts.filter(|part| part.is_definition())
    }

    pub fn has_definitions(&self) -> bool {
        self.definitions().next().is_some()
    }

    /// The class that has this part as a member.
    pub fn class_of(&self, part: &Part) -> Option<&Part> {
        self.parent_of(part).filter(|it| it.role == Role::Class)
    }

    /// Whatever has this part as a member.
    pub fn parent_of(&self, part: &Part) -> Option<&Part> {
        let mut parent = None;
        let mut scope = &self.parts;
        loop {
            let above = scope.partition_point(|it| it.lines.end <= part.lines.start);
            let around = scope.get(above)?;
            if around.lines == part.lines {
                return parent;
            }
            (parent, scope) = (Some(around), &around.members);
        }
    }

    /// Whether the part goes by this name, which may have its class in front, as `Stack.pop` has.
    pub fn calls_it(&self, part: &Part, name: &str) -> bool {
        let is_in_its_class = |(class, member): (&str, &str)| {
            member == part.name
                && self
                    .class_of(part)
                    .is_some_and(|it| it.bare_name() == class)
        };
        name == part.name
            || name == part.bare_name()
            || name.split_once('.').is_some_and(is_in_its_class)
    }

    /// Whether it takes its object, or lacks the keyword that a free function has in JavaScript.
    pub fn is_a_method(&self, part: &Part) -> bool {
        if part.role != Role::Function {
            return false;
        }
        let heading = self.text_of(part.heading_lines());
        let (before, parameters) = heading.split_once('(').unwrap_or((&heading, ""));
        match self.syntax {
            Syntax::Python | Syntax::Rust => {
                let first = words_of(parameters).find(|word| *word != "mut");
                matches!(first, Some("self" | "cls"))
            }
            Syntax::Braces => {
                let is_keyword = |word| ["function", "func", "fun"].contains(&word);
                !before.contains('=') && !words_of(before).any(is_keyword)
            }
            Syntax::Ruby => !self.indent(part).is_empty(),
            Syntax::Shell => false,
        }
    }

    /// Its first line, below any comments and decorators.
    pub fn heading(&self, part: &Part) -> &'text str {
        self.lines[part.lines.start]
    }

    pub fn indent(&self, part: &Part) -> &'text str {
        indent_of(self.heading(part))
    }

    pub fn text_of(&self, lines: Range<usize>) -> String {
        self.lines[lines].join("\n")
    }
}

pub fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// The names and keywords in a piece of code.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty())
}
