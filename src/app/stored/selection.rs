//! Picks stored runs by their project, outcome and age, and adds them up by model.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::going::is_going;
use crate::domain::Usd;
use crate::host::{self, Dirs};
use crate::store::{self, Summary};

/// What is left unsaid lets every run through.
#[derive(Default)]
pub struct Selection {
    /// Runs in this folder or below it, or in a copy of such a folder.
    pub project: Option<PathBuf>,
    pub outcome: Option<RunOutcome>,
    pub max_age_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
pub enum RunOutcome {
    Done,
    NotDone,
    Live,
}

/// What the runs that ended on one model add up to. `runs --totals --json` prints these.
#[derive(Default, Serialize)]
pub struct ModelTotals {
    pub model: String,
    pub runs: usize,
    pub done: usize,
    /// Without the runs whose price is unknown.
    pub cost: Usd,
    pub unpriced_runs: usize,
}

impl Selection {
    /// Newest first.
    pub fn runs(&self, dirs: &Dirs) -> Vec<Summary> {
        let mut runs = store::list(dirs);
        runs.retain(|run| self.admits(run));
        runs
    }

    fn admits(&self, run: &Summary) -> bool {
        let age_ms = host::now_ms().saturating_sub(run.updated);
        self.project
            .as_ref()
            .is_none_or(|it| run.home().starts_with(it))
            && self.outcome.is_none_or(|it| it == RunOutcome::of(run))
            && self.max_age_ms.is_none_or(|most| age_ms <= most)
    }
}

impl RunOutcome {
    fn of(run: &Summary) -> Self {
        if run.done {
            Self::Done
        } else if is_going(run) {
            Self::Live
        } else {
            Self::NotDone
        }
    }
}

pub fn totals_by_model(runs: &[Summary]) -> Vec<ModelTotals> {
    let mut by_model = BTreeMap::<&str, ModelTotals>::new();
    for run in runs {
        let totals = by_model.entry(run.model.as_str()).or_default();
        totals.model = run.model.to_string();
        totals.runs += 1;
        totals.done += usize::from(run.done);
        match run.own_cost {
            Some(cost) => totals.cost += cost,
            None => totals.unpriced_runs += 1,
        }
    }
    by_model.into_values().collect()
}
