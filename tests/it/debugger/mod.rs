//! Acting on a run from the command line, without a screen.

mod fork;
mod live_run;
mod naming;
mod question;
mod worktree;
