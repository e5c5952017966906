//! Turns what a stage of the gate did into its result, and into what the model is told.

mod closure;
mod command;
mod doubt;
mod feedback;
mod until;

pub use closure::closure_result;
pub use command::{Trust, command_result};
pub use until::until_result;
