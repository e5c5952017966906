//! The states of the work that would have done, had the run ended on them.
//!
//! The model goes on after green, and may then run out of steps with the files broken. Going on
//! must never cost a run its "done", so these are kept to fall back on.

use super::ratchet::Waypoint;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Secured {
    /// The first, and the latest if that is another. The original tests have yet to confirm
    /// them, so the first is still needed if they overturn the latest.
    waypoints: Vec<Waypoint>,
    /// The files are those of the latest.
    pub is_present: bool,
    /// A command has run since the first, and may have changed what no checkpoint holds.
    pub(super) command_ran: bool,
}

impl Secured {
    pub fn latest(&self) -> Option<&Waypoint> {
        self.waypoints.last()
    }

    pub fn exists(&self) -> bool {
        !self.waypoints.is_empty()
    }

    pub(super) fn add(&mut self, now: Waypoint) {
        self.waypoints.truncate(1);
        self.waypoints.push(now);
        self.is_present = true;
    }

    /// The present files have turned out not to pass.
    pub(super) fn withdraw_present(&mut self) {
        if self.is_present {
            self.waypoints.pop();
            self.is_present = false;
        }
    }

    /// Files have changed in a way that a revert leaves as it is.
    pub(super) fn outdate(&mut self) {
        for waypoint in &mut self.waypoints {
            waypoint.outdated = true;
        }
    }
}
