//! Checks a program's blocks, and lowers them to a run's spec.
//!
//! A part that is in error still gets a stand-in, so that the rest can be checked and every error
//! is reported in one go. A spec with a stand-in never leaves this module.

mod conditions;
mod duplicates;
mod helpers;
mod limits;
mod literals;
mod tools;

use std::path::Path;

use serde_json::Value;

use super::ast::{BlockName, ProgramSyntax};
use super::diagnostic::Diagnostics;
use crate::domain::{Check, LAST_OUTPUT, Program, Spec};
use crate::model::ModelChoice;

/// `None` when there are errors. The program's helpers are looked for from `folder`.
pub fn spec(
    source: &str,
    syntax: &ProgramSyntax,
    folder: &Path,
    diagnostics: &mut Diagnostics,
) -> Option<Spec> {
    let block_names = syntax.blocks.iter().map(|block| &block.name);
    duplicates::refuse(block_names, "block", diagnostics);
    require_task_and_ending(syntax, diagnostics);
    refuse_empty_strings(syntax, diagnostics);
    check_model(syntax, diagnostics);

    let state = first_state(syntax, diagnostics);
    let tools = tools::lower(syntax.tools(), folder, diagnostics);
    let conditions = conditions::lower(source, syntax, &state, &tools, diagnostics);
    let mut spec = Spec::default();
    let stated_limits = syntax.fields(BlockName::Limits);
    let limits = limits::apply(stated_limits, &mut spec.limits, diagnostics);
    if diagnostics.has_errors() {
        return None;
    }

    spec.goal = text_of(syntax, BlockName::Task).unwrap_or_default();
    spec.model = text_of(syntax, BlockName::Model).unwrap_or_default();
    for command in syntax.strings(BlockName::Verify) {
        spec.gate.push(Check::Command(command.value.clone()));
    }
    spec.program = Some(Program {
        state,
        tools,
        invariants: conditions.invariants,
        until: conditions.until,
        limits,
        strategy: text_of(syntax, BlockName::Strategy),
        fallback: text_of(syntax, BlockName::Fallback),
    });
    Some(spec)
}

fn require_task_and_ending(syntax: &ProgramSyntax, diagnostics: &mut Diagnostics) {
    // What is missing has no place of its own, so it is shown at the top of the program.
    let top = match syntax.blocks.first() {
        Some(block) => block.name.span.clone(),
        None => 0..0,
    };
    if syntax.strings(BlockName::Task).is_empty() {
        let label = "add `task { \"what to do\" }`";
        diagnostics.error(&top, "the program has no `task`", label);
    }
    let has_until = !syntax.conditions(BlockName::Until).is_empty();
    let has_verify = !syntax.strings(BlockName::Verify).is_empty();
    if !has_until && !has_verify {
        let label = "add `until { ... }` or `verify { \"command\" }`";
        diagnostics.error(&top, "nothing says when the program is done", label);
    }
}

/// An empty command would pass, and so end the run as verified.
fn refuse_empty_strings(syntax: &ProgramSyntax, diagnostics: &mut Diagnostics) {
    for block in [BlockName::Task, BlockName::Verify] {
        for string in syntax.strings(block) {
            if string.value.trim().is_empty() {
                let label = "write the task or the command here";
                diagnostics.error(&string.span, "this string is empty", label);
            }
        }
    }
}

fn check_model(syntax: &ProgramSyntax, diagnostics: &mut Diagnostics) {
    if let Some(model) = syntax.strings(BlockName::Model).first()
        && let Err(error) = ModelChoice::parse(&model.value)
    {
        diagnostics.error(&model.span, error.message(), error.fixes().join("; "));
    }
}

fn first_state(syntax: &ProgramSyntax, diagnostics: &mut Diagnostics) -> Value {
    let mut fields = literals::object(syntax.fields(BlockName::State), diagnostics);
    // A program may declare this field itself, to give it another type.
    fields.entry(LAST_OUTPUT).or_insert(Value::from(""));
    Value::Object(fields)
}

fn text_of(syntax: &ProgramSyntax, block: BlockName) -> Option<String> {
    let string = syntax.strings(block).first()?;
    Some(string.value.trim().to_owned())
}
