//! The `invariant` and `until` blocks, and the warnings for conditions that cannot be meant.

use serde_json::Value;

use crate::domain::ProgramTool;
use crate::domain::expr::Expr;
use crate::lang::ast::{BlockName, Expression, ProgramSyntax, Spanned};
use crate::lang::diagnostic::Diagnostics;
use crate::lang::typing::TypeChecker;

/// Trying a condition copies each field that it reads, so the cost is at worst its nodes times the
/// size of the source. A program that could cost more than this goes without the warnings.
const MAX_BYTES_COPIED: usize = 50_000_000;

/// The conditions that have no error.
pub struct ProgramConditions {
    pub invariants: Vec<Expr>,
    pub until: Option<Expr>,
}

pub fn lower(
    source: &str,
    syntax: &ProgramSyntax,
    state: &Value,
    tools: &[ProgramTool],
    diagnostics: &mut Diagnostics,
) -> ProgramConditions {
    let stated_until = syntax.conditions(BlockName::Until);
    if let [_, second, ..] = stated_until {
        let message = "`until` holds one condition";
        diagnostics.error(&second.span, message, "join them with `&&`");
    }

    let mut checker = TypeChecker::new(source, state, tools, diagnostics);
    let mut invariants = Vec::new();
    for expression in syntax.conditions(BlockName::Invariant) {
        invariants.extend(with_place(&mut checker, expression, "an invariant"));
    }
    let until = stated_until
        .first()
        .and_then(|expression| with_place(&mut checker, expression, "`until`"));

    if can_afford_to_try(invariants.iter().chain(&until), source) {
        if let Some(until) = &until {
            warn_if_true_already(until, state, diagnostics);
            warn_if_self_reported(until, syntax, diagnostics);
        }
        for invariant in &invariants {
            warn_if_false_already(invariant, state, diagnostics);
        }
    }
    ProgramConditions {
        invariants: invariants.into_iter().map(|placed| placed.value).collect(),
        until: until.map(|placed| placed.value),
    }
}

fn with_place(
    checker: &mut TypeChecker<'_>,
    expression: &Expression,
    what: &str,
) -> Option<Spanned<Expr>> {
    Some(Spanned {
        value: checker.condition(expression, what)?,
        span: expression.span.clone(),
    })
}

fn can_afford_to_try<'a>(
    conditions: impl Iterator<Item = &'a Spanned<Expr>>,
    source: &str,
) -> bool {
    let nodes: usize = conditions.map(|placed| placed.value.nodes.len()).sum();
    nodes.saturating_mul(source.len()) < MAX_BYTES_COPIED
}

/// Checking runs no tool, so a condition that needs one gets the benefit of the doubt.
fn warn_if_true_already(until: &Spanned<Expr>, state: &Value, diagnostics: &mut Diagnostics) {
    if let Ok(condition) = until.value.test(state, &[])
        && condition.holds
    {
        let message = "`until` is true from the start";
        diagnostics.warning(&until.span, message, "so it proves no work");
    }
}

fn warn_if_false_already(invariant: &Spanned<Expr>, state: &Value, diagnostics: &mut Diagnostics) {
    if let Ok(condition) = invariant.value.test(state, &[])
        && !condition.holds
    {
        let message = "this invariant is false from the start";
        diagnostics.warning(&invariant.span, message, condition.values);
    }
}

fn warn_if_self_reported(
    until: &Spanned<Expr>,
    syntax: &ProgramSyntax,
    diagnostics: &mut Diagnostics,
) {
    let calls_a_tool = until.value.tools().next().is_some();
    if !calls_a_tool && syntax.strings(BlockName::Verify).is_empty() {
        diagnostics.warning(
            &until.span,
            "`until` reads only what the model sets, so \"done\" is self-reported",
            "add a `verify` block, or call a tool here",
        );
    }
}
