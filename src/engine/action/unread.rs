//! Catches a model that takes the part of a file which it has read for all of it.

use std::collections::HashSet;

use serde_json::Value;

use crate::domain::{Call, Effect};
use crate::engine::workbench::Workbench;
use crate::state::Exchange;
use crate::tools::{Invocation, Offering, Proposal};

/// A rewrite may drop this many lines unseen, such as those that an observation cut short.
const LINES_SPARED: usize = 50;

/// How many lines a rewrite would drop that the model cannot see, if it has read the file in part.
/// One that it has never looked at, it means to replace.
pub fn lines_lost_to(proposal: &Proposal, bench: &Workbench) -> Option<usize> {
    let before = str::from_utf8(proposal.before.as_deref()?).ok()?;
    if before.lines().count() <= proposal.after.lines().count() + LINES_SPARED {
        return None;
    }
    // It did not ask for the opening, and may well mean to move much of the file elsewhere.
    let keeps_little = proposal.after.len() < before.len() / 4;
    let mut shown_at_first = bench.state().shown_at_first.iter().flatten();
    let mut has_read_it = keeps_little && shown_at_first.any(|path| *path == proposal.path);

    let exchanges = &bench.recorder.conversation().exchanges;
    let opening = exchanges.first().and_then(Exchange::message);
    let mut known: HashSet<&str> = proposal.after.lines().collect();
    known.extend(opening.iter().flat_map(|message| message.lines()));
    for exchange in exchanges {
        let calls = exchange.reply.iter().flat_map(|reply| &reply.calls);
        for (index, call) in calls.enumerate() {
            has_read_it |= !exchange.failed(index) && reads(call, &proposal.path, bench);
            known.extend(exchange.result(index).lines());
            known.extend(texts_in(call).flat_map(str::lines));
        }
    }
    let lost = before.lines().filter(|line| !known.contains(line)).count();
    (has_read_it && lost > LINES_SPARED).then_some(lost)
}

fn reads(call: &Call, path: &str, bench: &Workbench) -> bool {
    let only_looks = match bench.toolbox.resolve(call, Offering::All) {
        Ok(Invocation::Runs(execution)) => execution.effect == Effect::Reads,
        _ => false,
    };
    let files = bench.checkpoints.files();
    only_looks && texts_in(call).any(|text| files.resolve(text).is_ok_and(|real| real == path))
}

fn texts_in(call: &Call) -> impl Iterator<Item = &str> {
    let fields = call.arguments.as_object().into_iter().flatten();
    fields.filter_map(|(_, value)| Value::as_str(value))
}
