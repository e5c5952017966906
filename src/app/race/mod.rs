//! A race: several attempts at one goal, each an ordinary run in a copy of its own.
//!
//! An entry is admitted, and becomes a record. The conductor starts and ends the branches, and
//! notes that in the record. A viewer reads only the record and the branches' journals, so it
//! shows a race of this process, of another, or of last week in the same way.
//!
//! The branches share their budget through a ledger, which binds them with or without a conductor.

mod branch;
mod conductor;
mod entry;
mod feed;
mod record;
mod result;
mod terms;
mod winner;

use std::path::Path;
use std::sync::Arc;

pub use conductor::{Race, RaceCanceller};
pub use entry::{RaceEntry, RaceStart};
pub use feed::{LaneFeed, RaceFeed};
use record::RaceRecord;
pub use record::is_a_race;
pub use result::RaceResult;
pub use terms::{TERMS_SYNTAX, race_from, usual_terms};
pub use winner::Pick;

use super::{App, stored};
use crate::domain::{Error, Reason, Record, Result, StopCondition};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::{self, RaceLock, Summary};

/// Is shown each record of each branch, with the branch's number, from 1.
pub type RaceObserver = Arc<dyn Fn(usize, &Record, &RunState) + Send + Sync>;

impl App {
    /// Admits a race. No branch starts before it is [finished](Race::finish) or watched.
    pub fn enter_race(&self, entry: RaceEntry) -> Result<Race> {
        let record = entry.admit(self)?;
        let lock = RaceLock::take(&self.dirs, &record.id)?;
        Ok(Race::new(self, record, lock))
    }

    /// Takes up a race that was cut short, under new limits if any are given.
    pub fn resume_race(&self, id: &str, limits: &[StopCondition]) -> Result<Race> {
        RaceRecord::load(&self.dirs, id)?;
        let lock = RaceLock::take(&self.dirs, id)?;
        // Whoever held the lock may have written the record meanwhile.
        let mut record = RaceRecord::load(&self.dirs, id)?;
        record.set_limits(limits);
        record.reopen(&self.dirs)?;
        let mut race = Race::new(self, record, lock);
        race.pass_over_ended_branches(!limits.is_empty())?;
        Ok(race)
    }
}

/// What a race has to be resumed with, for this branch to go on. `None` if it has had its chance.
pub fn flags_to_go_on(branch: &RunState) -> Option<&'static str> {
    match branch.ending.as_ref().map(|ending| ending.reason) {
        None | Some(Reason::Cancelled | Reason::Error) => Some(""),
        Some(Reason::MaxSteps) => Some(" --max-steps N"),
        Some(Reason::Budget) => Some(" --budget X"),
        Some(Reason::Timeout) => Some(" --timeout T"),
        Some(_) => None,
    }
}

/// The id of a race's winner. Any other name stays as it is.
///
/// After a race, `last` is its winner too, and not whichever branch happened to end last.
pub fn winner_or_same(dirs: &Dirs, name: &str, workdir: &Path) -> Result<String> {
    if name == "last"
        && let Ok(id) = store::resolve(dirs, name, workdir)
        && let Some(race) = Summary::load(dirs, &id).and_then(|run| run.race)
        && let Some(winner) = RaceRecord::load(dirs, &race)?.winner
    {
        return Ok(winner);
    }
    if !is_a_race(name) {
        return Ok(name.to_owned());
    }
    RaceRecord::load(dirs, name)?.winner.ok_or_else(|| {
        let fix = format!("name one of its runs; `spinloop-tui replay {name}` shows them");
        Error::input(format!("{name} has no winner")).help(fix)
    })
}

/// Ends a race that any process conducts, and waits until it has ended.
pub fn cancel(dirs: &Dirs, id: &str) -> Result<RaceResult> {
    RaceRecord::load(dirs, id)?.call_off(dirs)?;
    stored::keep_asking(
        id,
        || RaceLock::is_held(dirs, id),
        || {
            let record = RaceRecord::load(dirs, id)?;
            record
                .runs()
                .try_for_each(|run| stored::ask_to_end(dirs, run))
        },
    )?;
    RaceResult::load(dirs, id)
}

/// Waits until no process conducts the race.
pub fn wait_for(dirs: &Dirs, id: &str) -> Result<RaceResult> {
    while RaceLock::is_held(dirs, id) {
        std::thread::sleep(stored::FOLLOW_INTERVAL);
    }
    RaceResult::load(dirs, id)
}
