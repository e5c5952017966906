//! Performs what [`next`] decides, and records what came of it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::control::{Control, Halt, Handle};
use super::meter::Meter;
use super::next::{Action, ending, next};

use crate::agent_cli::Agent;
use crate::domain::{Answer, Ending, Event, LogFailure, Question, Reason, Record, Result};
use crate::gate::Protection;
use crate::host::{self, Dirs, Job, JobKind, Launcher};
use crate::model::{self, Model};
use crate::state::{Conversation, RunState};
use crate::store::{Journal, Reader, WorkdirLock};
use crate::tools::{ToolFn, Toolbox};
use crate::workspace::Workspace;

pub type GateFn = Box<dyn FnMut() -> Result<(), String> + Send>;
pub type Observer = Box<dyn FnMut(&Record, &RunState) + Send>;

/// What a run needs from its process, as opposed to what its journal holds.
pub struct Setup {
    pub dirs: Dirs,
    pub models: model::Settings,
    pub attendance: Attendance,
    pub paused: bool,
    pub breakpoints: Vec<String>,
    pub closures: Closures,
    pub observers: Vec<Observer>,
}

/// Whether a person is there to be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    Unattended,
    Attended,
    /// A person watches a demo. Refusals are shown and not put to them, so that it plays through.
    Watching,
}

impl Attendance {
    pub fn is_attended(self) -> bool {
        self != Self::Unattended
    }
}

