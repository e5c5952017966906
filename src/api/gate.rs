//! What can be a stage of a library loop's gate.

use super::Parts;
use crate::domain::{Check, Judge};
use crate::engine::GateFn;

/// A stage of the gate, made by [`shell`] or [`judge`].
pub struct Stage(Kind);

enum Kind {
    Command(String),
    Judge(String),
    Closure(GateFn),
}

/// A stage that passes when the command exits with 0 and its output shows no failed or missing tests.
pub fn shell(command: impl Into<String>) -> Stage {
    Stage(Kind::Command(command.into()))
}

/// A stage that passes when the model, in a separate conversation, accepts the work by this rubric. It runs last.
pub fn judge(rubric: impl Into<String>) -> Stage {
    Stage(Kind::Judge(rubric.into()))
}

impl Stage {
    pub(super) fn add_to(self, Parts { spec, closures, .. }: &mut Parts) {
        match self.0 {
            Kind::Command(command) => spec.gate.push(Check::Command(command)),
            Kind::Judge(rubric) => {
                let earlier = spec
                    .judge
                    .take()
                    .map(|judge| judge.rubric + "\n")
                    .unwrap_or_default();
                spec.judge = Some(Judge {
                    rubric: earlier + &rubric,
                    model: None,
                });
            }
            Kind::Closure(closure) => {
                spec.gate.push(Check::Function);
                closures.gates.push(closure);
            }
        }
    }
}

/// A [`Stage`], or a closure that returns `bool` or `Result<(), E>`. The error is what the model is told.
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
        Stage(Kind::Closure(Box::new(move || self().passes())))
    }
}

/// What a closure stage may return. It cannot be named outside this crate.
pub trait Passes {
    fn passes(self) -> Result<(), String>;
}

impl Passes for bool {
    fn passes(self) -> Result<(), String> {
        if self { Ok(()) } else { Err(String::new()) }
    }
}

impl<E: std::fmt::Display> Passes for Result<(), E> {
    fn passes(self) -> Result<(), String> {
        self.map_err(|why| why.to_string())
    }
}
