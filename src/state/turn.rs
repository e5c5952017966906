//! How far the current step has got.
//!
//! ```text
//! Thinking ─► Acting ─► Calling ─► CheckingInvariants ─► Assessing ─► Closing ─► Closed
//!               ▲                    │          │
//!               └─── more calls ─────┘          └─► Violated ─► RolledBack
//! ```
//!
//! A phase that has nothing to do is passed over: a reply without calls goes straight to
//! `Assessing`, and only a program with invariants checks them. Step 0 has no model turn, and so
//! it is `Opening` where the others are `Thinking`.

use std::sync::Arc;

use serde_json::Value;

use crate::domain::{Call, CallStatus, Condition, Effect, Reply, StageKind};

/// The current step: its phase, and what has happened in it so far.
///
/// These facts outlast the step's end, until the next step begins.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    pub phase: Phase,
    /// The model's words and calls. Its reasoning is in the conversation.
    pub reply: Option<Reply>,
    /// By this reply the model says that it has finished.
    pub model_has_stopped: bool,
    /// Its calls were made from finished blocks, so they are whole even if the reply was cut off.
    pub is_in_blocks: bool,
    /// How many of the reply's calls have been answered.
    pub calls_done: usize,
    /// How the latest of them went.
    pub last_status: Option<CallStatus>,
    /// A call has failed, in this step or in an earlier one whose result came only now.
    pub has_a_failure: bool,
    /// The step is a sub-agent's or a side call, and no part of the run's own conversation.
    pub is_aside: bool,
    pub before_call: UndoPoint,
    /// The person has said yes to the pending call, or has written its arguments.
    pub(super) call_is_approved: bool,
    /// The process that began the running call is gone.
    pub(super) call_was_cut_off: bool,
    /// The model has changed a file.
    pub edited: bool,
    pub gate_runs: u32,
    /// For each run of the gate that counted for nothing, the files that changed during it.
    pub unsettled: Vec<Vec<String>>,
    /// The latest review to give its answer.
    pub last_review: Option<StageKind>,
    /// The ratchet has gone back to the best state.
    pub reverted: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Phase {
    /// Step 0 measures the work as it was found.
    #[default]
    Opening,
    /// The model has yet to reply.
    Thinking,
    /// A call of the reply waits to be run.
    Acting,
    /// That call has started.
    Calling(Effect),
    /// Something has run, and the program's invariants have not been checked since.
    CheckingInvariants,
    /// This invariant does not hold.
    Violated(Condition),
    /// The call that broke this invariant has been undone.
    RolledBack(Condition),
    /// All calls are answered. The gate, the ratchet and the reviews have their say.
    Assessing,
    /// The model has been given the step's last word, so all that is left is to close it.
    Closing(LastWord),
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LastWord {
    Nudge,
    /// It is still to be written, from the files that the new conversation starts with.
    Restart,
    RedTeamRound,
}

/// Where a rollback goes back to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UndoPoint {
    /// A position in the file log.
    pub mark: usize,
    /// The program's state.
    pub vars: Arc<Value>,
}

impl Turn {
    pub fn is_open(&self) -> bool {
        self.phase != Phase::Closed
    }

    pub fn is_restarting(&self) -> bool {
        self.phase == Phase::Closing(LastWord::Restart)
    }

    /// The first call of the reply that has no answer yet.
    pub fn pending_call(&self) -> Option<&Call> {
        if !self.is_open() {
            return None;
        }
        self.reply.as_ref()?.calls.get(self.calls_done)
    }

    pub(super) fn begin(before_call: UndoPoint) -> Self {
        Self {
            phase: Phase::Thinking,
            before_call,
            ..Self::default()
        }
    }

    pub(super) fn replied(&mut self, reply: &Reply) {
        self.reply = Some(Reply {
            text: reply.text.clone(),
            calls: reply.calls.clone(),
            cut_off: reply.cut_off,
            unplaced: reply.unplaced.clone(),
            ..Reply::default()
        });
        self.return_to_work();
    }

    pub(super) fn call_edited(&mut self, arguments: &Value) {
        if let Some(reply) = &mut self.reply
            && let Some(call) = reply.calls.get_mut(self.calls_done)
        {
            call.arguments = arguments.clone();
            self.call_is_approved = true;
        }
    }

    pub(super) fn call_finished(&mut self, status: CallStatus) {
        self.calls_done += 1;
        self.call_is_approved = false;
        self.call_was_cut_off = false;
        self.last_status = Some(status);
        self.has_a_failure |= status.is_failure();
        // A person may skip a call while the one before still waits for its invariants.
        if matches!(self.phase, Phase::Acting | Phase::Calling(_)) {
            self.return_to_work();
        }
    }

    pub(super) fn invariants_checked(&mut self, invariants: &[Condition]) {
        match invariants.iter().find(|invariant| !invariant.holds) {
            Some(broken) => self.enter(Phase::Violated(broken.clone())),
            None => self.return_to_work(),
        }
    }

    /// The reply's other calls were planned on top of the one that was undone, so none is run.
    pub(super) fn rolled_back(&mut self) {
        if let Phase::Violated(broken) = &self.phase {
            self.phase = Phase::RolledBack(broken.clone());
        }
        self.calls_done = self.reply.as_ref().map_or(0, |reply| reply.calls.len());
    }

    /// Lets a run that had ended on an invariant go on.
    pub(super) fn reopen(&mut self) {
        match self.phase {
            // At the start there is no call to undo. The person may have put things right since.
            Phase::Violated(_) if self.reply.is_none() => self.enter(Phase::CheckingInvariants),
            Phase::RolledBack(_) => self.return_to_work(),
            _ => {}
        }
    }

    /// A closed step stays closed, whatever a foreign trace has after it.
    pub(super) fn enter(&mut self, phase: Phase) {
        if self.is_open() {
            self.phase = phase;
        }
    }

    fn return_to_work(&mut self) {
        let phase = if self.reply.is_none() {
            Phase::Opening
        } else if self.pending_call().is_some() {
            Phase::Acting
        } else {
            Phase::Assessing
        };
        self.enter(phase);
    }
}
