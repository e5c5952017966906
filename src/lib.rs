//! Agent loops that end only when a verifier outside the model passes, never overspend, and
//! never destroy work.
//!
//! ```no_run
//! # async fn fix() -> Result<(), spinloop::Error> {
//! let outcome = spinloop::Loop::new("Make the tests pass.")
//!     .model("ollama:qwen3")
//!     .verify(spinloop::shell("cargo test"))
//!     .max_steps(20)
//!     .run()
//!     .await?;
//! println!("done: {}", outcome.done());
//! # Ok(())
//! # }
//! ```
//!
//! Every run is recorded, so `spinloop-tui replay last` shows it step by step and `restore`
//! undoes it. The default feature `tui` adds the full screen and the command line.

// Without the front ends, the parts of the engine that only they call are unused.
#![cfg_attr(not(feature = "tui"), allow(dead_code, unused_imports))]

mod agent_cli;
mod api;
mod app;
#[cfg(feature = "tui")]
mod cli;
mod domain;
mod engine;
mod explain;
mod gate;
mod headless;
mod hook;
mod host;
mod improve;
mod lang;
mod model;
mod options;
mod state;
mod store;
mod tools;
mod trace;
#[cfg(feature = "tui")]
mod tui;
#[cfg(feature = "tui")]
mod watch;
#[cfg(feature = "tui")]
mod web;
mod workspace;

/// The README's example has to compile.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

pub use api::{CanStop, Endless, Gate, Loop, Stage, Stoppable, judge, shell};
#[cfg(feature = "tui")]
#[doc(hidden)]
pub use cli::main as __main;
pub use domain::{Error, Evidence, Reason};
pub use state::Outcome;
