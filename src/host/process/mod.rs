//! Child processes that cannot hang a run, flood its memory or outlive it.
//!
//! A [`Job`] says what to run, a [`Runner`](super::Runner) starts it, and a [`Process`] is the
//! result while it lives.

mod capture;
mod child;
mod detached;
#[cfg(feature = "tui")]
mod foreground;
mod git;
mod job;
mod output;
mod pipeline;
mod pipes;
mod remote;
mod session;
mod watchdog;

pub use child::Process;
pub use detached::{Detached, open_in_browser, start_detached, start_ourselves_detached};
#[cfg(feature = "tui")]
pub use foreground::Foreground;
pub use git::tracked_by_git;
pub use job::{Job, JobKind};
pub use output::{Completion, Hindrance, Output};
pub use pipeline::{BROKEN_PIPE, has_pipeline};
pub(super) use pipes::ANNOUNCE_START;
pub(super) use remote::{Account, RemoteJob};
