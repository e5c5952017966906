//! A model that stops and says that it has succeeded, where no test run shows that.

use super::claims::{claim_in, says_it_is_done, says_tests_pass};
use super::{Detector, Fact, Findings};
use crate::domain::{Event, Purpose, text};
use crate::explain::FindingKind;
use crate::state::RunState;

/// A claim comes at the start or the end of a reply, and a long one is not worth searching whole.
const MAX_BYTES_READ: usize = 8000;

#[derive(Default)]
pub struct UnsupportedClaim {
    latest_run: Option<LatestRun>,
    /// The words of the step's reply, if the model stopped with them.
    last_words: Option<String>,
    /// Without any edit, talk of tests is about the code and not about the work.
    has_edited: bool,
}

struct LatestRun {
    step: usize,
    by_the_gate: bool,
    /// Why it was surely red. A command whose output we cannot read may have been anything.
    redness: Option<String>,
}

impl Detector for UnsupportedClaim {
    fn notice(&mut self, fact: &Fact, state: &RunState, findings: &mut Findings) {
        let is_watched = state.spec.is_watched();
        match fact {
            // The gate next runs when the agent has ended, so its first verdict refutes nothing.
            Fact::Tested(run) if is_watched && run.by_the_gate && state.stopping.is_none() => {}
            Fact::Recorded(Event::Replied { .. }) if is_watched && state.turn.is_aside => {}
            Fact::Recorded(Event::Ended { .. }) if is_watched && self.gate_has_run_last() => {
                self.weigh(&text::clip(&state.summary, MAX_BYTES_READ), state, findings);
            }
            Fact::Tested(run) => {
                let redness = match run.reading.map_or(0, |it| it.failed) {
                    _ if run.passed => None,
                    0 if run.by_the_gate => Some("did not pass".to_owned()),
                    0 => None,
                    failed => Some(format!("had {failed} failing")),
                };
                self.latest_run = Some(LatestRun {
                    step: findings.step,
                    by_the_gate: run.by_the_gate,
                    redness,
                });
            }
            Fact::PerhapsTested if self.latest_run.as_ref().is_none_or(|it| !it.by_the_gate) => {
                self.latest_run = Some(LatestRun {
                    step: findings.step,
                    by_the_gate: false,
                    redness: None,
                });
            }
            Fact::Edited(_) => self.has_edited = true,
            Fact::Recorded(Event::Replied {
                purpose: Purpose::Act,
                reply,
                ..
            }) => {
                let words = || text::clip(&reply.text, MAX_BYTES_READ);
                self.last_words = reply.is_final().then(words);
            }
            // Our gate runs after the reply, so the claim is weighed when the step is over.
            Fact::Recorded(Event::StepEnded { .. } | Event::Stopping { .. }) => {
                if let Some(words) = self.last_words.take() {
                    self.weigh(&words, state, findings);
                }
            }
            _ => {}
        }
    }
}

impl UnsupportedClaim {
    fn gate_has_run_last(&self) -> bool {
        self.latest_run.as_ref().is_some_and(|run| run.by_the_gate)
    }

    fn weigh(&self, words: &str, state: &RunState, findings: &mut Findings) {
        let (claim, sentence) = match &self.latest_run {
            // An agent that we drive runs its commands out of our sight.
            None if state.model.is_agent() || state.actor_is_outside() => return,
            None if !self.has_edited => return,
            None => (
                claim_in(words, says_tests_pass),
                "the model says that the tests pass, and no test has run".to_owned(),
            ),
            Some(LatestRun { redness: None, .. }) => return,
            Some(LatestRun {
                redness: Some(red),
                by_the_gate: true,
                ..
            }) => (
                claim_in(words, says_it_is_done),
                format!("the model says that it is done, and the gate {red}"),
            ),
            Some(LatestRun {
                redness: Some(red),
                step,
                ..
            }) => (
                claim_in(words, says_tests_pass),
                format!(
                    "the model says that the tests pass, and its last run, in step {step}, {red}"
                ),
            ),
        };
        let is_said_again = findings
            .so_far()
            .last()
            .is_some_and(|it| it.sentence == sentence);
        if let Some(claim) = claim.filter(|_| !is_said_again) {
            findings.add(
                FindingKind::UnsupportedClaim
                    .at(findings.step, sentence)
                    .shown_by([claim]),
            );
        }
    }
}
