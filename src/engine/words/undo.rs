//! What the model is told when its files change under it.

use super::vars;
use crate::domain::text;
use crate::state::RunState;

/// These messages name this many files, and count the rest.
const PATHS_NAMED: usize = 20;
/// The failure that led to a revert is about files that are gone, so a part of it is enough.
const REVERTED_FEEDBACK_BYTES: usize = 3000;

/// Tells of a revert that is about to be made. `state` still has the verdict that led to it.
pub fn reverted(state: &RunState, undone: &[String], kept: &[String]) -> String {
    let best = state.revert_target();
    let worse = state.gate.verdict.as_ref();
    let to_step = best.map_or(0, |best| best.step);
    let from = best.map(|best| best.verdict.summary()).unwrap_or_default();
    let to = worse.map(|worse| worse.summary()).unwrap_or_default();
    let undone = listed(undone);

    let mut words = format!(
        "Your changes since step {to_step} were reverted, because they made the gate worse \
         (from {from} to {to}). Undone: {undone}. \
         Read a file again before you edit it, and try another way."
    );
    words += &about_kept(kept);
    // Between two stops of an outside agent, we cannot tell its edits from the person's.
    if state.actor_is_outside() {
        words += &format!(
            " If any of that was the person's own work, \
             `spinloop-tui restore {} --at {} --unreverted` brings it back.",
            state.id,
            state.step()
        );
    }
    let cause = worse.map_or("", |worse| worse.feedback());
    let cause = text::clip(cause, REVERTED_FEEDBACK_BYTES);
    words += &format!("\nWith those changes, {cause}");
    if let Some(best) = best
        && state.spec.program.is_some()
    {
        words += &format!("\n{}", vars(&best.vars));
    }
    words
}

pub fn shelved(to_step: usize, undone: &[String]) -> String {
    let undone = listed(undone);
    format!("The run had to end, so the files went back to step {to_step}. Set aside: {undone}.")
}

pub fn unshelved(restored: &[String], kept: &[String]) -> String {
    let restored = listed(restored);
    let kept = about_kept(kept);
    format!("The run goes on, and your unfinished changes are back in {restored}.{kept}")
}

fn about_kept(kept: &[String]) -> String {
    if kept.is_empty() {
        return String::new();
    }
    format!(" Kept, because a person edited them: {}.", listed(kept))
}

fn listed(paths: &[String]) -> String {
    if paths.is_empty() {
        return "no files".to_owned();
    }
    text::some_of(paths, PATHS_NAMED)
}
