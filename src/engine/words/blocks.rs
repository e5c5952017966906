//! What a model that answers in code blocks is told.
//!
//! It is likely to be small, and a small model follows the last thing that it has read. So there
//! are few rules, and each message ends by saying what to write.

use crate::domain::text;
use crate::gate::is_a_test;
use crate::state::RunState;

const PATHS_NAMED: usize = 4;

pub const SYSTEM: &str = "You are a careful programmer. To change a file, write its path on a \
    line, and then a fenced code block with each function that you change or add, whole. \
    Code that you leave out is kept. A new file is written whole. \
    To see another file, write `show PATH`. To delete a function, write `remove NAME from PATH`. \
    Do not change the tests.";

pub const GREEN: &str = "The tests pass. If a part of the goal is still undone, write its code. \
    Otherwise reply with one word: done.";

/// Ends a message that wants work.
pub fn request(state: &RunState) -> String {
    let shown = state.shown_at_first.iter().flatten();
    let mut sources: Vec<&String> = shown.filter(|path| !is_a_test(path)).collect();
    let is_in_the_goal = |path: &&String| state.spec.goal.contains(path.as_str());
    if sources.iter().any(is_in_the_goal) {
        sources.retain(is_in_the_goal);
    }
    if sources.is_empty() {
        return "Reply with the code.".to_owned();
    }
    let sources = text::some_of(sources, PATHS_NAMED);
    format!("Reply with the corrected code for {sources}.")
}
