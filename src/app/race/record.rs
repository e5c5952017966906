//! What a race is, and how far it has got. This is a stored format, in `races/ID/race.json`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Pick;
use crate::domain::{Context, Error, Parent, Price, Result, Spec, StopCondition, Usd};
use crate::host::{self, Dirs};

const ID_PREFIX: &str = "race-";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RaceRecord {
    pub id: String,
    /// What each branch runs, but for its model and its copy.
    pub spec: Spec,
    /// The step that each branch goes on from, and what its model is told there.
    pub from: Option<Parent>,
    pub message: Option<String>,
    /// What had been spent by that step.
    pub inherited: Usd,
    /// The `--price` that was given for this race's models.
    pub price: Option<Price>,
    /// The most branches that work at once.
    pub jobs: usize,
    pub pick: Pick,
    /// In the order in which they start.
    pub lanes: Vec<Lane>,
    /// Named once the last branch has ended.
    pub winner: Option<String>,
}

/// One attempt.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lane {
    pub model: String,
    /// `None` until it has started.
    pub run: Option<String>,
    /// Why it could not start, or go on.
    pub failure: Option<String>,
}

/// Whether a name is a race's id, as opposed to a run's or a file's.
pub fn is_a_race(name: &str) -> bool {
    let digits = name.strip_prefix(ID_PREFIX);
    digits.is_some_and(|digits| digits.chars().all(|it| it.is_ascii_hexdigit()))
}

impl RaceRecord {
    pub fn new_id(dirs: &Dirs) -> String {
        loop {
            let id = format!("{ID_PREFIX}{:06x}", fastrand::u32(..=0xff_ffff));
            if !dirs.race(&id).exists() {
                return id;
            }
        }
    }

    pub fn load(dirs: &Dirs, id: &str) -> Result<Self> {
        let json = std::fs::read(Self::path(dirs, id)).map_err(|cause| {
            Error::input(format!("there is no race `{id}`: {cause}"))
                .help("give its whole id, which `spinloop-tui runs` shows")
        })?;
        serde_json::from_slice(&json).or_input(format_args!("the record of {id} is damaged"))
    }

    pub fn save(&self, dirs: &Dirs) -> Result<()> {
        let json = serde_json::to_vec(self).or_failed("cannot encode a race")?;
        host::fs::write_whole(&Self::path(dirs, &self.id), &json)
    }

    /// The ids of the branches that have started.
    pub fn runs(&self) -> impl Iterator<Item = &str> {
        self.lanes.iter().filter_map(|lane| lane.run.as_deref())
    }

    /// A race's budget is for what its branches spend, while a run's limit counts from its start.
    pub fn set_limits(&mut self, limits: &[StopCondition]) {
        for limit in limits {
            self.spec.limits.set(match *limit {
                StopCondition::Budget(budget) => StopCondition::Budget(budget + self.inherited),
                other => other,
            });
        }
    }

    /// What a branch on this model runs, before it has a copy.
    pub fn spec_of(&self, model: &str) -> Spec {
        let mut spec = self.spec.clone();
        let keeps_its_price = self.from.is_some() && spec.model == model && self.price.is_none();
        if !keeps_its_price {
            spec.price = self.price;
        }
        spec.model = model.to_owned();
        spec.race = Some(self.id.clone());
        spec
    }

    pub fn budget(&self) -> Option<Usd> {
        Some(self.spec.limits.budget? - self.inherited)
    }

    /// Keeps further branches from starting. It is a file of its own, since only the conductor
    /// writes the record.
    pub fn call_off(&self, dirs: &Dirs) -> Result<()> {
        host::fs::write_whole(&self.mark_of_calling_off(dirs), b"")
    }

    pub fn is_called_off(&self, dirs: &Dirs) -> bool {
        self.mark_of_calling_off(dirs).exists()
    }

    /// Forgets how the race has ended.
    pub fn reopen(&mut self, dirs: &Dirs) -> Result<()> {
        if self.is_called_off(dirs) {
            std::fs::remove_file(self.mark_of_calling_off(dirs)).or_failed("cannot go on")?;
        }
        self.winner = None;
        for lane in &mut self.lanes {
            lane.failure = None;
        }
        self.save(dirs)
    }

    /// Holds the person's source as it was at the start, for the branches that start later.
    pub fn snapshot(&self, dirs: &Dirs) -> PathBuf {
        dirs.race(&self.id).join("start")
    }

    /// The folder that is made for a lane's copy.
    pub fn holder(&self, lane: usize, dirs: &Dirs) -> PathBuf {
        dirs.copies().join(format!("{}-{}", self.id, lane + 1))
    }

    fn mark_of_calling_off(&self, dirs: &Dirs) -> PathBuf {
        dirs.race(&self.id).join("cancelled")
    }

    fn path(dirs: &Dirs, id: &str) -> PathBuf {
        dirs.race(id).join("race.json")
    }
}
