//! Loops inside another agent. Each time that it tries to stop, its turn becomes one step of an
//! ordinary run.
//!
//! The engine knows only that the run's actor is outside, and hands in its turns. All that is
//! particular to the Stop hook is here.

mod arm;
mod install;
mod stop;

pub use arm::start;
pub use install::{install, uninstall};
pub use stop::stop;
