//! Carries out the actions of [`next`](super::next), with a file for each family.
//!
//! None of these decides what comes after it. One that is interrupted records no result, so `next`
//! asks for it again when the run goes on.

mod call;
mod checks;
mod condition;
mod edit;
mod end;
mod observation;
mod think;
mod undo;
mod verify;

pub use call::{call, refuse_call};
pub use condition::check_invariants;
pub use end::{end, reach_limit};
pub use think::{consult, fallback, think};
pub use undo::{revert, roll_back};
pub use verify::verify;
