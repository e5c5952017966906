//! Which of the branches that are done wins.

use serde::{Deserialize, Serialize};

use crate::app::report::{Report, Standing};
use crate::app::stored;
use crate::domain::{Reason, Usd};
use crate::host::Dirs;
use crate::state::RunState;

// A doc comment on a variant would show in `--help`.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Pick {
    #[default]
    First,
    Cheapest,
    Smallest,
}

/// Whether a branch is done on evidence that proves something. A model that does nothing under a
/// gate which was green all along would otherwise be the first, the cheapest and the smallest.
pub fn is_convincing(state: &RunState) -> bool {
    is_done(state) && Report::of(state).conclusion.standing == Standing::Verified
}

fn is_done(state: &RunState) -> bool {
    state
        .ending
        .as_ref()
        .is_some_and(|ending| ending.reason == Reason::GoalMet)
}

pub fn winner<'a>(pick: Pick, branches: &'a [RunState], dirs: &Dirs) -> Option<&'a RunState> {
    let done = branches.iter().filter(|branch| is_done(branch));
    done.min_by_key(|branch| {
        let own_cost = branch.totals.since_the_fork().known_cost();
        let cost = (own_cost.is_none(), own_cost.unwrap_or(Usd::ZERO));
        let (cost, lines) = match pick {
            Pick::First => (None, 0),
            Pick::Cheapest => (Some(cost), lines_changed(branch, dirs)),
            Pick::Smallest => (None, lines_changed(branch, dirs)),
        };
        let is_idle = branch.files.drift().is_empty();
        (!is_convincing(branch), is_idle, cost, lines, branch.last_at)
    })
}

/// A branch whose checkpoints cannot be read comes last.
fn lines_changed(branch: &RunState, dirs: &Dirs) -> u64 {
    stored::net_changes(dirs, branch).map_or(u64::MAX, |changes| {
        let lines = changes
            .iter()
            .map(|it| u64::from(it.added) + u64::from(it.removed));
        lines.sum()
    })
}
