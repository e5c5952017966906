//! Everything about one step, folded from its own events when someone looks at it.

use super::Remark;
use crate::domain::{
    Author, Call, CallStatus, Change, Condition, Event, Inner, Purpose, Reply, Status, Verdict,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detail {
    pub reply: Option<Reply>,
    /// What an agent did inside the step.
    pub inner: Vec<Inner>,
    pub calls: Vec<CallDetail>,
    /// The verdict on the step's own work, even if that work was then reverted.
    pub verdict: Option<Verdict>,
    pub invariants: Vec<Condition>,
    pub until: Option<Condition>,
    pub changes: Vec<(Author, Change)>,
    /// The whole run's net changes, in the step that ends it.
    pub net_changes: Option<Vec<Change>>,
    /// What the engine and the person did around the step.
    pub remarks: Vec<Remark>,
    /// How many of them came before the reply.
    pub early_remarks: usize,
    /// What the model was told after the step.
    pub told: Vec<String>,
    /// The report of the task that this step finished.
    pub report: Option<String>,
    /// The ratchet went back to the best state.
    pub revert: bool,
    /// The model said that it had finished, and was sent back by a gate that is not green.
    pub stop_refused: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallDetail {
    pub call: Call,
    pub started: bool,
    /// This and the output are `None` until the call has finished.
    pub status: Option<CallStatus>,
    pub output: Option<String>,
    /// All of the output, when the model was shown only a part.
    pub whole: Option<String>,
    pub ms: u64,
}

impl Detail {
    pub fn apply(&mut self, event: &Event) {
        if let Some(remark) = Remark::of(event) {
            // A confirmation that fails is tried once more, which is not worth a second line.
            let is_swap = matches!(event, Event::Changed { by, .. } if by.is_swap());
            if !is_swap || self.remarks.last() != Some(&remark) {
                self.remarks.push(remark);
            }
        }
        match event {
            Event::Replied {
                purpose: Purpose::Act,
                reply,
                ..
            } => self.replied(reply),
            Event::Inner(inner) => self.inner.push(inner.clone()),
            Event::CallEdited { .. } | Event::CallStarted { .. } | Event::CallFinished { .. } => {
                if let Some(pending) = self.calls.iter_mut().find(|call| call.status.is_none()) {
                    pending.apply(event);
                }
            }
            Event::Changed { by, changes } if !by.is_swap() => {
                for change in changes {
                    self.changes.push((*by, change.clone()));
                }
            }
            Event::InvariantsChecked { invariants } => self.invariants = invariants.clone(),
            Event::Verified { verdict, until } if !self.revert => {
                self.verdict = Some(verdict.clone());
                self.until = until.clone();
            }
            Event::Reviewed { stage } => {
                let verdict = self.verdict.get_or_insert_default();
                verdict.stages.push(stage.clone());
            }
            Event::DoubtAccepted {} if !self.revert => self.doubt_accepted(),
            Event::Reverted { message, .. } => {
                self.revert = true;
                self.told
                    .extend(Some(message.clone()).filter(|it| !it.is_empty()));
            }
            Event::Unshelved { message, .. } => {
                self.revert = false;
                self.told.push(message.clone());
            }
            Event::StepEnded {
                message: Some(message),
                verdict,
            } => {
                self.stop_refused = *verdict && self.reply.as_ref().is_some_and(Reply::is_final);
                self.told.push(message.clone());
            }
            Event::Told { text: message, .. }
            | Event::Nudged { message }
            | Event::RoundStarted { message, .. } => self.told.push(message.clone()),
            Event::Briefed { opening } => {
                let instructions = opening.instructions.as_ref();
                self.told.extend(instructions.map(|it| it.message()));
                let overview = Some(opening.overview.clone());
                self.told.extend(overview.filter(|text| !text.is_empty()));
            }
            Event::Reported { report, .. } => self.report = Some(report.clone()),
            Event::Ended { changes, .. } => self.net_changes = Some(changes.clone()),
            _ => {}
        }
    }

    /// The event has to be about this step, although it stands among those of a later one.
    pub fn apply_late_result(&mut self, event: &Event) {
        if let Event::LateResult {
            call,
            status,
            output,
            ..
        } = event
            && let Some(made) = self.calls.get_mut(*call)
        {
            made.status = Some(*status);
            made.output = Some(output.clone());
        }
    }

    fn doubt_accepted(&mut self) {
        for stage in self.verdict.iter_mut().flat_map(|it| &mut it.stages) {
            stage.passed |= stage.status() == Status::Doubted;
        }
    }

    fn replied(&mut self, reply: &Reply) {
        self.calls = reply.calls.iter().map(CallDetail::pending).collect();
        self.reply = Some(reply.clone());
        self.told.extend_from_slice(&reply.unplaced);
        self.early_remarks = self.remarks.len();
    }
}

impl CallDetail {
    fn pending(call: &Call) -> Self {
        Self {
            call: call.clone(),
            ..Self::default()
        }
    }

    fn apply(&mut self, event: &Event) {
        match event {
            Event::CallEdited { arguments } => self.call.arguments = arguments.clone(),
            Event::CallStarted { .. } => self.started = true,
            Event::CallFinished {
                status,
                output,
                ms,
                whole,
                ..
            } => {
                self.status = Some(*status);
                self.output = Some(output.clone());
                self.whole = whole.clone();
                self.ms = *ms;
            }
            _ => {}
        }
    }
}
