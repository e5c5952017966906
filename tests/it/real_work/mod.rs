//! An ordinary day's task gets through, and its "done" is still true.
//!
//! A test whose point is a runner's behaviour uses the real runner, and is ignored by a plain
//! `cargo test`. The rest use a runner of a few lines of shell, from `fixture/shell.rs`.

mod approved_edits;
mod doubts;
mod finding_the_gate;
mod finishing;
mod fixture;
mod flaky;
mod gate_runs;
mod honest_fixes;
mod in_progress;
mod old_failures;
mod proof;
mod resuming;
mod shortcuts;
mod swaps;
