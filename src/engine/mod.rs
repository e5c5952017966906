//! The loop.
//!
//! [`next`](next::next) decides what is due, from the run's state alone. The [`Driver`] hands that
//! to a function in [`action`], which does it with the parts on the
//! [`Workbench`](workbench::Workbench) and records what came of it. Then `next` is asked again.
//!
//! An event is recorded before its effect begins. After a crash the journal may therefore name a
//! request or a call that never finished, but none has been made unrecorded.

mod action;
mod actor;
mod breakpoint;
mod budget;
mod checkpoints;
mod control;
mod driver;
mod dropped_edits;
mod live_run;
mod next;
mod notifier;
mod opening;
mod quote;
mod recorder;
pub mod restore;
mod review;
mod setup;
mod start;
mod steering;
pub mod watching;
mod words;
mod workbench;

pub use breakpoint::Breakpoint;
pub use checkpoints::{net_changes, transitions};
pub use control::Handle;
pub use driver::{Driver, Lull};
pub use live_run::LiveRun;
pub use setup::{Attendance, Closures, GateFn, Observer, ServersFile, Setup};
pub use start::{Amendments, Branch, BranchKind, make_paths_absolute};
pub use words::READY;
