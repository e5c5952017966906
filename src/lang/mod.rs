//! The `.loop` language: source to syntax tree, to checked program, to a run's spec.

mod ast;
mod check;
mod diagnostic;
mod explain;
mod parse;
#[cfg(test)]
mod tests;
mod types;

use std::path::Path;

pub use diagnostic::Diagnostic;

use crate::domain::expr::Expr;
use crate::domain::{Error, Program, Result, Spec};
use crate::host;

/// A program's source, with everything that checking it found.
pub struct Checked {
    name: String,
    source: String,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` when there are errors.
    pub spec: Option<Spec>,
}

impl Checked {
    pub fn file(path: &Path) -> Result<Self> {
        Ok(Self::source(
            &path.display().to_string(),
            &host::fs::read_text(path, "the program", 1)?,
        ))
    }

    pub fn source(name: &str, source: &str) -> Self {
        let (spec, diagnostics) = match parse::program(source) {
            Ok(blocks) => check::program(source, &blocks),
            Err(diagnostic) => (None, vec![diagnostic]),
        };
        Self {
            name: name.to_owned(),
            source: source.to_owned(),
            diagnostics,
            spec,
        }
    }

    /// The diagnostics as text, without colour.
    pub fn report(&self) -> String {
        diagnostic::render(&self.name, &self.source, &self.diagnostics)
    }

    pub fn into_spec(self) -> Result<Spec> {
        let report = self.report();
        self.spec
            .ok_or_else(|| Error::input(format!("{} has errors\n\n{report}", self.name)))
    }
}

/// Checks a condition on a program's state, such as a breakpoint.
pub fn condition(source: &str, program: &Program) -> Result<Expr, String> {
    let expression = parse::expression(source).map_err(|diagnostic| diagnostic.brief())?;
    let mut diagnostics = Vec::new();
    let checked = types::Checker::new(source, &program.state, &[], &mut diagnostics)
        .condition(&expression, "a breakpoint");
    checked.ok_or_else(|| {
        diagnostics
            .iter()
            .map(Diagnostic::brief)
            .collect::<Vec<_>>()
            .join("; ")
    })
}
