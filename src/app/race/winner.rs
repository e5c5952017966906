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

/// The least wins, and an earlier field counts before a later one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    proves_little: bool,
    is_idle: bool,
    has_unknown_cost: bool,
    cost: Usd,
    lines_changed: u64,
    ended_at: u64,
}

/// Whether a branch has done something, on evidence that proves it. A model that does nothing
/// would otherwise be the first, the cheapest and the smallest, wherever the gate lets it through.
pub fn is_convincing(state: &RunState) -> bool {
    is_done(state) && !proves_little(state) && !state.files.drift().is_empty()
}

pub fn winner<'a>(pick: Pick, branches: &'a [RunState], dirs: &Dirs) -> Option<&'a RunState> {
    let done = branches.iter().filter(|branch| is_done(branch));
    done.min_by_key(|branch| rank(pick, branch, dirs))
}

fn rank(pick: Pick, branch: &RunState, dirs: &Dirs) -> Rank {
    let cost = match pick {
        Pick::Cheapest => branch.totals.since_the_fork().known_cost(),
        Pick::First | Pick::Smallest => None,
    };
    Rank {
        proves_little: proves_little(branch),
        is_idle: branch.files.drift().is_empty(),
        has_unknown_cost: cost.is_none(),
        cost: cost.unwrap_or_default(),
        lines_changed: match pick {
            Pick::First => 0,
            Pick::Cheapest | Pick::Smallest => lines_changed(branch, dirs),
        },
        ended_at: branch.last_at,
    }
}

fn is_done(state: &RunState) -> bool {
    state.ending.as_ref().map(|ending| ending.reason) == Some(Reason::GoalMet)
}

fn proves_little(state: &RunState) -> bool {
    Report::of(state).conclusion.standing != Standing::Verified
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
