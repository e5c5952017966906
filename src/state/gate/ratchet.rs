//! The best state so far, and how the work has fared since it fell below that.
//!
//! Real changes pass through worse states: a rename breaks every caller before it mends them. So
//! what counts against the model is not being worse, but digging in one place to no effect.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::own_lines::OwnLines;
use crate::domain::{Change, Status, Trend, Verdict, trend};

/// A state of the work that a revert can go back to.
#[derive(Clone, Debug, PartialEq)]
pub struct Waypoint {
    pub step: usize,
    pub verdict: Arc<Verdict>,
    /// The file log's length when the files last were in this state.
    pub mark: usize,
    pub vars: Arc<Value>,
    /// The person has changed files since, so going back does not bring this verdict back.
    pub outdated: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RatchetState {
    pub best: Option<Waypoint>,
    /// The earliest state that was as good, if that is another.
    first_as_good: Option<Waypoint>,
    /// The best before that, for when the original tests overturn it.
    runner_up: Option<Waypoint>,
    /// While the best is doubted, which is no measure of anything: the last best that was not.
    yardstick: Option<Arc<Verdict>>,
    /// There while the work is worse than the best.
    pub setback: Option<Setback>,
    /// The files that the model has changed since the latest verdict, and before it.
    changed: BTreeSet<String>,
    changed_earlier: BTreeSet<String>,
    own_lines: OwnLines,
    /// A change since the latest verdict has done more than replace lines of the person's.
    has_reworked: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Setback {
    /// The latest step whose work was worse than the best.
    pub step: usize,
    /// The steps that reworked a file and got no better, since the work last made headway.
    pub futile_steps: usize,
    /// The files that the model has changed since the best state.
    reached: BTreeSet<String>,
    latest: Arc<Verdict>,
    /// The least bad verdict since the work last reached a file.
    high_water: Arc<Verdict>,
}

impl RatchetState {
    /// The best state, without the later changes that made no difference to the gate.
    pub fn first_of_the_best(&self) -> Option<&Waypoint> {
        self.first_as_good.as_ref().or(self.best.as_ref())
    }

    pub(super) fn model_changed(&mut self, changes: &[Change]) {
        for change in changes {
            self.changed.insert(change.path.clone());
            self.has_reworked |= !self.own_lines.are_spared_by(change);
            self.own_lines.add(change);
        }
    }

    pub(super) fn person_changed(&mut self) {
        let waypoints = [&mut self.best, &mut self.first_as_good, &mut self.runner_up];
        for waypoint in waypoints.into_iter().flatten() {
            waypoint.outdated = true;
        }
    }

    /// Takes in the first verdict on new work.
    pub(super) fn measure(&mut self, now: Waypoint) {
        if self.is_worse(&now.verdict) {
            self.fall_back(&now);
        } else {
            self.measure_again(now);
        }
        self.has_reworked = false;
        self.changed_earlier.append(&mut self.changed);
    }

    /// Takes in another verdict on the same work, which can only speak for it.
    pub(super) fn measure_again(&mut self, now: Waypoint) {
        // A state with a count is not given up for a red one that says nothing.
        let says_too_little = self.best.as_ref().is_some_and(|best| {
            now.verdict.status() == Status::Red
                && best.verdict.status() != Status::Doubted
                && best.verdict.failures().is_some()
                && trend(&best.verdict, &now.verdict) == Trend::Unknown
        });
        if !self.is_worse(&now.verdict) && !says_too_little {
            self.adopt(now);
        }
    }

    /// Takes in the verdict of the original tests on work that had seemed green.
    pub(super) fn overturn(&mut self, now: Waypoint) {
        // A green state of the model's own may owe its colour to the same additions.
        let is_suspect = |earlier: &Waypoint| earlier.verdict.passed() && earlier.step > 0;
        self.best = self.runner_up.take().filter(|it| !is_suspect(it));
        self.first_as_good = None;
        self.measure(now);
    }

    /// Makes this the best state, whatever its verdict.
    pub(super) fn adopt(&mut self, now: Waypoint) {
        let step = now.step;
        let is_doubted = now.verdict.status() == Status::Doubted;
        // Under a green gate, work that makes no difference to it is work all the same.
        let is_no_better = |first: &&Waypoint| {
            now.verdict.status() == Status::Red
                && first.verdict.status() == Status::Red
                && !first.outdated
                && trend(&first.verdict, &now.verdict) != Trend::Better
        };
        self.first_as_good = self.first_of_the_best().filter(is_no_better).cloned();
        let replaced = self.best.replace(now);
        let earlier = replaced.as_ref().map(|it| it.verdict.clone());
        self.yardstick = self.yardstick.take().or(earlier).filter(|_| is_doubted);
        // A second verdict within one step does not make its first the runner-up.
        if replaced.as_ref().is_none_or(|it| it.step != step) {
            self.runner_up = replaced;
        }
        self.setback = None;
    }

    /// Starts again from the next verdict.
    pub(super) fn forget(&mut self) {
        self.best = None;
        self.first_as_good = None;
        self.runner_up = None;
        self.yardstick = None;
        self.setback = None;
    }

    /// The files are back at this state.
    pub(super) fn return_to(&mut self, waypoint: Waypoint) {
        let yardstick = self.yardstick.take();
        self.forget();
        self.changed_earlier.append(&mut self.changed);
        if !waypoint.outdated {
            self.yardstick = yardstick.filter(|_| waypoint.verdict.status() == Status::Doubted);
            self.best = Some(waypoint);
        }
    }

    fn is_worse(&self, verdict: &Verdict) -> bool {
        let Some(best) = &self.best else {
            return false;
        };
        match (trend(&best.verdict, verdict), &self.yardstick) {
            (Trend::Unknown, Some(yardstick)) => trend(yardstick, verdict) == Trend::Worse,
            (trend, _) => trend == Trend::Worse,
        }
    }

    fn fall_back(&mut self, now: &Waypoint) {
        if let Some(setback) = &mut self.setback {
            setback.continue_with(now, &self.changed, self.has_reworked);
            return;
        }
        let is_rework = !self.changed.is_empty() && self.changed.is_subset(&self.changed_earlier);
        self.setback = Some(Setback {
            step: now.step,
            futile_steps: usize::from(is_rework),
            reached: self.changed.clone(),
            latest: now.verdict.clone(),
            high_water: now.verdict.clone(),
        });
    }
}

impl Setback {
    fn continue_with(&mut self, now: &Waypoint, changed: &BTreeSet<String>, has_reworked: bool) {
        let is_better_than = |earlier| trend(earlier, &now.verdict) == Trend::Better;
        let reached_a_file = !changed.is_subset(&self.reached);
        // A file that does not load shows no gain until its last caller is mended.
        let moves_on = !has_reworked && trend(&self.latest, &now.verdict) != Trend::Worse;

        if reached_a_file || is_better_than(&self.high_water) {
            self.futile_steps = 0;
            self.high_water = now.verdict.clone();
        } else if !changed.is_empty() && !moves_on && !is_better_than(&self.latest) {
            // Mending the last step's damage neither counts nor clears the count. If it cleared
            // it, a model could break and mend the same thing for ever.
            self.futile_steps += 1;
        }
        self.step = now.step;
        self.reached.extend(changed.iter().cloned());
        self.latest = now.verdict.clone();
    }
}
