//! The gate: running its stages, reading their output, and keeping the model's hands off it.

mod commands;
pub mod judge;
mod protect;
mod readers;
mod stage;
mod suggest;

pub use commands::{check_exists, must_report};
pub use protect::{Protection, globs};
pub use stage::{Trust, job_for, of_closure, of_output, of_until};
pub use suggest::suggest;
