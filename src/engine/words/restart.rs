//! The note with which a model starts afresh.
//!
//! It says what has failed, and quotes none of the code, which the model would only write again.

use crate::domain::{Style, text, units};
use crate::state::{Conversation, RunState};

/// The note tells of this many of the latest calls.
const CALLS_TOLD: usize = 6;
const MAX_ERROR_CHARS: usize = 160;
const PATHS_NAMED: usize = 10;

pub fn what_has_failed(state: &RunState, conversation: &Conversation) -> String {
    if state.model.style == Style::Blocks {
        let attempts = units::plural(state.restarts.in_vain as usize + 1, "earlier attempt");
        let note = format!("{attempts} did not fix this.");
        return match last_objection(conversation) {
            Some(objection) => format!("{note} The last one was told: {objection}"),
            None => note,
        };
    }
    let mut note = String::from("An earlier attempt got stuck, so try another way.");
    let drift = state.files.drift();
    if !drift.is_empty() {
        note += &format!(" It changed {}.", text::some_of(drift.keys(), PATHS_NAMED));
    }
    let calls = latest_calls(conversation);
    if !calls.is_empty() {
        note += &format!(" These calls brought nothing new:\n{}", calls.join("\n"));
    }
    note
}

/// Why the last reply was not even tried. The model has not heard that yet.
fn last_objection(conversation: &Conversation) -> Option<String> {
    let exchange = conversation.exchanges.last()?;
    let reply = exchange.reply.as_ref()?;
    if reply.calls.is_empty() {
        return reply.unplaced.first().cloned();
    }
    let failed = (0..reply.calls.len()).find(|index| exchange.failed(*index))?;
    Some(text::headline(exchange.result(failed), MAX_ERROR_CHARS))
}

fn latest_calls(conversation: &Conversation) -> Vec<String> {
    let mut lines = Vec::new();
    for exchange in conversation.exchanges.iter().rev().take(CALLS_TOLD) {
        let calls = exchange.reply.iter().flat_map(|reply| &reply.calls);
        for (index, call) in calls.enumerate() {
            let mut line = format!("- {}", call.title());
            if exchange.failed(index) {
                let error = text::headline(exchange.result(index), MAX_ERROR_CHARS);
                line += &format!(" ({error})");
            }
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
    }
    lines.truncate(CALLS_TOLD);
    lines
}
