//! The command line: what a run reports, what is refused, and the commands that set things up.

mod bad_input;
mod demos;
mod run;
mod setup;
