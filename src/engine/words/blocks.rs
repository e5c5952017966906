//! What a model that answers in code blocks is told.
//!
//! It is likely to be small, and a small model follows the last thing that it has read. So there
//! are few rules, and each message ends by saying what to write.

use crate::domain::text;
use crate::gate::is_a_test;
use crate::state::RunState;
use crate::tools::Syntax;

const PATHS_NAMED: usize = 4;
/// By the end of the failures a small model has lost sight of the goal, so it hears it again.
const MAX_REPEATED_GOAL_BYTES: usize = 400;

pub const SYSTEM: &str = "You are a careful programmer. To change a file, write its path on a \
    line, and then a fenced code block with each function that you change or add, whole. \
    Code that you leave out is kept. A new file is written whole. \
    To see another file, write `show PATH`. To delete a function, write `remove NAME from PATH`. \
    Do not change the tests.";

pub const GREEN: &str = "The tests pass. If a part of the goal is still undone, write its code. \
    Otherwise reply with one word: done.";

/// Ends a message that wants work.
pub fn request(state: &RunState) -> String {
    let new_files = text::some_of(&state.files_to_write, PATHS_NAMED);
    let old_files = text::some_of(files_to_correct(state), PATHS_NAMED);
    let request = match (new_files.as_str(), old_files.as_str()) {
        ("", "") => "Reply with the code.".to_owned(),
        ("", old) => format!("Reply with the corrected code for {old}."),
        (new, "") => format!("Reply with the whole of {new} in a fenced block."),
        (new, old) => format!("Reply with the whole of {new}, and any corrected code for {old}."),
    };
    let goal = state.spec.goal.trim();
    if state.model.small && goal.len() <= MAX_REPEATED_GOAL_BYTES {
        return format!("{goal}\n{request}");
    }
    request
}

/// Those of the shown files that the goal names, or else all of them.
fn files_to_correct(state: &RunState) -> Vec<&String> {
    let to_write = &state.files_to_write;
    let shown = state.shown_at_first.iter().flatten();
    let mut files: Vec<&String> = shown.filter(|path| !is_a_test(path)).collect();
    // A document that is named beside a new file is what that is made from.
    files.retain(|it| to_write.is_empty() || (Syntax::of(it).is_some() && !to_write.contains(it)));

    let is_in_the_goal = |path: &&String| state.spec.goal.contains(path.as_str());
    if files.iter().any(is_in_the_goal) {
        files.retain(is_in_the_goal);
    }
    files
}
