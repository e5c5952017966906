//! What the tests share: a scratch project, ways to run the real binary in it, and typed views of
//! what it prints and stores.
//!
//! Those views are declared here and not borrowed from the crate. They spell out the stored
//! formats a second time, so a renamed field fails a test instead of being followed in silence.

mod engine;
mod expect;
mod invocation;
mod journal;
mod machine;
pub mod mock_provider;
pub mod mounts;
mod project;
mod replies;
mod result;
pub mod server;
pub mod terminal;

pub use engine::BRIDGE;
pub use expect::{is_alive, lacks, shows, shows_all, until};
pub use invocation::{BINARY, Background, Invocation, Output, TODO};
pub use journal::Journal;
pub use machine::{corpus, read_repository_file, repository_path, system_tools};
pub use project::{Project, utf16_with_bom};
pub use replies::{
    Reply, ask_human, call, claude_history_line, read, say, set_state, shell, todo, together, write,
};
pub use result::{Evidence, ListedRun, Proof, RaceResult, Reason, RunResult, Status, Usage};
