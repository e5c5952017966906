//! What a race is, and how far it has got. This is a stored format, in `races/ID/race.json`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Pick;
use crate::domain::{Context, Error, Parent, Price, Result, Spec};
use crate::host::{self, Dirs};

pub const RACE_PREFIX: &str = "race-";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RaceRecord {
    pub id: String,
    /// What each branch runs, but for its model and its copy.
    pub spec: Spec,
    /// The step that each branch goes on from, and what its model is told there.
    pub from: Option<Parent>,
    pub message: Option<String>,
    /// The `--price` that was given for this race's models.
    pub price: Option<Price>,
    /// The most branches that work at once.
    pub jobs: usize,
    pub pick: Pick,
    /// In the order in which they start.
    pub lanes: Vec<Lane>,
}

/// One attempt.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lane {
    pub model: String,
    /// `None` until it has started.
    pub run: Option<String>,
}

impl RaceRecord {
    pub fn load(dirs: &Dirs, id: &str) -> Result<Self> {
        let json = std::fs::read(Self::path(dirs, id)).map_err(|cause| {
            Error::input(format!("there is no race `{id}`: {cause}"))
                .help("give its whole id, which it printed as it began")
        })?;
        serde_json::from_slice(&json).or_input(format_args!("the record of {id} is damaged"))
    }

    pub fn save(&self, dirs: &Dirs) -> Result<()> {
        let json = serde_json::to_vec(self).or_failed("cannot encode a race")?;
        host::fs::write_whole(&Self::path(dirs, &self.id), &json)
    }

    /// Holds the person's source as it was at the start, for the branches that start later.
    pub fn snapshot(&self, dirs: &Dirs) -> PathBuf {
        dirs.race(&self.id).join("start")
    }

    fn path(dirs: &Dirs, id: &str) -> PathBuf {
        dirs.race(id).join("race.json")
    }
}
