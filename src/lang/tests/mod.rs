//! The language as its user meets it: source goes in, and text or a condition's truth comes out.

mod conditions;
mod diagnostics;
mod generated;
mod programs;

use super::Checked;
use crate::domain::{Condition, Program};

fn report(source: &str) -> String {
    Checked::source("fix.loop", source).report()
}

/// A program with these blocks beside its task and its gate.
fn program_with(blocks: &str) -> Program {
    let source = format!(r#"task {{ "t" }} verify {{ "true" }} {blocks}"#);
    let spec = Checked::source("fix.loop", &source).into_spec().unwrap();
    spec.program.unwrap()
}

/// Tests a condition that calls no tool on the program's first state.
fn evaluate(source: &str, program: &Program) -> Condition {
    let condition = super::condition(source, program).unwrap();
    condition.test(&program.state, &[]).unwrap()
}
