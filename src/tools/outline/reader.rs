//! Cuts lines into parts, each of which begins at the margin.

use std::ops::Range;

use super::{Part, Role, Syntax, heading, indent_of};

/// A method of a class in a module in a wrapper is as deep as anyone looks.
const MAX_DEPTH: usize = 4;

pub fn parts_of(text: &str, lines: &[&str], syntax: Syntax) -> Vec<Part> {
    let reader = Reader {
        syntax,
        lines,
        is_quoted: syntax.quoted_lines(text),
    };
    reader.parts_in(0..lines.len(), 0)
}

struct Reader<'a> {
    syntax: Syntax,
    lines: &'a [&'a str],
    /// For each line, whether it begins inside a string or a comment.
    is_quoted: Vec<bool>,
}

impl Reader<'_> {
    fn parts_in(&self, range: Range<usize>, depth: usize) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for lines in self.cut_at_the_margin(range) {
            let (role, name) = heading::read(&self.lines[lines.clone()], self.syntax);
            let mut lead = lines.start..lines.start;
            let is_just_above =
                |above: &mut Part| above.role == Role::Comment && above.lines.end == lines.start;
            if let Some(above) = parts.pop_if(is_just_above) {
                lead.start = above.lead.start;
            }
            let mut members = Vec::new();
            if depth < MAX_DEPTH && !matches!(role, Role::Comment | Role::Docstring | Role::Import)
            {
                members = self.parts_in(self.body_of(lines.clone()), depth + 1);
            }
            parts.push(Part {
                role,
                name,
                lead,
                lines,
                members,
            });
        }
        parts
    }

    /// Each piece begins with a line that is indented no more than the first, and ends on a line
    /// that is not blank.
    fn cut_at_the_margin(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let first_code = range.clone().find(|index| self.is_code(*index));
        let margin = first_code.map_or(usize::MAX, |index| self.indent(index));

        let mut pieces: Vec<Range<usize>> = Vec::new();
        // Where the pieces begin that are only comments, since the last line of code.
        let mut first_comment = 0;
        for index in range {
            let line = self.lines[index].trim();
            if line.is_empty() {
                continue;
            }
            let goes_on = self.is_quoted[index]
                || self.indent(index) > margin
                || self.syntax.continues_a_statement(line);
            // A comment at the margin does not end a function whose code goes on below it.
            if goes_on && self.is_code(index) && first_comment > 0 {
                pieces.truncate(first_comment);
            }
            match pieces.last_mut() {
                Some(piece) if goes_on => piece.end = index + 1,
                _ => pieces.push(index..index + 1),
            }
            if self.is_code(index) {
                first_comment = pieces.len();
            }
        }
        pieces
    }

    /// The lines between the heading, which may be wrapped, and the closing bracket.
    fn body_of(&self, lines: Range<usize>) -> Range<usize> {
        let margin = self.indent(lines.start);
        let opens_a_body = |index: &usize| self.syntax.opens_a_body(self.lines[*index]);
        let Some(heading_end) = lines.clone().find(opens_a_body) else {
            return lines.end..lines.end;
        };
        let start = heading_end + 1;
        let is_outside = |index: &usize| self.is_code(*index) && self.indent(*index) <= margin;
        start..(start..lines.end).find(is_outside).unwrap_or(lines.end)
    }

    fn is_code(&self, index: usize) -> bool {
        let line = self.lines[index].trim();
        !line.is_empty() && !self.is_quoted[index] && !self.syntax.is_comment(line)
    }

    fn indent(&self, index: usize) -> usize {
        indent_of(self.lines[index]).len()
    }
}
