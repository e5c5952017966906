//! Several steps in a row in which every call went wrong.

use super::{Detector, Fact, Findings};
use crate::domain::{Event, Speaker};
use crate::explain::FindingKind;
use crate::state::RunState;

/// Two tries at something are how anyone finds their way.
const STEPS_IN_A_ROW: usize = 3;

#[derive(Default)]
pub struct FailedCalls {
    /// The step and the title of the first failed call of each step in the run of them.
    failures: Vec<(usize, String)>,
    has_succeeded_in_this_step: bool,
}

impl Detector for FailedCalls {
    fn notice(&mut self, fact: &Fact, _state: &RunState, findings: &mut Findings) {
        let step = findings.step;
        match fact {
            Fact::Recorded(Event::StepStarted {}) => self.has_succeeded_in_this_step = false,
            Fact::Recorded(Event::Told {
                source: Speaker::Person,
                ..
            }) => self.failures.clear(),
            Fact::Called(finished) => {
                // Red tests are an answer, and so is a search that finds nothing.
                let is_an_answer = finished.command.as_ref().is_some_and(|command| {
                    command.looks_like_tests()
                        || command.programs().any(|(name, _)| is_a_query(name))
                });
                if !finished.status.is_failure() || is_an_answer {
                    self.has_succeeded_in_this_step = true;
                    self.failures.clear();
                } else if !self.has_succeeded_in_this_step
                    && self.failures.last().is_none_or(|(last, _)| *last != step)
                {
                    self.failures.push((step, finished.call.title()));
                }
            }
            Fact::Recorded(Event::StepEnded { .. }) => self.report(findings),
            _ => {}
        }
    }
}

impl FailedCalls {
    fn report(&self, findings: &mut Findings) {
        if let [(first, _), .., (last, _)] = &self.failures[..]
            && self.failures.len() >= STEPS_IN_A_ROW
        {
            let sentence = format!("every call failed, from step {first} to step {last}");
            let titles = self.failures.iter().map(|(_, title)| title);
            findings.update(
                FindingKind::FailedCalls
                    .at(*first, sentence)
                    .shown_by(titles),
            );
        }
    }
}

fn is_a_query(program: &str) -> bool {
    ["grep", "rg", "diff", "which"].contains(&program)
}
