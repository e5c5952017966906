//! The `.loop` language: from source, through a syntax tree, to a run's spec.
//!
//! `syntax` parses and stops at the first mistake. `check` goes through the blocks and reports
//! every mistake in one go, and `typing` does so for each condition. No source, however odd or
//! deeply nested, may cause a panic: it gets a spec or a diagnostic.

mod ast;
mod check;
mod diagnostic;
mod syntax;
#[cfg(test)]
mod tests;
mod typing;

use std::path::Path;

use crate::domain::expr::Expr;
use crate::domain::{Error, Program, Result, Spec};
use crate::host;
use diagnostic::{Diagnostic, Diagnostics};
use typing::TypeChecker;

/// A program is written by hand, so a larger file is the wrong file.
const MAX_PROGRAM_MIB: u64 = 1;

/// A program's source, with everything that checking it found.
pub struct Checked {
    name: String,
    source: String,
    /// The errors and then the warnings, each in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` when there are errors.
    pub spec: Option<Spec>,
}

impl Checked {
    pub fn file(path: &Path) -> Result<Self> {
        let source = host::fs::read_text(path, "the program", MAX_PROGRAM_MIB)?;
        Ok(Self::source(path, &source))
    }

    /// `file` is what the diagnostics call the source, and what its paths are relative to.
    pub fn source(file: impl AsRef<Path>, source: &str) -> Self {
        let file = file.as_ref();
        let folder = file.parent().unwrap_or(file);
        let mut diagnostics = Diagnostics::default();
        let mut spec = None;
        match syntax::parse_program(source) {
            Ok(program) => spec = check::spec(source, &program, folder, &mut diagnostics),
            Err(diagnostic) => diagnostics.push(diagnostic),
        }
        Self {
            name: file.display().to_string(),
            source: source.to_owned(),
            diagnostics: diagnostics.into_sorted(),
            spec,
        }
    }

    /// The diagnostics as text, without colour.
    pub fn report(&self) -> String {
        diagnostic::report(&self.name, &self.source, &self.diagnostics)
    }

    pub fn into_spec(self) -> Result<Spec> {
        match self.spec {
            Some(spec) => Ok(spec),
            None => {
                let report = self.report();
                Err(Error::input(format!(
                    "{} has errors\n\n{report}",
                    self.name
                )))
            }
        }
    }
}

/// Checks a breakpoint's condition, which may read the program's state but call none of its tools.
/// The error is one line.
pub fn condition(source: &str, program: &Program) -> Result<Expr, String> {
    let expression = syntax::parse_expression(source).map_err(|diagnostic| diagnostic.brief())?;
    let mut diagnostics = Diagnostics::default();
    let mut checker = TypeChecker::new(source, &program.state, &[], &mut diagnostics);
    let checked = checker.condition(&expression, "a breakpoint");
    checked.ok_or_else(|| diagnostics.brief())
}
