//! Asks [`next`] what is due, and hands it to the part that does it.

use std::ops::ControlFlow;
use std::time::Duration;

use super::control::Handle;
use super::next::{self, Action, next};
use super::notifier::notify_in_background;
use super::workbench::Workbench;
use super::{action, steering};
use crate::domain::{Author, Ending, Event, Purpose, Reason, Result, Task};
use crate::model;
use crate::state::{Conversation, RunState};

/// A run that this process has taken up. [`start`](super::start) has the ways to get one.
pub struct Driver {
    pub(super) bench: Workbench,
}

/// Why [`Driver::work`] has returned.
pub enum Lull {
    /// The run waits for a task, for the turn of an outside agent, or for a watched agent.
    Waiting,
    /// All that is left is to [`finish`](Driver::finish) with this ending.
    End(Ending),
}

impl Driver {
    /// Runs until the run has ended, or waits for something from outside.
    pub async fn drive(&mut self) {
        if let Lull::End(ending) = self.work().await {
            self.finish(ending).await;
        }
    }

    /// Like [`Self::drive`], but stops short of the end, for a caller with last things to record.
    pub async fn work(&mut self) -> Lull {
        loop {
            match self.advance().await {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(lull)) => {
                    self.bench.recorder.save_summary();
                    return lull;
                }
                Err(error) => return Lull::End(self.ending(Reason::Error, &error.to_string())),
            }
        }
    }

    /// Takes one action, unless the person steps in first.
    async fn advance(&mut self) -> Result<ControlFlow<Lull>> {
        let bench = &mut self.bench;
        raise_alerts(bench)?;
        let due = next(bench.state());
        if due == Action::Think && !bench.actors.is_ready(bench.state()) {
            return Ok(ControlFlow::Break(Lull::Waiting));
        }
        if due != Action::Rest && steering::control_point(bench, &due).await?.is_break() {
            return Ok(ControlFlow::Continue(()));
        }
        match due {
            Action::Record(event) => bench.record(event)?,
            Action::Baseline => bench.await_baseline()?,
            Action::Brief => super::opening::brief(bench)?,
            Action::Restart => action::restart(bench)?,
            Action::HandOver(why) => action::hand_over(bench, why)?,
            Action::TakeOver(name) => action::take_over(bench, &name).await?,
            Action::Think => action::think(bench).await?,
            Action::Call => action::call(bench).await?,
            Action::CheckInvariants => action::check_invariants(bench).await?,
            Action::RollBack => action::roll_back(bench)?,
            Action::Verify => action::verify(bench).await?,
            Action::Confirm => action::confirm(bench).await?,
            Action::AskAboutDoubt => action::ask_about_doubt(bench).await?,
            Action::Review(reviewer) => reviewer.rules().conduct(bench).await?,
            Action::Revert => action::revert(bench).await?,
            Action::Unshelve => action::unshelve(bench)?,
            Action::Limit(reason) => action::reach_limit(bench, reason).await?,
            Action::Fallback => action::fallback(bench).await?,
            Action::End(ending) => return Ok(ControlFlow::Break(Lull::End(ending))),
            Action::Rest => return Ok(ControlFlow::Break(Lull::Waiting)),
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The ending that the run would have if it ended now, for this reason.
    pub fn ending(&self, reason: Reason, detail: &str) -> Ending {
        next::ending(self.state(), reason, &self.bench.recorder.scrub(detail))
    }

    /// Ends the run at once. Nothing may be recorded afterwards.
    pub async fn finish(&mut self, ending: Ending) {
        action::end(&mut self.bench, ending).await;
    }

    pub fn state(&self) -> &RunState {
        self.bench.state()
    }

    pub fn conversation(&self) -> &Conversation {
        self.bench.recorder.conversation()
    }

    /// For sending directives to the run, and watching it, from another thread.
    pub fn handle(&self) -> Handle {
        self.bench.control.handle().clone()
    }

    /// Closes the run's journal and lets go of its locks.
    pub fn into_state(self) -> RunState {
        self.bench.recorder.into_state()
    }
}

/// This is no rule of `next`, because a race's spend is in its ledger and not in the run's state.
pub(super) fn raise_alerts(bench: &mut Workbench) -> Result<()> {
    for alert in bench.account.take_alerts(bench.state())? {
        bench.record(Event::Alerted(alert))?;
        notify_in_background(bench);
    }
    Ok(())
}

/// What may be done from outside during a [`Lull`].
impl Driver {
    /// Gives the run its next task, and the model that is to work on it.
    pub async fn assign(&mut self, task: Task, model: &str) -> Result<()> {
        let bench = &mut self.bench;
        let name = model::located(model);
        let spec = &bench.recorder.state().spec;
        let model = bench
            .actors
            .info(&name, Purpose::Act, spec, &bench.launcher)
            .await?;
        bench.record(Event::ModelChosen {
            model,
            fresh: false,
        })?;
        bench.record(Event::Assigned { task })
    }

    /// Hands in the turn that an outside agent has just finished. The first binds the run to that
    /// agent's conversation.
    pub fn hand_in_turn(&mut self, conversation: &str, last_words: &str) -> Result<()> {
        if self.state().conversation_id.is_none() {
            let conversation = conversation.to_owned();
            self.bench.record(Event::Bound { conversation })?;
        }
        self.bench.actors.hand_in_turn(last_words);
        Ok(())
    }

    /// Records what an outside agent has changed in a turn that it will never hand in.
    ///
    /// Some of it may be the person's, and no gate is going to rest on it, so none is put back.
    pub fn record_unfinished_turn(&mut self) -> Result<()> {
        let bench = &mut self.bench;
        bench
            .checkpoints
            .take_as_found(&mut bench.recorder, Author::Model)
    }

    /// Writes a file of the caller's own. It is checkpointed, and no revert undoes it.
    pub fn write_file(&mut self, path: &str, text: &str) -> Result<()> {
        let bench = &mut self.bench;
        bench.checkpoints.write_own(&mut bench.recorder, path, text)
    }

    /// Moves such a file.
    pub fn move_file(&mut self, from: &str, to: &str) -> Result<()> {
        let bench = &mut self.bench;
        bench.checkpoints.move_own(&mut bench.recorder, from, to)
    }

    /// Records a remark for the person.
    pub fn remark(&mut self, text: impl Into<String>) -> Result<()> {
        self.bench.recorder.remark(text)
    }

    /// Waits, with a countdown on the screen, unless a person or the time limit cuts it short.
    pub async fn wait(&mut self, why: &str, time: Duration) {
        let bench = &mut self.bench;
        bench.control.wait(bench.recorder.state(), why, time).await;
    }
}
