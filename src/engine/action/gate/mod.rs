//! Runs the gate.
//!
//! - `checks.rs` runs its commands and closures once, on whatever the files hold.
//! - `verify.rs` makes a verdict of that, after a step.
//! - `originals.rs` runs them with the person's files swapped in.
//! - `confirm.rs` does so once for work that is about to be accepted, and finds its proof.
//! - `held_out.rs` runs the check that the model never sees.
//! - `unsettled.rs` has it run again when files have changed under it.
//! - `warnings.rs` tells the person what the gate will not be able to do.
//!
//! A function here that returns an `Option` gives `None` when it was interrupted, or has to be
//! done again.

mod checks;
mod confirm;
mod held_out;
mod originals;
mod unsettled;
mod verify;
mod warnings;

pub use confirm::confirm;
pub use held_out::run_held_out;
pub use verify::verify;
