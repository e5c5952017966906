//! Finds a place for a definition that the file does not have yet.

use super::splice::{Splice, moved};
use super::{Merger, mentions};
use crate::tools::outline::{Part, Role, Syntax};

/// The parts of the file that the nearest parts of the block have replaced.
pub struct Neighbours<'a> {
    pub above: Option<&'a Part>,
    pub below: Option<&'a Part>,
}

impl<'a> Merger<'a> {
    /// It goes beside its neighbours, or else after the last definition, and so before any exports.
    pub(super) fn add(
        &mut self,
        new: &Part,
        Neighbours { above, below }: Neighbours<'a>,
        mut scope: &'a [Part],
    ) -> Result<(), String> {
        if new.does_nothing() {
            return Ok(());
        }
        if !self.stands_by_itself(new, scope) {
            self.left_out.push(self.block.heading(new).to_owned());
            return Ok(());
        }
        if self.is_top(scope) && self.block.is_a_method(new) {
            scope = self.class_for(new, above.or(below))?;
        }

        let is_here = |old: &&Part| scope.contains(old);
        let is_work = |old: &&Part| old.is_definition() && !["main", "tests"].contains(&&*old.name);
        let last = scope.iter().rfind(is_work).or(scope.last());
        let gap = vec![String::new(); self.usual_gap(scope)];
        let lines_beside = |old: &Part| {
            let lines = &self.block.lines[new.with_lead()];
            moved(lines, self.block.indent(new), self.file.indent(old))
        };
        let splice = match (above.filter(is_here), below.filter(is_here), last) {
            (None, Some(below), _) if below.is_definition() => {
                Splice::insertion(below.lead.start, [lines_beside(below), gap].concat())
            }
            (Some(above), ..) | (None, _, Some(above)) => {
                Splice::insertion(above.lines.end, [gap, lines_beside(above)].concat())
            }
            (None, _, None) => return Err(format!("it has no place for `{}`.", new.name)),
        };
        self.splices.push(splice);
        self.has_placed = true;
        Ok(())
    }

    /// A statement or an assignment may as well be a line from the middle of a function.
    fn stands_by_itself(&self, new: &Part, scope: &[Part]) -> bool {
        if new.role != Role::Value || !self.is_top(scope) {
            return new.role != Role::Statement;
        }
        let is_constant = !new.name.contains(char::is_lowercase);
        let has_statements = self.block.parts.iter().any(|it| it.role == Role::Statement);
        let is_among_definitions = self.block.has_definitions() && !has_statements;
        self.block.indent(new).is_empty() && (is_constant || is_among_definitions)
    }

    /// The members of the class that a new method belongs to.
    fn class_for(&self, method: &Part, neighbour: Option<&Part>) -> Result<&'a [Part], String> {
        if let Some(class) = neighbour.and_then(|it| self.file.class_of(it)) {
            return Ok(&class.members);
        }
        let mut classes: Vec<&Part> = self.file.parts.iter().collect();
        classes.retain(|it| it.role == Role::Class && it.holds_definitions() && it.name != "tests");
        // A function of C is written as a method of Java is.
        if classes.is_empty() {
            return Ok(&self.file.parts);
        }
        if classes.len() > 1 {
            classes.retain(|class| mentions(self.aim.goal, class.bare_name()));
        }
        match classes[..] {
            [only] => Ok(&only.members),
            _ => Err(format!(
                "`{}` could be for more than one class. Give it inside its class.",
                method.name
            )),
        }
    }

    /// The blank lines between two definitions.
    fn usual_gap(&self, scope: &[Part]) -> usize {
        let mut pairs = scope.windows(2);
        match pairs.find(|pair| pair.iter().all(Part::is_definition)) {
            Some([first, second]) => second.lead.start - first.lines.end,
            _ if self.file.syntax == Syntax::Python && self.is_top(scope) => 2,
            _ => 1,
        }
    }
}
