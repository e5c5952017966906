//! What the gate has said so far, and what follows from it.
//!
//! This file has the latest verdict and what it is worth. Its parts have the rest:
//!
//! - `expected.rs`: the person's tests, which each stage is held to,
//! - `excuses.rs`: those of them that may fail,
//! - `ratchet.rs`: the best state, and how the work has fared since,
//! - `own_lines.rs`: what the model has written, and so can rework,
//! - `secured.rs`: the green states that a run can fall back on,
//! - `undo.rs`: going back to either, and coming forward again,
//! - `habits.rs`: the files that the gate itself keeps changing,
//! - `heard.rs`: what the model has been told already.

mod excuses;
mod expected;
mod habits;
mod heard;
mod own_lines;
mod ratchet;
mod secured;
mod undo;

use std::sync::Arc;

pub use excuses::Excuses;
pub use expected::Expected;
pub use habits::{Habits, RUNS_TO_SHOW_A_HABIT};
pub use heard::Heard;
pub use ratchet::{RatchetState, Waypoint};
pub use secured::Secured;
pub use undo::Shelf;

use crate::domain::{
    Author, Change, Doubt, Proof, StageKind, StageResult, Status, Trend, Verdict, broke_a_test,
    trend,
};

/// A gate that takes longer than this would spend most of the run on half-finished work.
const SLOW_MS: u64 = 60_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GateState {
    pub verdict: Option<Arc<Verdict>>,
    /// How the checks' latest run compares with the one before.
    pub trend: Option<Trend>,
    /// Something may have changed since that verdict.
    pub stale: bool,
    /// Something surely has. After a command that changed no file, it is only stale.
    pub outdated: bool,
    /// It is red where the one before was not, and has been seen only once.
    pub may_be_chance: bool,
    /// There once the original tests have confirmed the present files.
    pub proof: Option<Proof>,
    /// The checks have once taken longer than [`SLOW_MS`].
    pub slow: bool,
    pub habits: Habits,

    // The person's tests.
    /// The verdict on the work as it was found.
    pub start: Option<Arc<Verdict>>,
    /// For each stage.
    pub expected: Vec<Expected>,
    /// The file log's length when those began to be learnt. It is 0 until the tests are revised.
    pub expected_since: usize,
    pub excuses: Excuses,
    /// The person has excused a test since the latest verdict.
    pub newly_excused: bool,
    /// The doubts that the person has accepted, and the latest that they have not.
    pub accepted: Vec<Doubt>,
    pub refused: Option<Doubt>,
    pub flaky: Vec<String>,

    // Going back.
    pub ratchet: RatchetState,
    pub secured: Secured,
    pub shelf: Option<Shelf>,

    // What a green verdict is worth.
    pub green_at_start: bool,
    /// `None` unless the held-out check has been run on the original files.
    pub held_out_passed_at_start: Option<bool>,
    /// Some verdict has not been green.
    pub has_objected: bool,
    /// Green alone proves nothing new, so the model has to stop as well.
    pub wait_for_stop: bool,
    /// The model has said, in an earlier step, that it had finished.
    pub model_stopped: bool,
    /// The model has changed something, or run something that could.
    pub acted: bool,
    pub heard: Heard,

    // The reviews.
    /// The judge has answered, and its answer is not yet part of the verdict.
    pub judge_reply: Option<String>,
    pub red_team: RedTeam,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RedTeam {
    #[default]
    NotBegun,
    Hunting(Round),
    Passed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Round {
    pub number: u32,
    /// The clean rounds in a row before this one.
    pub clean: u32,
    /// The model has changed a file in this round, so the round is not clean.
    pub changed: bool,
}

impl GateState {
    /// Whether the latest verdict passed, and is about the work as it is now.
    pub fn is_green(&self) -> bool {
        self.last_passed() && !self.stale
    }

    /// Whether the latest verdict passed, whatever has happened since.
    pub fn last_passed(&self) -> bool {
        self.verdict.as_deref().is_some_and(Verdict::passed)
    }

    /// Why the latest verdict is doubted, if it is.
    pub fn doubt(&self) -> Option<&Doubt> {
        self.verdict.as_ref()?.doubt()
    }

    /// Whether the latest verdict has a stage of this kind.
    pub fn has(&self, kind: StageKind) -> bool {
        self.stages().iter().any(|stage| stage.kind == kind)
    }

    /// Whether the latest verdict has a stage of this kind that has not passed.
    pub fn is_held_up_by(&self, kind: StageKind) -> bool {
        self.stages()
            .iter()
            .any(|stage| stage.kind == kind && !stage.passed)
    }

    /// The red team's round, while one is under way.
    pub fn round(&self) -> Option<Round> {
        match self.red_team {
            RedTeam::Hunting(round) => Some(round),
            RedTeam::NotBegun | RedTeam::Passed => None,
        }
    }

    fn stages(&self) -> &[StageResult] {
        match &self.verdict {
            Some(verdict) => &verdict.stages,
            None => &[],
        }
    }
}

/// What the gate's own events do.
impl GateState {
    pub(super) fn verified(&mut self, now: Waypoint) {
        self.habits.run_ended();
        let verdict = now.verdict.clone();
        if now.step == 0 && self.verdict.is_none() {
            self.start = Some(verdict.clone());
            self.green_at_start = verdict.passed();
            self.wait_for_stop = verdict.passed();
        }
        let stage_times = verdict.stages.iter().map(|stage| stage.ms);
        self.slow |= stage_times.fold(0, u64::saturating_add) > SLOW_MS;
        self.flaky.clone_from(&verdict.flaky);
        if verdict.tests_revised {
            self.expected.clear();
            self.expected_since = now.mark;
        }
        self.learn_from(&verdict);

        if verdict.overturns {
            self.ratchet.overturn(now);
        } else if self.stale {
            self.ratchet.measure(now);
        } else {
            self.ratchet.measure_again(now);
        }
        if !verdict.passed() {
            self.objected();
        }
        let may_be_chance = self.stale && self.is_a_fresh_red(&verdict);
        self.trend = self.verdict.as_ref().map(|last| trend(last, &verdict));
        self.verdict = Some(verdict);
        self.newly_excused = false;
        self.mark_fresh();
        self.may_be_chance = may_be_chance;
    }

    /// A reading that was objected to, or is doubted, must not become the standard.
    fn learn_from(&mut self, verdict: &Verdict) {
        if verdict.tests_extended || verdict.overturns {
            return;
        }
        if self.expected.len() < verdict.stages.len() {
            self.expected
                .resize_with(verdict.stages.len(), Expected::default);
        }
        for (expected, stage) in self.expected.iter_mut().zip(&verdict.stages) {
            let Some(reading) = stage.tests() else {
                continue;
            };
            let is_disputed = stage.objection.is_some() || stage.status() == Status::Doubted;
            // A first reading has nothing to have fallen short of.
            if !is_disputed || (expected.reading.is_none() && reading.ran() != Some(0)) {
                expected.learn(reading);
            }
        }
    }

    /// Whether the gate, or one of its tests, has just gone from green to red.
    fn is_a_fresh_red(&self, verdict: &Verdict) -> bool {
        let Some(last) = &self.verdict else {
            return false;
        };
        let is_red = verdict.measured().any(|it| it.status() == Status::Red);
        let was_green = last.measured().all(|stage| stage.passed);
        is_red && (was_green || broke_a_test(last, verdict))
    }

    /// A review replaces its own earlier answer, and the person's, which was about other work.
    pub(super) fn reviewed(&mut self, stage: &StageResult) {
        let stages = &mut Arc::make_mut(self.verdict.get_or_insert_default()).stages;
        stages.retain(|earlier| earlier.kind != stage.kind && earlier.kind != StageKind::Human);
        // The judge comes after the held-out check, which runs only when the work is new.
        if stage.kind == StageKind::HeldOut {
            stages.retain(|earlier| earlier.kind != StageKind::Judge);
        }
        stages.push(stage.clone());
        self.held_out_passed_at_start = self.held_out_passed_at_start.or(stage.passed_at_start);
        if !stage.passed {
            self.objected();
        }
        self.mark_fresh();
    }

    fn objected(&mut self) {
        self.has_objected = true;
        self.proof = None;
        self.secured.withdraw_present();
    }

    fn mark_fresh(&mut self) {
        self.stale = false;
        self.outdated = false;
        self.may_be_chance = false;
        self.judge_reply = None;
    }

    /// A round adds failing tests on purpose, so the ratchet starts again from the next verdict.
    pub(super) fn round_started(&mut self, number: u32, clean: u32) {
        self.red_team = RedTeam::Hunting(Round {
            number,
            clean,
            changed: false,
        });
        self.ratchet.forget();
    }
}

/// What changes to the work do.
impl GateState {
    pub(super) fn files_changed(&mut self, by: Author, changes: &[Change]) {
        match by {
            Author::Model => {
                self.work_changed();
                self.acted = true;
                self.ratchet.model_changed(changes);
                if let RedTeam::Hunting(round) = &mut self.red_team {
                    round.changed = true;
                }
            }
            Author::Person => {
                self.work_changed();
                self.judge_reply = None;
                self.ratchet.person_changed();
                self.secured.outdate();
            }
            Author::Protection => self.work_changed(),
            // A revert leaves what the gate wrote, so only the gate can say what that is worth.
            Author::Gate => {
                self.secured.command_ran |= self.secured.exists();
                self.habits.gate_changed(changes);
            }
            // These lead back to a known verdict, or are not the work.
            Author::SetAside | Author::PutBack | Author::Revert | Author::Cycle => {}
        }
    }

    /// A command can change what the gate sees without changing a file that we record.
    pub(super) fn command_ran(&mut self) {
        self.stale = true;
        self.acted = true;
        self.secured.command_ran |= self.secured.exists();
    }

    fn work_changed(&mut self) {
        self.stale = true;
        self.outdated = true;
        self.proof = None;
        self.secured.is_present = false;
    }
}

/// What the person's decisions do.
impl GateState {
    /// `checks` is how many the gate has.
    pub(super) fn excused(&mut self, patterns: &[String], tests: &[String], checks: usize) {
        self.excuses.patterns.extend_from_slice(patterns);
        self.excuses.tests.extend_from_slice(tests);
        self.newly_excused = true;
        self.stale = true;
        self.outdated = true;
        // The verdicts so far counted those tests, so none can be compared with the next.
        self.ratchet.forget();

        // With all that failed at the start excused, green is no longer the model's doing.
        if let Some(start) = &self.start
            && let Some(reading) = start.blocker().and_then(StageResult::tests)
            && !reading.broken
            && reading.failing_tests().all(|name| self.excuses.cover(name))
        {
            self.wait_for_stop = true;
            self.green_at_start = start.measured().count() == checks;
        }
    }

    /// The doubted stages pass, and what they read is what they are held to from here on.
    pub(super) fn doubt_accepted(&mut self) {
        let Some(verdict) = &mut self.verdict else {
            return;
        };
        for (index, stage) in Arc::make_mut(verdict).stages.iter_mut().enumerate() {
            if stage.status() != Status::Doubted {
                continue;
            }
            stage.passed = true;
            self.accepted.extend(stage.doubt.clone());
            if let Some(expected) = self.expected.get_mut(index) {
                *expected = Expected::default();
            }
        }
        let verdict = verdict.clone();
        self.learn_from(&verdict);
        if let Some(best) = &mut self.ratchet.best
            && best.verdict.status() == Status::Doubted
        {
            best.verdict = verdict;
        }
    }

    /// A task, or a run that goes on from done, answers for its own work.
    pub(super) fn begin_new_work(&mut self) {
        self.secured = Secured::default();
    }

    pub(super) fn secure(&mut self, now: Waypoint) {
        self.secured.add(now);
    }
}
