//! What taking work back, keeping it, and bringing it back again do to the gate's state.

use std::sync::Arc;

use serde_json::Value;

use super::ratchet::{RatchetState, Waypoint};
use super::{GateState, Secured};
use crate::domain::{Reason, Verdict};
use crate::state::RunState;

/// Work that was reverted only because the run had to end.
#[derive(Clone, Debug, PartialEq)]
pub struct Shelf {
    /// The file log's length when the files last held that work.
    pub mark: usize,
    /// Why the run had to end, which is what a resumed one has to get past.
    pub cause: Option<Reason>,
    vars: Arc<Value>,
    verdict: Option<Arc<Verdict>>,
    ratchet: RatchetState,
}

impl RunState {
    /// Where a revert would go now. A run on its way out prefers files that would do.
    pub fn revert_target(&self) -> Option<&Waypoint> {
        let has_stalled = self
            .stopping
            .as_ref()
            .is_some_and(|it| it.reason == Reason::Stalled);
        match self.gate.secured.latest() {
            Some(green) if self.stopping.is_some() => Some(green),
            // A small model that is shown its own wrong answer as the file only writes it again.
            _ if (self.turn.is_restarting() || has_stalled)
                && self.model.takes_single_attempts() =>
            {
                self.gate.ratchet.first_of_the_best()
            }
            _ => self.gate.ratchet.best.as_ref(),
        }
    }

    /// The work as it is now, once the gate has had its say.
    pub(in crate::state) fn waypoint(&self) -> Option<Waypoint> {
        Some(self.waypoint_with(self.gate.verdict.clone()?))
    }

    pub(in crate::state) fn waypoint_with(&self, verdict: Arc<Verdict>) -> Waypoint {
        Waypoint {
            step: self.step(),
            verdict,
            mark: self.files.len(),
            vars: self.vars.clone(),
            outdated: false,
        }
    }

    /// Called before [`Self::return_to_target`]. A second revert leaves the first one's shelf.
    pub(in crate::state) fn shelve(&mut self) {
        let shelf = Shelf {
            mark: self.files.before_latest_revert(),
            cause: self.stopping.as_ref().map(|stopping| stopping.reason),
            vars: self.vars.clone(),
            verdict: self.gate.verdict.clone(),
            ratchet: self.gate.ratchet.clone(),
        };
        self.gate.shelf.get_or_insert(shelf);
    }

    pub(in crate::state) fn return_to_target(&mut self) {
        let is_to_green = self.stopping.is_some() && self.gate.secured.exists();
        let Some(mut target) = self.revert_target().cloned() else {
            self.gate.ratchet.forget();
            self.gate.work_changed();
            return;
        };
        // A revert leaves such changes, so the target's verdict is not about these files.
        target.outdated |= self.files.gate_left_a_change_since(target.mark);
        target.mark = self.files.len();
        self.vars = target.vars.clone();
        self.gate.return_to(target);
        if is_to_green {
            self.gate.secured.is_present = true;
            self.gate.stale |= self.gate.secured.command_ran;
        }
    }

    /// The person wants the work as it is, so there is nothing left to go back to.
    pub(in crate::state) fn decline_revert(&mut self) {
        self.gate.ratchet.forget();
        if let Some(mut now) = self.waypoint() {
            now.outdated = self.gate.stale;
            self.gate.ratchet.adopt(now);
        }
        if self.stopping.is_some() {
            self.gate.secured = Secured::default();
        }
    }

    pub(in crate::state) fn unshelve(&mut self) {
        let Some(shelf) = self.gate.shelf.take() else {
            return;
        };
        self.vars = shelf.vars;
        self.gate.verdict = shelf.verdict;
        self.gate.ratchet = shelf.ratchet;
        // Anything may have happened to the files while the run was not looking.
        self.gate.ratchet.person_changed();
        self.gate.work_changed();
    }
}

impl GateState {
    fn return_to(&mut self, target: Waypoint) {
        self.work_changed();
        if !target.outdated {
            self.verdict = Some(target.verdict.clone());
            self.mark_fresh();
        }
        self.ratchet.return_to(target);
    }
}
