//! A race: several attempts at one goal, each an ordinary run in a copy of its own.
//!
//! The race only starts and ends its branches. They share their budget through a ledger, which
//! binds them with or without this process.

mod entry;
mod record;
mod winner;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde::Serialize;

pub use entry::{RaceEntry, RaceStart};
pub use record::RACE_PREFIX;
use record::RaceRecord;
pub use winner::Pick;

use super::{App, stored};
use crate::domain::{
    Context, Directive, Error, LogFailure, Reason, Record, Result, StopCondition, Usd,
};
use crate::engine::{Amendments, Driver, Handle, LiveRun, Setup};
use crate::host;
use crate::state::{Outcome, RunState};
use crate::store::RaceLock;

/// Is shown each record of each branch, with the branch's number, from 1.
pub type RaceObserver = Arc<dyn Fn(usize, &Record, &RunState) + Send + Sync>;

pub struct Race {
    app: App,
    /// A branch writes its id here before it does anything, so that a resumed race finds it.
    record: Arc<Mutex<RaceRecord>>,
    phases: Vec<LanePhase>,
    news: (Sender<News>, Receiver<News>),
    observer: RaceObserver,
    /// For the branches that go on after an earlier process.
    amendments: Amendments,
    /// No further branch starts, and any that is still opening is cancelled.
    is_decided: bool,
    was_cancelled: bool,
    _lock: RaceLock,
}

enum LanePhase {
    Waiting,
    /// Its copy is being made.
    Opening,
    Running(Handle),
    Over,
    Failed(Error),
}

enum News {
    Opened(usize, Handle),
    Ended(usize, Result<Box<RunState>>),
    Cancel,
}

/// Ends a race, from any thread.
pub struct RaceCanceller(Sender<News>);

/// How a race has ended.
pub struct RaceResult {
    pub id: String,
    pub winner: Option<String>,
    /// Those that started, in order.
    pub branches: Vec<RunState>,
    /// Why some could not start.
    pub failures: Vec<Error>,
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

impl App {
    /// Admits a race. No branch starts before the first [`Race::advance`].
    pub fn enter_race(&self, entry: RaceEntry, observer: RaceObserver) -> Result<Race> {
        Race::of(self, entry.admit(self)?, observer)
    }

    /// Takes up a race that was cut short, under new limits if any are given.
    pub fn resume_race(
        &self,
        id: &str,
        limits: &[StopCondition],
        observer: RaceObserver,
    ) -> Result<Race> {
        let mut record = RaceRecord::load(&self.dirs, id)?;
        record.set_limits(limits, &self.dirs)?;
        let mut race = Race::of(self, record.clone(), observer)?;
        record.save(&self.dirs)?;
        for (lane, run) in record.lanes.iter().enumerate() {
            let Some(run) = &run.run else { continue };
            let state = stored::state(&self.dirs, run)?;
            race.is_decided |= record.pick == Pick::First && winner::is_convincing(&state);
            let can_go_on = match state.ending.map(|ending| ending.reason) {
                None | Some(Reason::Cancelled | Reason::Error) => true,
                Some(reason) => reason.is_limit() && !limits.is_empty(),
            };
            if !can_go_on {
                race.phases[lane] = LanePhase::Over;
            }
        }
        race.amendments.limits = record.spec.limits.as_conditions();
        Ok(race)
    }
}

impl Race {
    fn of(app: &App, record: RaceRecord, observer: RaceObserver) -> Result<Self> {
        Ok(Self {
            _lock: RaceLock::take(&app.dirs, &record.id)?,
            app: app.clone(),
            phases: record.lanes.iter().map(|_| LanePhase::Waiting).collect(),
            record: Arc::new(Mutex::new(record)),
            news: mpsc::channel(),
            observer,
            amendments: Amendments::default(),
            is_decided: false,
            was_cancelled: false,
        })
    }

    pub fn id(&self) -> String {
        self.record().id
    }

    pub fn canceller(&self) -> RaceCanceller {
        RaceCanceller(self.news.0.clone())
    }

