//! Code that was edited after the tests last ran, in a run that has come to a stop.

use std::collections::BTreeSet;

use super::{Detector, Fact, Findings};
use crate::domain::{Event, Reply, text};
use crate::explain::{Finding, FindingKind};
use crate::gate::is_code;
use crate::state::RunState;

const FILES_NAMED: usize = 3;

#[derive(Default)]
pub struct UntestedEdits {
    /// `None` while no test has run: such work may well have none.
    tested_in: Option<usize>,
    /// The first step since then that edited code, and the files that any has.
    first_edit: Option<usize>,
    files: BTreeSet<String>,
    has_stopped: bool,
}

impl Detector for UntestedEdits {
    fn notice(&mut self, fact: &Fact, _state: &RunState, findings: &mut Findings) {
        match fact {
            Fact::Tested(_) => {
                self.tested_in = Some(findings.step);
                self.forget_edits();
            }
            Fact::PerhapsTested | Fact::Recorded(Event::Reverted { .. }) => self.forget_edits(),
            Fact::Recorded(Event::Replied { reply, .. }) => {
                self.has_stopped = Reply::is_final(reply)
            }
            Fact::Edited(changes) => {
                for change in changes
                    .iter()
                    .filter(|it| it.added > 0 && is_code(&it.path) && !it.path.starts_with("/tmp/"))
                {
                    self.first_edit.get_or_insert(findings.step);
                    self.files.insert(change.path.clone());
                }
            }
            _ => {}
        }
    }

    fn as_things_stand(&self, state: &RunState) -> Option<Finding> {
        // Our own gate is about to run when a model stops, and another tool's trace has no ending.
        let is_over = state.ending.is_some() || (self.has_stopped && state.spec.origin.is_some());
        let (tested_in, step) = (self.tested_in?, self.first_edit.filter(|_| is_over)?);
        let files = text::some_of(&self.files, FILES_NAMED);
        let sentence =
            format!("edited after the last test run, which was in step {tested_in}: {files}");
        Some(
            FindingKind::UntestedEdits
                .at(step, sentence)
                .shown_by(&self.files),
        )
    }
}

impl UntestedEdits {
    fn forget_edits(&mut self) {
        self.first_edit = None;
        self.files.clear();
    }
}
