//! How a run ended, in parts that each front end lays out in its own way.
//!
//! The words are chosen here and nowhere else, and no front end takes them apart again.

mod conclusion;
mod markdown;
mod next_command;
mod spent;

pub use conclusion::{Conclusion, Standing, confirmed_proof};
pub use markdown::markdown;
pub use next_command::{NextCommand, NextKind, quote};
pub use spent::{Spent, cost};

use crate::domain::{Change, text, units};
use crate::host;
use crate::state::RunState;

/// The timeline has the rest.
const LOSSES_NAMED: usize = 8;

/// What a person wants to know once a run is over.
pub struct Report {
    pub conclusion: Conclusion,
    /// The steps, time, cost and model, as one line.
    pub totals: String,
    /// The paths that differ from what the person left.
    pub changed: Vec<String>,
    /// What the person may have lost, with a sentence for each kind.
    pub losses: Vec<String>,
    pub next: Vec<NextCommand>,
}

impl Report {
    pub fn of(state: &RunState) -> Self {
        Self {
            conclusion: Conclusion::of(state),
            totals: totals(state),
            changed: state.files.drift().keys().cloned().collect(),
            losses: losses(state),
            next: next_command::after(state),
        }
    }
}

fn losses(state: &RunState) -> Vec<String> {
    let mut losses = Vec::new();
    let destroyed = state.safekeeping.destroyed();
    if !destroyed.is_empty() {
        let paths = text::some_of(destroyed, LOSSES_NAMED);
        losses.push(format!("gone for good, with no checkpoint: {paths}"));
    }
    let displaced = state.safekeeping.displaced();
    if !displaced.is_empty() {
        let paths = text::some_of(displaced.keys(), LOSSES_NAMED);
        losses.push(format!(
            "displaced, with any change that you had saved there: {paths}"
        ));
    }
    losses
}

fn totals(state: &RunState) -> String {
    let mut steps = units::plural(state.step(), "step");
    let by_sub_agents = state.timeline.iter().filter(|step| step.sub_agent).count();
    let side_calls = state.timeline.iter().filter(|step| step.side_call).count();
    let asides = [
        (by_sub_agents > 0).then(|| format!("{by_sub_agents} by sub-agents")),
        (side_calls > 0).then(|| units::plural(side_calls, "side call")),
    ];
    let asides = Vec::from_iter(asides.into_iter().flatten());
    if !asides.is_empty() {
        steps += &format!(" ({})", asides.join(", "));
    }
    let time = units::duration(state.totals.elapsed_ms);
    let cost = cost(state, &state.totals).unlabelled();
    let model = state.model.label();
    format!("{steps}, {time}, {cost}, {model}")
}

/// How long ago a moment was, such as `5m ago`.
pub fn age(then_ms: u64) -> String {
    let minutes = host::now_ms().saturating_sub(then_ms) / 60_000;
    let hours = minutes / 60;
    if minutes == 0 {
        "now".to_owned()
    } else if hours == 0 {
        format!("{minutes}m ago")
    } else if hours < 48 {
        // "1d ago" would not tell last night from the morning before.
        format!("{hours}h ago")
    } else {
        format!("{}d ago", hours / 24)
    }
}

/// What a restore does to one file.
pub fn effect(change: &Change) -> String {
    effect_by("restore", change)
}

pub fn effect_of_applying(change: &Change) -> String {
    effect_by("change", change)
}

fn effect_by(verb: &str, change: &Change) -> String {
    let path = &change.path;
    if change.after.is_none() {
        format!("delete   {path}")
    } else if change.before.is_none() {
        format!("create   {path}")
    } else {
        format!("{verb:<9}{path}  +{} -{}", change.added, change.removed)
    }
}