    fn record(&self) -> RaceRecord {
        self.record
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// Starts the branches that are due, and takes in what has happened, waiting up to `patience`
    /// for that. Says whether the race goes on.
    pub fn advance(&mut self, patience: Duration) -> bool {
        self.start_due_branches();
        if self.at_work() == 0 {
            return false;
        }
        if let Ok(news) = self.news.1.recv_timeout(patience) {
            self.take_in(news);
        }
        true
    }

    /// Waits for the last branch to end.
    pub fn finish(mut self) -> Result<RaceResult> {
        while self.advance(Duration::MAX) {}
        let (record, dirs) = (self.record(), &self.app.dirs);
        let runs = record.lanes.iter().filter_map(|lane| lane.run.as_deref());
        let branches = runs
            .map(|run| stored::state(dirs, run))
            .collect::<Result<Vec<_>>>()?;
        let winner = winner::winner(record.pick, &branches, dirs).map(|it| it.id.clone());
        let snapshot = record.snapshot(dirs);
        if snapshot.exists() && (winner.is_some() || branches.len() == record.lanes.len()) {
            std::fs::remove_dir_all(snapshot).or_log("remove a race's snapshot");
        }
        let failures = self.phases.into_iter().filter_map(|phase| match phase {
            LanePhase::Failed(error) => Some(error),
            _ => None,
        });
        let failures: Vec<Error> = failures.collect();
        if let ([], [first, ..]) = (&branches[..], &failures[..]) {
            return Err(first.clone());
        }
        Ok(RaceResult {
            id: record.id,
            winner,
            branches,
            failures,
            was_cancelled: self.was_cancelled,
        })
    }

    fn at_work(&self) -> usize {
        let is_at_work = |it: &&LanePhase| matches!(it, LanePhase::Opening | LanePhase::Running(_));
        self.phases.iter().filter(is_at_work).count()
    }

    fn start_due_branches(&mut self) {
        while !self.is_decided
            && self.at_work() < self.record().jobs
            && let Some(lane) = self
                .phases
                .iter()
                .position(|it| matches!(it, LanePhase::Waiting))
        {
            self.phases[lane] = match self.start(lane) {
                Ok(()) => LanePhase::Opening,
                Err(error) => LanePhase::Failed(error),
            };
        }
    }

    /// A thread waits for the branch, so that a slow copy holds up neither the others nor a screen.
    fn start(&self, lane: usize) -> Result<()> {
        let observer = Arc::clone(&self.observer);
        let mut setup = self.app.setup();
        setup.observers.push(Box::new(move |record, state| {
            observer(lane + 1, record, state)
        }));
        let (shared, amendments) = (Arc::clone(&self.record), self.amendments.clone());
        let opening = LiveRun::spawn(
            async move || open(&shared, lane, amendments, setup).await,
            async |driver: &mut Driver| driver.drive().await,
        );
        let news = self.news.0.clone();
        let follow = move || {
            let ended = host::block_on(async {
                let run = opening.await?;
                news.send(News::Opened(lane, run.handle.clone()))
                    .or_log("tell the race");
                run.finish().await.map(Box::new)
            });
            news.send(News::Ended(lane, ended)).or_log("tell the race");
        };
        std::thread::Builder::new()
            .spawn(follow)
            .or_failed("cannot start a branch")?;
        Ok(())
    }

    fn take_in(&mut self, news: News) {
        match news {
            News::Opened(lane, handle) => self.phases[lane] = LanePhase::Running(handle),
            News::Ended(lane, Ok(state)) => {
                self.phases[lane] = LanePhase::Over;
                self.is_decided |=
                    self.record().pick == Pick::First && winner::is_convincing(&state);
            }
            News::Ended(lane, Err(error)) => self.phases[lane] = LanePhase::Failed(error),
            News::Cancel => (self.is_decided, self.was_cancelled) = (true, true),
        }
        for phase in &self.phases {
            if let (true, LanePhase::Running(handle)) = (self.is_decided, phase) {
                handle.send(Directive::Cancel);
            }
        }
    }
}

async fn open(
    shared: &Mutex<RaceRecord>,
    lane: usize,
    amendments: Amendments,
    setup: Setup,
) -> Result<Driver> {
    let locked = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let record = locked().clone();
    if let Some(run) = &record.lanes[lane].run {
        return Driver::resume(run, amendments, setup).await;
    }
    let dirs = setup.dirs.clone();
    let driver = record.open_branch(lane, setup).await?;
    let mut record = locked();
    record.lanes[lane].run = Some(driver.state().id.clone());
    record.save(&dirs)?;
    Ok(driver)
}

impl RaceCanceller {
    pub fn cancel(&self) {
        self.0.send(News::Cancel).or_log("cancel a race");
    }
}

impl RaceResult {
    /// What the branches have spent themselves. `None` if any has no known price.
    pub fn cost(&self) -> Option<Usd> {
        let mut costs = self
            .branches
            .iter()
            .map(|it| it.totals.since_the_fork().known_cost());
        costs.try_fold(Usd::ZERO, |sum, cost| Some(sum + cost?))
    }

    pub fn outcome(&self, app: &App) -> Result<RaceOutcome> {
        let runs = self
            .branches
            .iter()
            .map(|branch| stored::outcome(&app.dirs, branch));
        Ok(RaceOutcome {
            done: self.winner.is_some(),
            winner: self.winner.clone(),
            cost: self.cost(),
            runs: runs.collect::<Result<_>>()?,
        })
    }
}
