//! Carries out the actions of [`next`](super::next), with a file for each family.
//!
//! None of these decides what comes after it. One that is interrupted records no result, so `next`
//! asks for it again when the run goes on.

mod call;
mod condition;
mod edit;
mod end;
mod gate;
mod observation;
mod question;
mod restart;
mod ruling;
mod stale;
mod think;
mod undo;
mod unread;

pub use call::{call, refuse_call};
pub use condition::check_invariants;
pub use end::{end, reach_limit};
pub use gate::{confirm, run_held_out, verify};
pub use restart::{hand_over, restart, take_over};
pub use ruling::{accept_doubt, ask_about_doubt, excuse};
pub use think::{consult, fallback, think};
pub use undo::{revert, roll_back, unshelve};
