//! The line printer, for runs without a screen. Nothing but plain text leaves it.
//!
//! It keeps no state: what it prints for a record follows from that record and the state after it,
//! so a live run, an attached one and a replay all read the same.

mod lines;

use std::io::Write;

use crate::Loop;
use crate::domain::{LogFailure, Record, text};
use crate::state::RunState;

impl<S> Loop<S> {
    /// Prints each step's thought, calls, first lines of output and verdict on standard error.
    pub fn print_steps(mut self) -> Self {
        self.parts.printer = Some(Box::new(print_record));
        self
    }
}

/// The observer that prints a run on standard error.
pub fn print_record(record: &Record, state: &RunState) {
    eprint(&lines::describe(&record.event, state));
}

/// The like for a watched agent, which shows its own work. Only what it cannot know of is
/// printed, and nothing while it draws on the terminal.
#[cfg(feature = "tui")]
pub fn print_watched_record(record: &Record, state: &RunState) {
    let words = lines::beside_an_agent(&record.event, state);
    if !words.is_empty() && !crate::host::terminal::is_drawn_on() {
        eprint(&words);
    }
}

/// The like for a race, with each line under the number of its branch.
pub fn print_branch_record(number: usize, record: &Record, state: &RunState) {
    let words = lines::describe(&record.event, state);
    eprint(&String::from_iter(
        words.lines().map(|line| format!("[{number}] {line}\n")),
    ));
}

/// Writes to standard error. Unlike `eprint!` it does not panic when the reader has gone away,
/// which is no reason to stop a run.
pub fn eprint(words: &str) {
    if words.is_empty() {
        return;
    }
    std::io::stderr()
        .write_all(text::plain(words).as_bytes())
        .or_log("write to standard error");
}
