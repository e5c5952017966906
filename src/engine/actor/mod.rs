//! Whoever takes a turn: a model, an agent CLI, or an agent that drives us from outside.
//!
//! An actor owns its turn, from the first event of the step to the reply. Afterwards the state
//! looks the same whoever it was. What `next` has to know of an actor, the actor states in its
//! [`ModelInfo`], which is recorded when it is chosen.

mod agent;
mod blocks;
mod masking;
mod meter;
mod model;
mod outage;
mod outside;
mod patience;
mod roster;

use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;

pub use roster::{Actors, check_price_is_known};

use self::patience::Delay;
use super::budget::Account;
use super::checkpoints::Checkpoints;
use super::control::{Control, Waited};
use super::quote::Loss;
use super::recorder::Recorder;
use super::workbench::Workbench;
use crate::domain::{Error, Event, ModelInfo, Purpose, Result, ToolDef, units};
use crate::host::Launcher;
use crate::state::Conversation;

/// Stands in for an agent's last words, since an empty reply would not count as a stop.
const NO_WORDS: &str = "(stopped without a word)";

const WAIT_WORTH_A_REMARK: Duration = Duration::from_secs(15);

#[async_trait(?Send)]
trait Actor {
    fn info(&self) -> &ModelInfo;

    /// Answers the request, and records the reply or why there is none.
    async fn take_turn(&mut self, request: &Request, context: &mut TurnContext) -> Result<TurnEnd>;

    /// False while the run has to wait for this actor to call on us.
    fn is_ready(&self) -> bool {
        true
    }
}

/// What an actor is asked.
pub struct Request {
    pub purpose: Purpose,
    pub system: String,
    pub tools: Vec<ToolDef>,
    /// A conversation of its own. Without one, the request continues the run's.
    pub aside: Option<Conversation>,
    /// A JSON schema that the reply should follow.
    pub format: Option<Value>,
}

#[derive(Debug)]
pub enum TurnEnd {
    Replied,
    /// A person or the time limit cut it short.
    Interrupted,
    /// Nothing was sent, because what is left of the budget would not pay for it.
    OverBudget,
    /// An outage, a limit or a lack of credit keeps this actor from answering.
    OutOfReach(Error),
}

/// The parts of the run that an actor is lent for its turn.
struct TurnContext<'run> {
    recorder: &'run mut Recorder,
    control: &'run mut Control,
    checkpoints: &'run mut Checkpoints,
    launcher: &'run Launcher,
    account: &'run Account,
}

/// What happens after a request has failed.
#[derive(Clone, Copy, PartialEq)]
enum Sequel {
    Retry,
    GiveUp,
}

/// Has the model or agent of this name answer a request.
pub async fn take_turn(bench: &mut Workbench, name: &str, request: &Request) -> Result<TurnEnd> {
    let spec = &bench.recorder.state().spec;
    let actor = bench
        .actors
        .get(name, request.purpose, spec, &bench.launcher)
        .await?;
    let mut context = TurnContext {
        recorder: &mut bench.recorder,
        control: &mut bench.control,
        checkpoints: &mut bench.checkpoints,
        launcher: &bench.launcher,
        account: &bench.account,
    };
    let end = actor.take_turn(request, &mut context).await;
    bench.account.release(bench.recorder.state());
    end
}

impl Request {
    fn conversation<'a>(&'a self, recorder: &'a Recorder) -> &'a Conversation {
        self.aside.as_ref().unwrap_or(recorder.conversation())
    }

    fn continues_the_run(&self) -> bool {
        self.aside.is_none()
    }
}

impl TurnContext<'_> {
    /// A step begins only once its request is sure to be sent, so a run that is out of money does
    /// not end on an empty step. A retry stays in the same step.
    fn open_step(&mut self, purpose: Purpose) -> Result<()> {
        if purpose == Purpose::Act && !self.recorder.state().step_is_open() {
            self.recorder.record(Event::StepStarted {})?;
        }
        Ok(())
    }

    /// Records that the request in flight has no reply, with whatever had arrived of one.
    fn write_off(&mut self, error: &str, loss: Loss, sequel: Sequel) -> Result<()> {
        let partial = self.control.handle().live().text.clone();
        self.recorder.record(Event::RequestFailed {
            error: error.to_owned(),
            partial,
            cost: loss.cost(),
            cost_is_known: loss.is_known(),
            retry: sequel == Sequel::Retry,
        })?;
        self.account.release(self.recorder.state());
        Ok(())
    }

    async fn wait(&mut self, delay: &Delay) -> Result<Waited> {
        // Lines that are printed have no countdown, and the run would seem to hang.
        if delay.time >= WAIT_WORTH_A_REMARK {
            let time = units::duration(units::millis(delay.time));
            self.recorder.remark(format!("{} in {time}", delay.why))?;
        }
        let state = self.recorder.state();
        let waited = self.control.wait(state, &delay.why, delay.time).await;
        // The run's clock moves only with an event, and `next` has to see if the time is up.
        if waited == Waited::CutShort {
            self.recorder.remark("the wait was cut short")?;
        }
        Ok(waited)
    }
}
