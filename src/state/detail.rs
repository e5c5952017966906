//! Everything about one step, folded from its own events when someone looks at it.

use crate::domain::{
    Answer, Author, Call, CallStatus, Change, Condition, Event, Inner, Purpose, Question, Reply,
    Speaker, StageKind, Verdict, text, units,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Detail {
    pub reply: Option<Reply>,
    pub inner: Vec<Inner>,
    pub calls: Vec<CallDetail>,
    pub verdict: Option<Verdict>,
    pub invariants: Vec<Condition>,
    pub until: Option<Condition>,
    pub changes: Vec<(Author, Change)>,
    /// The whole run's net changes, in the step that ends it.
    pub net_changes: Option<Vec<Change>>,
    /// What the engine and the person did around the step, in words.
    pub remarks: Vec<Remark>,
    /// How many of them came before the reply.
    pub early_remarks: usize,
    /// What the model was told after the step.
    pub told: Vec<String>,
    pub report: Option<String>,
    pub revert: bool,
    /// The model said that it had finished, and was sent back by a red gate.
    pub stop_refused: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallDetail {
    pub call: Call,
    pub started: bool,
    /// `None` until the call has finished.
    pub status: Option<CallStatus>,
    pub output: Option<String>,
    pub whole: Option<String>,
    pub ms: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub label: &'static str,
    pub text: String,
    pub by_person: bool,
}

impl Detail {
    pub fn apply(&mut self, event: &Event) {
        self.remarks.extend(Self::remark(event));
        if let Event::StepEnded { verdict: true, .. } = event {
            self.stop_refused = self.reply.as_ref().is_some_and(Reply::is_final);
        }
        let pending = self.calls.iter_mut().find(|call| call.output.is_none());
        match (event, pending) {
            (
                Event::Replied {
                    purpose: Purpose::Act,
                    reply,
                    ..
                },
                _,
            ) => {
                let call = |call: &Call| CallDetail {
                    call: call.clone(),
                    ..CallDetail::default()
                };
                self.calls = reply.calls.iter().map(call).collect();
                (self.reply, self.early_remarks) = (Some(reply.clone()), self.remarks.len());
            }
            (Event::Inner(inner), _) => self.inner.push(inner.clone()),
            (Event::CallEdited { arguments }, Some(call)) => {
                call.call.arguments = arguments.clone()
            }
            (Event::CallStarted { .. }, Some(call)) => call.started = true,
            (
                Event::CallFinished {
                    status,
                    output,
                    ms,
                    whole,
                    ..
                },
                Some(call),
            ) => {
                call.status = Some(*status);
                (call.output, call.ms, call.whole) = (Some(output.clone()), *ms, whole.clone());
            }
            (Event::Changed { by, changes }, _) if !by.is_swap() => {
                self.changes
                    .extend(changes.iter().map(|change| (*by, change.clone())));
            }
            (Event::InvariantsChecked { invariants }, _) => self.invariants = invariants.clone(),
            (Event::Verified { verdict, until }, _) if !self.revert => {
                (self.verdict, self.until) = (Some(verdict.clone()), until.clone());
            }
            (Event::Reviewed { stage }, _) => self
                .verdict
                .get_or_insert_default()
                .stages
                .push(stage.clone()),
            (Event::Reverted { message, .. }, _) => {
                self.revert = true;
                self.told.push(message.clone());
            }
            (
                Event::StepEnded {
                    message: Some(text),
                    ..
                }
                | Event::Told { text, .. }
                | Event::Nudged { message: text }
                | Event::RoundStarted { message: text, .. },
                _,
            ) => self.told.push(text.clone()),
            (Event::Reported { report, .. }, _) => self.report = Some(report.clone()),
            (Event::Ended { changes, .. }, _) => self.net_changes = Some(changes.clone()),
            _ => {}
        }
    }

    /// The event in words, if it is one that the timeline mentions beside the step's own phases.
    pub fn remark(event: &Event) -> Option<Remark> {
        let paths =
            |changes: &[Change]| text::some_of(changes.iter().map(|change| &change.path), 6);
        let (label, text) = match event {
            Event::Note { text } => ("note", text.clone()),
            Event::Baseline { protected, .. } if !protected.is_empty() => {
                ("protected", text::some_of(protected, 12))
            }
            Event::Forked { parent, .. } => (
                "forked",
                format!("from step {} of run {}", parent.step, parent.run),
            ),
            Event::ModelChosen { model, fresh: true } => {
                ("model", format!("switched to {}", model.label()))
            }
            Event::RequestFailed {
                error, retry: true, ..
            } => ("retry", error.clone()),
            Event::RequestFailed { error, .. } => ("no reply", error.clone()),
            Event::Masked { exchanges, dropped } => {
                let gone = if *dropped > 0 {
                    format!(", and left out the oldest {dropped}")
                } else {
                    String::new()
                };
                (
                    "context",
                    format!(
                        "masked the observations of {}{gone}",
                        units::plural(*exchanges, "older step")
                    ),
                )
            }
            Event::Changed {
                by: Author::Person,
                changes,
            } => ("you", format!("edited {}", paths(changes))),
            Event::Changed {
                by: Author::Protection,
                changes,
            } => (
                "restored",
                format!(
                    "protected: {} (--unprotect allows the change)",
                    paths(changes)
                ),
            ),
            Event::Changed {
                by: Author::SetAside,
                changes,
            } => (
                "confirm",
                format!("the gate runs again with the original {}", paths(changes)),
            ),
            Event::Reverted { to_step, kept, .. } => {
                let kept = if kept.is_empty() {
                    String::new()
                } else {
                    format!(", except your own changes to {}", text::some_of(kept, 6))
                };
                (
                    "reverted",
                    format!("files are back at step {to_step}{kept}"),
                )
            }
            Event::RolledBack { .. } => (
                "reverted",
                "an invariant broke, so the call was rolled back".to_owned(),
            ),
            Event::Nudged { .. } => (
                "nudge",
                "the model repeats itself, and was told to change course".to_owned(),
            ),
            Event::RoundStarted { round, clean, .. } => {
                ("red team", format!("round {round}, {clean} clean so far"))
            }
            Event::RedTeamPassed {} => ("red team", "found nothing more".to_owned()),
            Event::Told {
                source: Speaker::Person,
                text,
            } => ("you", text.clone()),
            Event::StateSet {
                by: Author::Person, ..
            } => ("you", "changed the state".to_owned()),
            Event::CallEdited { .. } => ("you", "edited the call's arguments".to_owned()),
            Event::LimitsSet { limits } => ("you", format!("set {}", limits.conditions())),
            Event::Asked {
                question: Question::Model(question),
            } => ("question", question.clone()),
            Event::Answered {
                answer: Answer::No(note),
            } => ("you", format!("said no. {note}").trim().to_owned()),
            Event::Reviewed { stage } if stage.kind == StageKind::Human && stage.passed => {
                ("you", "approved".into())
            }
            _ => return None,
        };
        Some(Remark {
            label,
            text,
            by_person: label == "you",
        })
    }
}
