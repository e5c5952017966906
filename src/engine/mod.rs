//! The loop. A pure [`next::next`] decides from the run's state; the [`Driver`] performs and records.

mod act;
mod breakpoint;
mod context;
mod control;
mod delegate;
mod driver;
mod files;

mod meter;
mod next;
mod pause;
mod program;
pub mod restore;
mod review;
mod running;
mod start;
mod think;
mod verify;
pub mod words;

pub use breakpoint::Breakpoint;
pub use control::{Handle, Live};
pub use driver::{Attendance, Closures, Driver, GateFn, Observer, Setup};
pub use files::net_changes;

pub use running::LiveRun;
pub use start::Amendments;
