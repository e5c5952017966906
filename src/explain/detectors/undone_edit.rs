//! An edit that was later taken back, by the model or by the ratchet.

use foldhash::HashMap;

use super::{Detector, Fact, Findings, lines_with};
use crate::domain::{Change, Event};
use crate::explain::FindingKind;
use crate::explain::witness::fingerprint;
use crate::state::RunState;

/// It forgets them all beyond this, since few edits are taken back after so many others.
const MAX_REMEMBERED: usize = 4096;

#[derive(Default)]
pub struct UndoneEdit {
    /// By the fingerprint of its file, removed lines and added lines, the step of each edit.
    edits: HashMap<u64, usize>,
    latest_edit: usize,
    /// The step that the ratchet last went back to, and the steps in which it has done so.
    reverts: (usize, Vec<usize>),
}

impl Detector for UndoneEdit {
    fn notice(&mut self, fact: &Fact, _state: &RunState, findings: &mut Findings) {
        match fact {
            Fact::Edited(changes) => {
                self.latest_edit = findings.step;
                for change in *changes {
                    self.edited(change, findings);
                }
            }
            Fact::Recorded(Event::Reverted {
                to_step,
                shelved: false,
                ..
            }) if self.latest_edit > *to_step => {
                self.reverted(*to_step, findings);
                self.edits.clear();
            }
            _ => {}
        }
    }
}

impl UndoneEdit {
    /// Attempts that all end at the same files are one finding.
    fn reverted(&mut self, to_step: usize, findings: &mut Findings) {
        if self.reverts.0 != to_step {
            self.reverts = (to_step, Vec::new());
        }
        let steps = &mut self.reverts.1;
        steps.push(findings.step);
        let since = if to_step == 0 {
            "the start".to_owned()
        } else {
            format!("step {to_step}")
        };
        let sentence = match steps.len() {
            1 => format!("the work since {since} did not help, and was reverted"),
            count => format!("{count} attempts since {since} did not help, and were reverted"),
        };
        let evidence = steps.iter().map(|step| format!("reverted in step {step}"));
        findings.update(
            FindingKind::UndoneEdit
                .at(steps[0], sentence)
                .shown_by(evidence),
        );
    }

    /// Lines that are only added and later removed, as for debugging, are not counted.
    fn edited(&mut self, change: &Change, findings: &mut Findings) {
        if change.added == 0 || change.removed == 0 {
            return;
        }
        let [removed, added] =
            ['-', '+'].map(|sign| Vec::from_iter(lines_with(sign, &change.patch)));
        let step = findings.step;
        if let Some(earlier) = self
            .edits
            .remove(&fingerprint((&change.path, &added, &removed)))
        {
            let sentence = format!(
                "this takes back the edit of step {earlier} to {}",
                change.path
            );
            findings.add(FindingKind::UndoneEdit.at(step, sentence).shown_by(removed));
            return;
        }
        if self.edits.len() == MAX_REMEMBERED {
            self.edits.clear();
        }
        self.edits
            .insert(fingerprint((&change.path, &removed, &added)), step);
    }
}
