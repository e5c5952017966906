//! What went wrong in a run, and where its tokens went.
//!
//! Both are folds over the journal, with no model call, so they work live, in a replay, and on
//! another tool's trace. `witness` turns events into plain facts, each of the `detectors` looks for
//! one thing among those, and `profile` charges each piece of the conversation.

mod command;
mod detectors;
mod finding;
mod profile;
#[cfg(test)]
mod tests;
mod witness;

use serde::Serialize;

use detectors::Detector;
use finding::Findings;
pub use finding::{Finding, FindingKind};
use profile::Profiler;
pub use profile::{Charge, Profile, SourceKind, WindowAtStep};
pub use witness::OwnTestRun;
use witness::Witness;

use crate::domain::Record;
use crate::state::RunState;

/// What has been made of the records so far.
pub struct Analysis {
    witness: Witness,
    detectors: Vec<Box<dyn Detector>>,
    findings: Findings,
    profiler: Profiler,
}

/// What `explain --json` prints. The names of its fields are public.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Explanation {
    /// In the order of their steps.
    pub findings: Vec<Finding>,
    #[serde(flatten)]
    pub profile: Profile,
    /// The latest of them. No gate has checked these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub own_test_runs: Vec<OwnTestRun>,
}

impl Default for Analysis {
    fn default() -> Self {
        Self {
            witness: Witness::default(),
            detectors: detectors::all(),
            findings: Findings::default(),
            profiler: Profiler::default(),
        }
    }
}

impl Analysis {
    /// `state` is the run's state after the record, which has to be whole and not skimmed.
    pub fn apply(&mut self, record: &Record, state: &RunState) {
        self.findings.step = state.step();
        self.witness.observe(&record.event, state, |fact| {
            self.profiler.notice(fact, state, &mut self.findings);
            for detector in &mut self.detectors {
                detector.notice(fact, state, &mut self.findings);
            }
        });
    }

    /// In the order of their steps.
    pub fn findings(&self, state: &RunState) -> Vec<Finding> {
        let mut findings = self.findings.so_far().to_vec();
        findings.extend(
            self.detectors
                .iter()
                .filter_map(|it| it.as_things_stand(state)),
        );
        findings.sort_by_key(|finding| finding.step);
        findings
    }

    pub fn explanation(&self, state: &RunState) -> Explanation {
        Explanation {
            findings: self.findings(state),
            profile: self.profiler.profile(state),
            own_test_runs: self.witness.own_test_runs(),
        }
    }
}
