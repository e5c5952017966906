//! The human gate: a person sees the work when the model says that it is ready for them.

use async_trait::async_trait;

use super::{Review, ReviewStatus, Reviewer};
use crate::domain::{Answer, Author, Event, Question, Reply, Result, Spec, StageKind, StageResult};
use crate::engine::next::Action;
use crate::engine::workbench::Workbench;
use crate::engine::{steering, words};
use crate::state::RunState;

pub struct PersonReview;

#[async_trait(?Send)]
impl Review for PersonReview {
    fn is_required(&self, spec: &Spec) -> bool {
        spec.human_gate
    }

    fn status(&self, state: &RunState, reply: &Reply) -> ReviewStatus {
        let gate = &state.gate;
        // An answer counts only in the step that it was given in, and for the files that they saw.
        if state.turn.last_review == Some(StageKind::Human) {
            if gate.is_held_up_by(StageKind::Human) {
                return ReviewStatus::Withheld;
            }
            if gate.has(StageKind::Human) && !gate.stale {
                return ReviewStatus::Passed;
            }
        }
        if reply.text.contains(words::READY) {
            ReviewStatus::Awaits(Action::Review(Reviewer::Person))
        } else {
            ReviewStatus::Withheld
        }
    }

    async fn conduct(&self, bench: &mut Workbench) -> Result<()> {
        let Some(answer) = steering::ask(bench, Question::Review).await? else {
            return Ok(());
        };
        let stage = stage_for(answer);
        bench.record(Event::Reviewed { stage })?;
        // This comes second, so that edits made during the review leave the answer stale.
        bench.checkpoint(Author::Person)
    }
}

fn stage_for(answer: Answer) -> StageResult {
    let mut stage = StageResult {
        kind: StageKind::Human,
        name: "review".into(),
        ..StageResult::default()
    };
    match answer {
        Answer::Yes | Answer::Always => stage.passed = true,
        Answer::No(note) | Answer::Text(note) => {
            stage.feedback = format!("A person rejected the work. {note}");
            stage.output = note;
        }
    }
    stage
}
