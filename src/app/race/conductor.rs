//! Starts each branch of a race when its turn has come, and ends the rest once it is decided.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Pick, RaceObserver, RaceRecord, RaceResult, branch, flags_to_go_on, winner};
use crate::app::{App, stored};
use crate::domain::{Context, Directive, Error, LogFailure, Result};
use crate::engine::{Amendments, Driver, Handle, LiveRun, Setup};
use crate::host;
use crate::state::RunState;
use crate::store::RaceLock;

pub struct Race {
    app: App,
    record: SharedRecord,
    phases: Vec<LanePhase>,
    reporter: Sender<News>,
    news: Receiver<News>,
    observer: Option<RaceObserver>,
    /// No further branch starts, and those at work are cancelled.
    is_decided: bool,
    _lock: RaceLock,
}

/// A branch writes its id here before it does anything, so that a resumed race finds it.
#[derive(Clone)]
struct SharedRecord(Arc<Mutex<RaceRecord>>);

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
    Cancelled,
}

/// Ends a race, from any thread.
pub struct RaceCanceller(Sender<News>);

impl Race {
    pub(super) fn new(app: &App, record: RaceRecord, lock: RaceLock) -> Self {
        let (reporter, news) = mpsc::channel();
        Self {
            app: app.clone(),
            phases: record.lanes.iter().map(|_| LanePhase::Waiting).collect(),
            record: SharedRecord(Arc::new(Mutex::new(record))),
            reporter,
            news,
            observer: None,
            is_decided: false,
            _lock: lock,
        }
    }

    /// For a race that is resumed. A branch that was cut short goes on, and one that reached a
    /// limit does so only under new ones.
    pub(super) fn pass_over_ended_branches(&mut self, has_new_limits: bool) -> Result<()> {
        let record = self.record.lock().clone();
        for (number, lane) in record.lanes.iter().enumerate() {
            let Some(run) = &lane.run else { continue };
            let state = stored::state(&self.app.dirs, run)?;
            let can_go_on =
                flags_to_go_on(&state).is_some_and(|it| it.is_empty() || has_new_limits);
            if !can_go_on {
                self.take_in(News::Ended(number, Ok(Box::new(state))));
            }
        }
        Ok(())
    }

    pub fn id(&self) -> String {
        self.record.lock().id.clone()
    }

    pub fn observed_by(mut self, observer: RaceObserver) -> Self {
        self.observer = Some(observer);
        self
    }

    pub fn canceller(&self) -> RaceCanceller {
        RaceCanceller(self.reporter.clone())
    }

    /// Conducts the race until its last branch has ended.
    pub fn finish(mut self) -> Result<RaceResult> {
        self.start_due_branches();
        while self.at_work() > 0
            && let Ok(news) = self.news.recv()
        {
            self.take_in(news);
            self.start_due_branches();
        }
        self.conclude()
    }

    fn at_work(&self) -> usize {
        let is_at_work = |it: &&LanePhase| matches!(it, LanePhase::Opening | LanePhase::Running(_));
        self.phases.iter().filter(is_at_work).count()
    }

    fn start_due_branches(&mut self) {
        let jobs = self.record.lock().jobs;
        let is_waiting = |phase: &LanePhase| matches!(phase, LanePhase::Waiting);
        while !self.is_decided
            && self.at_work() < jobs
            && let Some(lane) = self.phases.iter().position(is_waiting)
        {
            match self.start(lane) {
                Ok(()) => self.phases[lane] = LanePhase::Opening,
                Err(error) => self.fail(lane, error),
            }
        }
    }

    /// A thread waits for the branch, so that a slow copy does not hold up the others.
    fn start(&self, lane: usize) -> Result<()> {
        let mut setup = self.app.setup();
        if let Some(observer) = self.observer.clone() {
            let numbered = move |record: &_, state: &_| observer(lane + 1, record, state);
            setup.observers.push(Box::new(numbered));
        }
        let record = self.record.clone();
        let opening = LiveRun::spawn(
            async move || record.open(lane, setup).await,
            async |driver: &mut Driver| driver.drive().await,
        );
        let reporter = self.reporter.clone();
        let follow = move || {
            let report = |news| reporter.send(news).or_log("tell the race of a branch");
            let ended = host::block_on(async {
                let run = opening.await?;
                report(News::Opened(lane, run.handle.clone()));
                run.finish().await.map(Box::new)
            });
            report(News::Ended(lane, ended));
        };
        let thread = std::thread::Builder::new().spawn(follow);
        thread.map(drop).or_failed("cannot start a branch")
    }

    fn take_in(&mut self, news: News) {
        match news {
            News::Opened(lane, handle) => self.phases[lane] = LanePhase::Running(handle),
            News::Ended(lane, Ok(state)) => {
                self.phases[lane] = LanePhase::Over;
                let first_wins = self.record.lock().pick == Pick::First;
                self.is_decided |= first_wins && winner::is_convincing(&state);
            }
            News::Ended(lane, Err(error)) => self.fail(lane, error),
            News::Cancelled => {
                self.is_decided = true;
                let noted = self.record.lock().call_off(&self.app.dirs);
                noted.or_log("note that a race is cancelled");
            }
        }
        self.is_decided |= self.record.lock().is_called_off(&self.app.dirs);
        if self.is_decided {
            self.cancel_running_branches();
        }
    }

    fn fail(&mut self, lane: usize, error: Error) {
        let mut record = self.record.lock();
        record.lanes[lane].failure = Some(error.to_string());
        record.save(&self.app.dirs).or_log("note a failed branch");
        self.phases[lane] = LanePhase::Failed(error);
    }

    fn cancel_running_branches(&self) {
        for phase in &self.phases {
            if let LanePhase::Running(handle) = phase {
                handle.send(Directive::Cancel);
            }
        }
    }

    fn conclude(self) -> Result<RaceResult> {
        let (mut record, dirs) = (self.record.lock(), &self.app.dirs);
        // What keeps every branch from starting is a fault of the input, and no lost race.
        if let (None, Some(LanePhase::Failed(error))) = (record.runs().next(), self.phases.first())
        {
            std::fs::remove_dir_all(dirs.race(&record.id)).or_log("remove an unused race");
            return Err(error.clone());
        }
        let result = RaceResult::of(&record, dirs)?;
        record.winner = winner::winner(record.pick, &result.branches, dirs).map(|it| it.id.clone());
        record.save(dirs)?;

        let none_waits = self
            .phases
            .iter()
            .all(|it| !matches!(it, LanePhase::Waiting));
        let snapshot = record.snapshot(dirs);
        if snapshot.exists() && (record.winner.is_some() || none_waits) {
            std::fs::remove_dir_all(snapshot).or_log("remove a race's snapshot");
        }
        Ok(result.won_by(record.winner.clone()))
    }
}

impl SharedRecord {
    fn lock(&self) -> MutexGuard<'_, RaceRecord> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn open(&self, lane: usize, setup: Setup) -> Result<Driver> {
        let record = self.lock().clone();
        if let Some(run) = &record.lanes[lane].run {
            let amendments = Amendments {
                limits: record.spec.limits.as_conditions(),
                ..Amendments::default()
            };
            return Driver::resume(run, amendments, setup).await;
        }
        let dirs = setup.dirs.clone();
        let driver = branch::open(&record, lane, setup).await?;
        let mut record = self.lock();
        record.lanes[lane].run = Some(driver.state().id.clone());
        record.save(&dirs)?;
        Ok(driver)
    }
}

impl RaceCanceller {
    /// A race that has ended hears nothing.
    pub fn cancel(&self) {
        self.0.send(News::Cancelled).or_log("cancel a race");
    }
}
