//! The machine: processes, the sandbox, secrets and folders.
//!
//! Whatever depends on the operating system lives here, and no other module starts a process.

mod address;
mod clock;
mod dirs;
mod environment;
pub mod fs;
mod hash;
#[cfg(feature = "tui")]
mod listener;
pub mod log;
mod memory;
mod process;
#[cfg(feature = "tui")]
mod quickjs;
mod repository;
mod runner;
mod runtime;
mod secrets;
#[cfg(feature = "tui")]
mod signals;
#[cfg(feature = "tui")]
pub mod terminal;
mod token;

pub use address::is_loopback;
pub use clock::now_ms;
pub use dirs::{Dirs, project_root};
pub use environment::{can_be_started, find_program, folder_of, home, var};
pub use hash::sha256;
#[cfg(feature = "tui")]
pub use listener::without_delay;
pub use memory::total_memory;
#[cfg(feature = "tui")]
pub use process::Foreground;
pub use process::{
    BROKEN_PIPE, Completion, Detached, Hindrance, Job, JobKind, Output, Process, has_pipeline,
    open_in_browser, start_detached, start_ourselves_detached, tracked_by_git,
};
#[cfg(feature = "tui")]
pub use quickjs::build_quickjs;
pub use repository::{GitFolders, extent_of, repository_top};
pub use runner::{Launcher, Plain, Runner, container, opening_note};
pub use runtime::{block_on, new_runtime};
#[cfg(test)]
pub use secrets::PROVIDER_KEYS;
pub use secrets::{REDACTED, Secrets, forbid_inspection, is_secret, key_in_header};
#[cfg(feature = "tui")]
pub use signals::{Termination, on_termination};
pub use token::{is_the_secret, random_secret};
