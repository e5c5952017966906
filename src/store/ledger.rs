//! What each branch of a race has spent and set aside.
//!
//! It is a file under a lock, so that it binds branches in different processes, and outlasts a
//! crash: a reservation that was never settled still counts.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::domain::{Context, Error, Result, Usd};
use crate::host::{self, Dirs};

pub struct Ledger {
    folder: PathBuf,
}

/// By the id of each branch.
pub type Claims = BTreeMap<String, Claim>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    /// Without what it inherited.
    pub spent: Usd,
    /// For its request in flight.
    pub reserved: Usd,
    /// What its latest request was given, and its next is likely to need.
    pub usual_need: Usd,
    /// In its best state so far. `None` when they were not counted.
    pub failures: Option<u32>,
    /// What the whole race had spent when this branch last raised an alert for it.
    pub alerted_at: Usd,
}

impl Ledger {
    pub fn create(dirs: &Dirs, race: &str) -> Result<()> {
        let ledger = Self::of(dirs, race);
        host::fs::private_dir(&ledger.folder)?;
        ledger.save(&Claims::new())
    }

    pub fn of(dirs: &Dirs, race: &str) -> Self {
        Self {
            folder: dirs.race(race),
        }
    }

    /// Reads, changes and writes the claims while nobody else can.
    pub fn update<T>(&self, change: impl FnOnce(&mut Claims) -> T) -> Result<T> {
        let lock = host::fs::private_log(&self.folder.join("ledger.lock"));
        let lock = lock.map_err(|cause| self.unusable(cause))?;
        lock.lock().map_err(|cause| self.unusable(cause))?;
        let changed = self.load().and_then(|before| {
            let mut claims = before.clone();
            let result = change(&mut claims);
            if claims != before {
                self.save(&claims)?;
            }
            Ok(result)
        });
        // A child between fork and exec shares the descriptor, so closing it might not be enough.
        lock.unlock().map_err(|cause| self.unusable(cause))?;
        changed
    }

    fn load(&self) -> Result<Claims> {
        let json = std::fs::read(self.path()).map_err(|cause| self.unusable(cause))?;
        serde_json::from_slice(&json).map_err(|cause| self.unusable(cause))
    }

    fn save(&self, claims: &Claims) -> Result<()> {
        let json = serde_json::to_vec(claims).or_failed("cannot encode a ledger")?;
        host::fs::write_whole(&self.path(), &json)
    }

    fn path(&self) -> PathBuf {
        self.folder.join("ledger.json")
    }

    fn unusable(&self, cause: impl std::fmt::Display) -> Error {
        let path = self.path();
        Error::failed(format!(
            "cannot use the race's ledger {}: {cause}",
            path.display()
        ))
        .help("`fork` goes on from a branch under a budget of its own")
    }
}
