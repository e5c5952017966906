//! How a race has ended, or how it stands.

use serde::Serialize;

use super::RaceRecord;
use crate::app::stored;
use crate::domain::{Result, Usd};
use crate::host::Dirs;
use crate::state::{Outcome, RunState};

pub struct RaceResult {
    pub id: String,
    winner: Option<String>,
    /// Those that started, in order.
    pub branches: Vec<RunState>,
    /// Why some could not start.
    pub failures: Vec<String>,
    pub was_cancelled: bool,
}

/// What `race --json` prints. The names of these fields are public.
#[derive(Serialize)]
pub struct RaceOutcome {
    done: bool,
    winner: Option<String>,
    cost: Option<Usd>,
    runs: Vec<Outcome>,
}

impl RaceResult {
    pub fn load(dirs: &Dirs, id: &str) -> Result<Self> {
        Self::of(&RaceRecord::load(dirs, id)?, dirs)
    }

    pub(super) fn of(record: &RaceRecord, dirs: &Dirs) -> Result<Self> {
        let branches = record.runs().map(|run| stored::state(dirs, run));
        let failures = record.lanes.iter().filter_map(|it| it.failure.clone());
        Ok(Self {
            id: record.id.clone(),
            winner: record.winner.clone(),
            branches: branches.collect::<Result<_>>()?,
            failures: failures.collect(),
            was_cancelled: record.is_called_off(dirs),
        })
    }

    pub fn winner(&self) -> Option<&RunState> {
        let id = self.winner.as_ref()?;
        self.branches.iter().find(|branch| branch.id == *id)
    }

    pub(super) fn won_by(self, winner: Option<String>) -> Self {
        Self { winner, ..self }
    }

    /// What the branches have spent themselves. `None` if any has no known price.
    pub fn cost(&self) -> Option<Usd> {
        let mut sum = Usd::ZERO;
        for branch in &self.branches {
            sum += branch.totals.since_the_fork().known_cost()?;
        }
        Some(sum)
    }

    /// Whether some of that may not have been billed, as for a request that was cancelled.
    pub fn has_uncertain_cost(&self) -> bool {
        let uncertain = |branch: &RunState| branch.totals.since_the_fork().cost_uncertain;
        self.branches.iter().any(|it| !uncertain(it).is_zero())
    }

    pub fn outcome(&self, dirs: &Dirs) -> Result<RaceOutcome> {
        let runs = self.branches.iter().map(|it| stored::outcome(dirs, it));
        Ok(RaceOutcome {
            done: self.winner.is_some(),
            winner: self.winner.clone(),
            cost: self.cost(),
            runs: runs.collect::<Result<_>>()?,
        })
    }
}