impl Setup {
    pub fn new(dirs: Dirs, models: model::Settings) -> Self {
        let (breakpoints, closures) = Default::default();
        Self {
            dirs,
            models,
            attendance: Attendance::Unattended,
            paused: false,
            breakpoints,
            closures,
            observers: Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct Closures {
    pub tools: HashMap<String, ToolFn>,
    /// In the order of the gate's closure stages.
    pub gates: Vec<GateFn>,
}

pub(super) enum Actor {
    Model(Box<(Model, Meter)>),
    Agent(Box<Agent>),
    Hooked,
}

pub struct Driver {
    pub(super) journal: Journal,
    pub(super) workspace: Workspace,
    pub(super) protection: Protection,
    pub(super) control: Control,
    pub(super) setup: Setup,
    /// Opened models by spec. The judge has its own, under a key of its own.
    pub(super) actors: HashMap<String, Actor>,
    /// The answer that a resumed run brings to the question that it ended on.
    pub(super) answer: Option<Answer>,
    /// The turn that a hooked agent has just finished.
    pub(super) hooked_turn: Option<String>,
    pub(super) launcher: Launcher,
    pub(super) toolbox: Toolbox,
    pub(super) lock: Option<WorkdirLock>,
}

impl Driver {
    /// Runs until the run ends, a role has reported, or a hooked agent has to take its turn.
    pub async fn drive(&mut self) {
        loop {
            match self.advance().await {
                Ok(true) => {}
                Ok(false) => return self.journal.save_summary(),
                Err(error) => self.end(Reason::Error, &error.to_string()).await,
            }
        }
    }

    /// Takes one action, and says whether there may be more.
    async fn advance(&mut self) -> Result<bool> {
        let action = next(self.state());
        let awaits_hook = self.state().is_hooked() && self.hooked_turn.is_none();
        if action == Action::Rest || action == Action::Think && awaits_hook {
            return Ok(false);
        }
        if self.control_point(&action).await? {
            return Ok(true);
        }
        match action {
            Action::Record(event) => self.record(event)?,
            Action::Baseline => self.baseline()?,
            Action::Think => self.think().await?,
            Action::Call => self.call().await?,
            Action::CheckInvariants => self.check_invariants().await?,
            Action::RollBack => self.roll_back()?,
            Action::Verify => self.verify().await?,
            Action::Review(reviewer) => reviewer.rules().conduct(self).await?,
            Action::Revert => self.revert()?,
            Action::Limit(reason) => self.limit(reason).await?,
            Action::Fallback => self.fallback().await?,
            Action::End(ending) => self.finish(ending).await,
            Action::Rest => {}
        }
        Ok(true)
    }

    pub fn state(&self) -> &RunState {
        self.journal.state()
    }

    /// Closes the run's journal and lets go of its locks.
    pub fn into_state(self) -> RunState {
        self.journal.into_state()
    }

    pub fn conversation(&self) -> &Conversation {
        self.journal.conversation()
    }

    pub fn handle(&self) -> Handle {
        self.control.handle.clone()
    }

    /// A reader over everything recorded so far.
    pub fn reader(&self) -> Result<Reader> {
        Reader::load(self.journal.path())
    }

    /// Hands over the turn that a hooked agent has just finished.
    pub fn take_turn(&mut self, last_words: String) {
        self.hooked_turn = Some(last_words);
    }

    pub fn record(&mut self, event: Event) -> Result<()> {
        let record = self.journal.append(event)?;
        self.setup
            .observers
            .iter_mut()
            .for_each(|observer| observer(&record, self.journal.state()));
        Ok(())
    }

    pub fn note(&mut self, text: impl Into<String>) -> Result<()> {
        self.record(Event::Note { text: text.into() })
    }

    pub(super) fn stop(&mut self, reason: Reason, detail: impl Into<String>) -> Result<()> {
        self.record(Event::Stopping {
            reason,
            detail: detail.into(),
        })
    }

    pub(super) async fn limit(&mut self, reason: Reason) -> Result<()> {
        let detail = crate::state::describe_limit(self.state(), reason);
        let stands = !self.setup.attendance.is_attended()
            || matches!(
                self.ask(Question::Limit(reason)).await?,
                Some(Answer::No(_))
            );
        if stands {
            self.stop(reason, detail)
        } else {
            Ok(())
        }
    }

    /// Ends the run at once.
    pub async fn end(&mut self, reason: Reason, detail: &str) {
        let detail = self.journal.secrets().scrub(detail);
        self.finish(ending(self.state(), reason, &detail)).await;
    }

    /// Cannot fail: an ending that the disk has no room for is still this process's result.
    async fn finish(&mut self, ending: Ending) {
        if self.state().manifest.is_none() && self.workspace.baseline_is_ready() {
            let _ = self.baseline();
        }
        let changes = super::net_changes(self.workspace.objects(), self.state().files.drift())
            .unwrap_or_default();
        if self
            .record(Event::Ended {
                ending: ending.clone(),
                changes,
            })
            .is_err()
        {
            let event = Event::Ended {
                ending,
                changes: Vec::new(),
            };
            let record = self.journal.fold_unstored(event);
            self.setup
                .observers
                .iter_mut()
                .for_each(|observer| observer(&record, self.journal.state()));
        }
        self.journal.save_summary();
        self.lock = None;
        if let Some(notifying) = self.start_notification() {
            notifying.await;
        }
    }

    /// Starts the `--notify` command, if there is one. Dropping the future ends it.
    pub(super) fn start_notification(&self) -> Option<impl Future<Output = host::Output> + use<>> {
        let command = self.state().spec.notify.as_ref()?;
        let result =
            serde_json::to_string(&self.reader().ok()?.outcome_as(self.state()).ok()?).ok()?;
        let job = self.launcher.shell_job(JobKind::Notify, command);
        let spawned = self.launcher.spawn(job.piped_stdin());
        let mut process = spawned.or_log("start the notify command")?;
        process.send(result + "\n");
        Some(process.finish(Duration::from_secs(30), |_| {}))
    }

    /// Waits, with a countdown on the screen, unless a person or the time limit cuts it short.
    pub async fn wait(&mut self, why: &str, time: Duration) -> bool {
        self.control
            .handle
            .announce(why, Instant::now().checked_add(time));
        self.control.sleep(self.journal.state(), time).await
    }

    /// Runs a job where a person can watch and interrupt it. One that cannot start exits with 127.
    pub(super) async fn run_job(
        &mut self,
        job: Job,
        doing: &str,
        timeout_ms: u64,
    ) -> Result<Result<host::Output, Halt>> {
        let handle = self.handle();
        handle.announce(doing, None);
        let watch = |bytes: &[u8]| handle.append(&String::from_utf8_lossy(bytes));
        let work = self
            .launcher
            .run(job, Duration::from_millis(timeout_ms), watch);
        match self.control.guard(self.journal.state(), work).await {
            Ok(output) => Ok(Ok(output?)),
            Err(halt) => Ok(Err(halt)),
        }
    }
}
