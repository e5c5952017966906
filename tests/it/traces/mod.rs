//! Traces out and in.

mod foreign;
mod own;
mod samples;

// BRIDGE: use `support::claude_history_line`.
pub use crate::support::claude_history_line as claude_reply;
