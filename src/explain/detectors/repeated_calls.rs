//! The same call with the same result, again and again, while nothing else has changed.

use foldhash::HashMap;

use super::{Detector, Fact, Findings};
use crate::domain::{Event, Speaker};
use crate::explain::FindingKind;
use crate::explain::witness::FinishedCall;
use crate::state::RunState;

/// A second look is often only a check.
const TIMES: usize = 3;
/// A model that has made this many other calls since is not going round in circles.
const MAX_REMEMBERED: usize = 64;
/// Parts of the names of tools and commands that are meant to be called until something happens.
const SIGNS_OF_WAITING: [&str; 10] = [
    "sleep",
    "wait",
    "output",
    "stdin",
    "poll",
    "read_bash",
    "mcp",
    "browser",
    "curl",
    "kubectl",
];

#[derive(Default)]
pub struct RepeatedCalls {
    /// By fingerprint, the steps in which each call was made since anything last changed.
    made: HashMap<u64, Vec<usize>>,
}

impl Detector for RepeatedCalls {
    fn notice(&mut self, fact: &Fact, _state: &RunState, findings: &mut Findings) {
        match fact {
            Fact::Called(finished) => self.called(finished, findings),
            Fact::Recorded(
                Event::Changed { .. }
                | Event::Masked { .. }
                | Event::Restarted { .. }
                | Event::Assigned { .. }
                | Event::Told {
                    source: Speaker::Person,
                    ..
                },
            ) => self.made.clear(),
            _ => {}
        }
    }
}

impl RepeatedCalls {
    fn called(&mut self, finished: &FinishedCall, findings: &mut Findings) {
        // In another tool's trace, nothing says what a command has changed.
        let is_new = !self.made.contains_key(&finished.fingerprint);
        if is_new && (finished.command.is_some() || self.made.len() == MAX_REMEMBERED) {
            self.made.clear();
        }
        let steps = self.made.entry(finished.fingerprint).or_default();
        if steps.last() != Some(&findings.step) {
            steps.push(findings.step);
        }
        if steps.len() >= TIMES && !is_waiting(finished) {
            let (title, times) = (finished.call.title(), steps.len());
            let sentence = format!("`{title}` was called {times} times, with the same result");
            let finding = FindingKind::RepeatedCalls.at(steps[1], sentence);
            findings.update(finding.shown_by(steps.iter().map(|step| format!("step {step}"))));
        }
    }
}

fn is_waiting(finished: &FinishedCall) -> bool {
    let has_a_sign = |name: &str| {
        SIGNS_OF_WAITING
            .iter()
            .any(|it| name.to_lowercase().contains(it))
    };
    match &finished.command {
        Some(command) => {
            command.line.trim().is_empty()
                || command
                    .programs()
                    .any(|(it, _)| it == "gh" || has_a_sign(it))
        }
        None => has_a_sign(&finished.call.name),
    }
}
