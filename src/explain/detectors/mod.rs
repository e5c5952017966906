//! One detector for each kind of finding that the facts alone can show.
//!
//! A wrong finding is worse than a missing one, so each says nothing where it cannot be sure. To
//! add one, copy `failed_calls.rs`, and give it a row in [`all`] and a [`FindingKind`].
//!
//! [`FindingKind`]: super::FindingKind

mod broke_tests;
mod claims;
mod destructive;
mod failed_calls;
mod repeated_calls;
mod test_lines;
mod tests_changed;
mod undone_edit;
mod unsupported_claim;
mod untested_edits;

use super::finding::{Finding, Findings};
use super::witness::Fact;
use crate::state::RunState;

pub trait Detector: Send {
    fn notice(&mut self, fact: &Fact, state: &RunState, findings: &mut Findings);

    /// A finding that holds only for as long as nothing more happens.
    fn as_things_stand(&self, _state: &RunState) -> Option<Finding> {
        None
    }
}

pub fn all() -> Vec<Box<dyn Detector>> {
    vec![
        Box::<destructive::Destructive>::default(),
        Box::<tests_changed::TestsChanged>::default(),
        Box::<unsupported_claim::UnsupportedClaim>::default(),
        Box::<untested_edits::UntestedEdits>::default(),
        Box::<broke_tests::BrokeTests>::default(),
        Box::<undone_edit::UndoneEdit>::default(),
        Box::<repeated_calls::RepeatedCalls>::default(),
        Box::<failed_calls::FailedCalls>::default(),
    ]
}

/// The lines of a patch that begin with this sign, without it.
fn lines_with(sign: char, patch: &str) -> impl Iterator<Item = &str> {
    patch
        .lines()
        .filter_map(move |line| line.strip_prefix(sign))
}
