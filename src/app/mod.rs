//! What the screen and the command line share: settings, ways to start a run, and ways to follow one.

pub mod compare;
mod config;
pub mod demos;
mod feed;
mod launch;
pub mod models;
pub mod report;
pub mod stored;
mod worktree;

pub use config::Config;
pub use feed::Feed;
pub use launch::{App, Launch, Plan};
