//! How far a run has got on its way out.

use crate::domain::Reason;

#[derive(Clone, Debug, PartialEq)]
pub struct Stopping {
    pub reason: Reason,
    pub detail: String,
    pub phase: WindDown,
    /// The run was already on its way out for another reason, which this one has replaced.
    pub is_second_reason: bool,
}

/// The last thing that has been done. Any of them may be passed over, but none is done twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WindDown {
    Begun,
    /// The checks have run on the work that they had put off, whatever they found.
    Measured,
    /// The files are back at the best state.
    Restored,
    /// They have run on those files, which the person's edits had made different from that state.
    Remeasured,
    /// The program's fallback has had its turn.
    Summarised,
}

impl Stopping {
    pub(super) fn reach(&mut self, phase: WindDown) {
        self.phase = match (self.phase, phase) {
            (WindDown::Restored, WindDown::Measured) => WindDown::Remeasured,
            _ => self.phase.max(phase),
        };
    }
}
