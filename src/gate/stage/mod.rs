//! Turns what a stage of the gate did into its result, and into what the model is told.

mod closure;
mod command;
mod digest;
mod excuse;
mod feedback;
mod proof;
mod refutation;
mod shortfall;
mod traceback;
mod until;

pub use closure::closure_result;
pub use command::{CommandRun, Standard, cast_doubt, command_result};
pub use digest::without as digest_without;
pub use proof::missing_proof;
pub use refutation::Swap;
pub use until::until_result;
