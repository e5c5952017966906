//! How far a run has got on its way out.

use crate::domain::Reason;

#[derive(Clone, Debug, PartialEq)]
pub struct Stopping {
    pub reason: Reason,
    pub detail: String,
    pub phase: WindDown,
}

/// The last thing that has been done. Any of them may be passed over, but none is done twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WindDown {
    Begun,
    /// The gate has seen the work that it had put off.
    Verified,
    /// The files are back at the best state.
    Restored,
    /// The gate has seen those files, which the person's edits had made different from that state.
    Reverified,
    /// The program's fallback has had its turn.
    Summarised,
}

impl Stopping {
    pub(super) fn reach(&mut self, phase: WindDown) {
        self.phase = match (self.phase, phase) {
            (WindDown::Restored, WindDown::Verified) => WindDown::Reverified,
            _ => self.phase.max(phase),
        };
    }
}
