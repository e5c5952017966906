//! What can be a stage of a library loop's gate. Stages run in the order in which they were added,
//! except that the judge always comes last.

use std::fmt::Display;

use super::Parts;
use crate::domain::{Check, Judge};
use crate::engine::GateFn;

/// A stage of the gate, made by [`shell`] or [`judge`].
pub struct Stage(Verifier);

enum Verifier {
    Command(String),
    Judge { rubric: String },
    Closure(GateFn),
}

/// A stage that passes when the command exits with 0 and its output shows no failed or missing
/// tests.
pub fn shell(command: impl Into<String>) -> Stage {
    Stage(Verifier::Command(command.into()))
}

/// A stage that passes when the model, in a separate conversation, accepts the work by this rubric.
/// It runs last.
pub fn judge(rubric: impl Into<String>) -> Stage {
    let rubric = rubric.into();
    Stage(Verifier::Judge { rubric })
}

impl Stage {
    pub(super) fn add_to(self, parts: &mut Parts) {
        let spec = &mut parts.spec;
        match self.0 {
            Verifier::Command(command) => spec.gate.push(Check::Command(command)),
            Verifier::Judge { mut rubric } => {
                // A run has one judge, so a second rubric is added to the first.
                if let Some(earlier) = &spec.judge {
                    rubric = format!("{}\n{rubric}", earlier.rubric);
                }
                spec.judge = Some(Judge {
                    rubric,
                    model: None,
                });
            }
            Verifier::Closure(closure) => {
                spec.gate.push(Check::Function);
                parts.closures.gates.push(closure);
            }
        }
    }
}

/// A [`Stage`], or a closure that returns `bool` or `Result<(), E>`. The error is what the model is
/// told.
#[diagnostic::on_unimplemented(
    note = "a gate is `shell(..)`, `judge(..)`, or a closure returning `bool` or `Result<(), E>`"
)]
pub trait Gate {
    /// Turns it into a stage.
    fn into_stage(self) -> Stage;
}

impl Gate for Stage {
    fn into_stage(self) -> Stage {
        self
    }
}

impl<F: FnMut() -> V + Send + 'static, V: Passes> Gate for F {
    fn into_stage(mut self) -> Stage {
        Stage(Verifier::Closure(Box::new(move || self().passes())))
    }
}

/// What a closure stage may return. It cannot be named outside this crate.
pub trait Passes {
    /// The error is the objection, which may be empty.
    fn passes(self) -> Result<(), String>;
}

impl Passes for bool {
    fn passes(self) -> Result<(), String> {
        if self { Ok(()) } else { Err(String::new()) }
    }
}

impl<E: Display> Passes for Result<(), E> {
    fn passes(self) -> Result<(), String> {
        self.map_err(|why| why.to_string())
    }
}
