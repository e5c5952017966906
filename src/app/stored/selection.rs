//! Picks stored runs by their project, outcome and age, and adds them up by model.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::going::is_going;
use crate::app::report::Spent;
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
#[derive(Serialize)]
pub struct ModelTotals {
    pub model: String,
    #[serde(flatten)]
    pub tally: Tally,
}

/// What some runs add up to.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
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

    pub fn admits(&self, run: &Summary) -> bool {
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

impl Tally {
    pub fn add(&mut self, run: &Summary) {
        self.runs += 1;
        self.done += usize::from(run.done);
        match run.own_cost {
            Some(cost) => self.cost += cost,
            None => self.unpriced_runs += 1,
        }
    }

    pub fn spent(&self) -> Spent {
        match self.unpriced_runs {
            0 => Spent::Exactly(self.cost),
            _ if self.cost.is_zero() => Spent::Unknown,
            _ => Spent::AtLeast(self.cost),
        }
    }
}

impl<'a> FromIterator<&'a Summary> for Tally {
    fn from_iter<Runs: IntoIterator<Item = &'a Summary>>(runs: Runs) -> Self {
        let mut tally = Self::default();
        for run in runs {
            tally.add(run);
        }
        tally
    }
}

pub fn totals_by_model(runs: &[Summary]) -> Vec<ModelTotals> {
    let mut by_model = BTreeMap::<String, Tally>::new();
    for run in runs {
        by_model.entry(run.model.to_string()).or_default().add(run);
    }
    let totals = |(model, tally)| ModelTotals { model, tally };
    by_model.into_iter().map(totals).collect()
}
