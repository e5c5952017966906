//! What happens next, as a pure function of the run's state.
//!
//! Nothing about a run's progress lives anywhere else, so it goes on from any prefix of its
//! journal. The driver asks again after every action, which means that a rule here never plans
//! ahead: it only has to name the one thing that is due now.
//!
//! [`next`] hands over by where the run stands:
//!
//! - `step.rs` takes a step from the model's turn through its calls,
//! - `assess.rs` has the gate and the ratchet look at the work, and closes the step,
//! - `accept.rs` takes green work through the reviews to done,
//! - `restart.rs` gives a model that is stuck a new conversation,
//! - `wind_down.rs` tidies up after a reason to stop has been found,
//! - `watched.rs` takes the place of all those in a run that only watches an agent,
//! - `ending.rs` puts that reason into words, and `advice.rs` adds what the person should know.
//!
//! Four rules end in done, each only [once confirmed](Action::once_confirmed): `accept`, the end of
//! a watched agent, and in `wind_down.rs` the one for secured work and the one for checks that
//! pass at a limit. Outside the engine there is one more way, since a prompt cycle without a gate
//! takes its runner's word, and says so in its evidence.
//!
//! Each rule has a row in the tables under `tests`.

mod accept;
mod advice;
mod assess;
mod ending;
mod ladder;
mod restart;
mod step;
#[cfg(test)]
mod tests;
mod watched;
mod wind_down;

pub use ending::ending;
pub use ladder::successor;

use super::review::Reviewer;
use super::words;
use crate::domain::{Activity, CallStatus, Ending, Event, Reason, Usd};
use crate::state::RunState;

#[derive(Debug, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "there is one action at a time, and it is never stored"
)]
pub enum Action {
    /// The decision is itself the whole effect.
    Record(Event),
    /// Wait for the first checkpoint.
    Baseline,
    /// Show the model the project.
    Brief,
    /// End the model's conversation, for a new one.
    Restart,
    /// Give the actor its turn.
    Think,
    /// Run the reply's pending call.
    Call,
    CheckInvariants,
    /// Undo the call that broke an invariant.
    RollBack,
    /// Start afresh with the next model, for this reason.
    HandOver(String),
    /// Seat the model of this name, to which the run has been handed over.
    TakeOver(String),
    /// Run the gate's checks.
    Verify,
    /// Hold a green verdict against the original tests, and find its proof.
    Confirm,
    AskAboutDoubt,
    Review(Reviewer),
    /// Go back to the best state, or to the last green one.
    Revert,
    /// Bring back the work that was set aside when the run ended.
    Unshelve,
    /// Stop at this limit, unless a person is there and raises it.
    Limit(Reason),
    /// Give the model a program's fallback as its last turn.
    Fallback,
    End(Ending),
    /// The run has ended, or waits to be assigned a task.
    Rest,
}

pub fn next(state: &RunState) -> Action {
    if state.ending.is_some() {
        return Action::Rest;
    }
    if state.spec.is_watched() {
        return watched::advance(state);
    }
    // The driver never asks while a request or a call is under way. One that is open here was
    // left by a process that died.
    if let Some(request) = &state.in_flight {
        return write_off_request(request.reserved);
    }
    if state.call_is_running() {
        return write_off_call(state);
    }
    match &state.stopping {
        Some(stopping) if ladder::prevents(stopping, state) => {
            Action::HandOver(format!("{} stalled: {}", state.model.spec, stopping.detail))
        }
        Some(stopping) => wind_down::wind_down(state, stopping),
        None => step::advance(state),
    }
}

/// The provider may have billed the request, so all that was reserved for it counts as spent.
fn write_off_request(reserved: Option<Usd>) -> Action {
    Action::Record(Event::RequestFailed {
        error: "the process ended while a reply was awaited".to_owned(),
        partial: String::new(),
        cost: reserved,
        cost_is_known: false,
        retry: false,
    })
}

/// The call may have done its work, so it is not run again. The model is told to go and look.
fn write_off_call(state: &RunState) -> Action {
    let id = state.pending_call().map(|call| call.id.clone());
    Action::Record(Event::CallFinished {
        status: CallStatus::Failed,
        id: id.unwrap_or_default(),
        output: words::OUTCOME_UNKNOWN.to_owned(),
        ms: 0,
        whole: None,
    })
}

impl Action {
    /// Begins to wind the run down.
    fn stop(reason: Reason, detail: impl Into<String>) -> Self {
        Self::Record(Event::Stopping {
            reason,
            detail: detail.into(),
        })
    }

    /// Work that takes time is not begun once the time limit is reached. Bookkeeping still is,
    /// so a step whose gate has just passed can end the run as done.
    pub(super) fn if_time_allows(self, state: &RunState) -> Self {
        if state.spec.limits.time_is_spent(state.totals.elapsed_ms) {
            Self::Limit(Reason::Timeout)
        } else {
            self
        }
    }

    /// Green work goes no further until the original tests have confirmed it.
    fn once_confirmed(self, state: &RunState) -> Self {
        if state.spec.gate.is_empty() || state.gate.proof.is_some() {
            self
        } else {
            Self::Confirm
        }
    }

    /// The first checkpoint is taken in the background while the model thinks. It is waited for
    /// only by an action that could change a file.
    pub(super) fn after_baseline(self, state: &RunState) -> Self {
        if state.manifest.is_none() {
            Self::Baseline
        } else {
            self
        }
    }

    /// A model only talks, but an agent can change files during its turn.
    fn for_actor(self, state: &RunState) -> Self {
        if state.model.is_agent() {
            self.after_baseline(state)
        } else {
            self
        }
    }

    /// What a person would call this action, if it is one that a run can pause before.
    pub(super) fn activity(&self, state: &RunState) -> Option<Activity> {
        match self {
            Self::Think => Some(Activity::Think),
            Self::Call => Some(Activity::Act),
            // A run that starts paused shows its first verdict.
            Self::Verify if state.step() > 0 => Some(Activity::Verify),
            Self::Review(reviewer) => reviewer.rules().activity(),
            Self::Revert => Some(Activity::Revert),
            _ => None,
        }
    }
}
