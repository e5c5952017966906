//! A race as a viewer sees it: its record, and a feed for each branch that has started.

use std::panic::resume_unwind;
use std::thread::JoinHandle;

use super::{Pick, Race, RaceCanceller, RaceRecord, RaceResult};
use crate::app::Feed;
use crate::domain::{Alert, Context, Result, Spec, Usd};
use crate::host::Dirs;
use crate::store::RaceLock;

pub struct RaceFeed {
    dirs: Dirs,
    record: RaceRecord,
    lanes: Vec<LaneFeed>,
    is_going: bool,
    is_refused: bool,
    /// There if this process conducts the race.
    conductor: Option<(RaceCanceller, JoinHandle<Result<RaceResult>>)>,
}

pub struct LaneFeed {
    pub model: String,
    /// `None` until it has started.
    pub run: Option<Feed>,
    pub is_being_copied: bool,
    pub failure: Option<String>,
}

impl RaceFeed {
    /// Conducts a race on a thread of its own, and follows it.
    pub fn own(dirs: &Dirs, race: Race) -> Result<Self> {
        let mut feed = Self::attach(dirs, &race.id())?;
        let canceller = race.canceller();
        let thread = std::thread::Builder::new().spawn(|| race.finish());
        feed.conductor = Some((canceller, thread.or_failed("cannot start the race")?));
        Ok(feed)
    }

    /// Follows a race that another process conducts, or that is over.
    pub fn attach(dirs: &Dirs, id: &str) -> Result<Self> {
        let record = RaceRecord::load(dirs, id)?;
        let lanes = record.lanes.iter().map(|lane| LaneFeed {
            model: lane.model.clone(),
            run: None,
            is_being_copied: false,
            failure: None,
        });
        let mut feed = Self {
            dirs: dirs.clone(),
            lanes: lanes.collect(),
            record,
            is_going: true,
            is_refused: false,
            conductor: None,
        };
        feed.poll()?;
        Ok(feed)
    }

    /// Takes in what has happened, and says whether anything has.
    pub fn poll(&mut self) -> Result<bool> {
        // The record is read last, so that a race which is seen to be over is seen with its winner.
        let was_going = self.is_going;
        self.is_going = RaceLock::is_held(&self.dirs, &self.record.id);
        if was_going || self.is_going {
            match RaceRecord::load(&self.dirs, &self.record.id) {
                Ok(record) => self.record = record,
                // A race of which no branch could start leaves none, and `close` says why.
                Err(_) if self.is_own() => self.is_refused = true,
                Err(error) => return Err(error),
            }
        }
        let mut has_changed = self.is_going != was_going;
        for (number, (lane, noted)) in self.lanes.iter_mut().zip(&self.record.lanes).enumerate() {
            lane.failure.clone_from(&noted.failure);
            match (&mut lane.run, &noted.run) {
                (Some(feed), _) => has_changed |= feed.poll()?,
                (None, Some(id)) => lane.run = Some(Feed::attach(&self.dirs, id)?),
                (None, None) => {
                    lane.is_being_copied = self.record.holder(number, &self.dirs).exists();
                }
            }
        }
        Ok(has_changed)
    }

    pub fn id(&self) -> &str {
        &self.record.id
    }

    pub fn spec(&self) -> &Spec {
        &self.record.spec
    }

    pub fn budget(&self) -> Option<Usd> {
        self.record.budget()
    }

    /// Those that any of its branches has raised.
    pub fn alerts(&self) -> impl Iterator<Item = &Alert> {
        let runs = self.lanes.iter().flat_map(|lane| &lane.run);
        runs.flat_map(|run| &run.state().alerts.raised)
    }

    pub fn pick(&self) -> Pick {
        self.record.pick
    }

    pub fn winner(&self) -> Option<&str> {
        self.record.winner.as_deref()
    }

    /// There is at least one.
    pub fn lanes(&self) -> &[LaneFeed] {
        &self.lanes
    }

    pub fn is_going(&self) -> bool {
        self.is_going
    }

    /// No branch of this process's race could start, so there is nothing to show.
    pub fn is_refused(&self) -> bool {
        self.is_refused
    }

    pub fn is_own(&self) -> bool {
        self.conductor.is_some()
    }

    /// Ends a race of this process, and waits for its result. Any other goes on.
    pub fn close(self) -> Option<Result<RaceResult>> {
        let (canceller, thread) = self.conductor?;
        canceller.cancel();
        Some(thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
    }
}
