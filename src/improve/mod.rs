//! The prompt cycle: a runner tries `prompt.md`, a watcher grades the attempt, and a rewriter
//! improves the prompt.
//!
//! All three are plain tasks of one ordinary run, so they share its budget, its journal and its
//! screen. The engine knows nothing of their roles.

mod briefs;
mod conductor;
mod files;
mod ledger;
mod rewrite;
mod role;
mod utilities;

pub use conductor::conduct;
pub use files::{PROMPT, STARTERS, prepare, prompt_for, replace_prompt};
pub use ledger::restore_best;
pub use role::{Assignment, Role};
pub use utilities::{Menu, Utility, check_reachable, model_spec};
