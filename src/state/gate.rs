//! What the gate has said so far: the latest verdict, the best state, and the red team's rounds.

use std::sync::Arc;

use serde_json::Value;

use super::turn::UndoPoint;
use crate::domain::{Author, Change, Reading, StageKind, StageResult, Trend, Verdict, trend};

/// A gate that takes longer than this would spend most of the run on half-finished work.
const SLOW_MS: u64 = 60_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GateState {
    pub verdict: Option<Arc<Verdict>>,
    /// How the checks' latest run compares with the one before.
    pub trend: Option<Trend>,
    /// Something may have changed since that verdict.
    pub stale: bool,
    /// The checks have once taken longer than [`SLOW_MS`].
    pub slow: bool,
    /// Each stage's first test counts, below which a green exit is not believed.
    pub expected: Vec<Option<Reading>>,

    // The ratchet.
    pub best: Option<Best>,
    /// The steps in a row whose changes left things worse than the best.
    pub worse_steps: Vec<usize>,

    // What a green verdict is worth.
    pub green_at_start: bool,
    /// Green alone proves nothing new, so the model has to stop as well.
    pub wait_for_stop: bool,
    /// The model has said, in an earlier step, that it had finished.
    pub model_stopped: bool,
    /// The model has changed something, or run something that could.
    pub acted: bool,

    // The reviews.
    /// The judge has answered, and its answer is not yet part of the verdict.
    pub judge_reply: Option<String>,
    pub red_team: RedTeam,
}

/// The state that a revert goes back to.
#[derive(Clone, Debug, PartialEq)]
pub struct Best {
    pub step: usize,
    pub verdict: Arc<Verdict>,
    /// The file log's length when the files last were in this state.
    pub mark: usize,
    pub vars: Arc<Value>,
    /// The person has changed files since, so going back does not bring this verdict back.
    pub outdated: bool,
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
        match &self.verdict {
            Some(verdict) => verdict.passed() && !self.stale,
            None => false,
        }
    }

    /// Whether the latest verdict has a stage of this kind.
    pub fn has(&self, kind: StageKind) -> bool {
        self.stages().iter().any(|stage| stage.kind == kind)
    }

    /// Whether the latest verdict has a red stage of this kind.
    pub fn has_red(&self, kind: StageKind) -> bool {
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

    pub(super) fn verified(&mut self, verdict: &Verdict, step: usize, now: UndoPoint) {
        if step == 0 && self.verdict.is_none() {
            self.green_at_start = verdict.passed();
            self.wait_for_stop = verdict.passed();
        }
        let stage_times = verdict.stages.iter().map(|stage| stage.ms);
        self.slow |= stage_times.fold(0, u64::saturating_add) > SLOW_MS;
        self.learn_expected_counts(verdict);

        let verdict = Arc::new(verdict.clone());
        self.turn_ratchet(&verdict, step, now);
        self.trend = self.verdict.as_ref().map(|last| trend(last, &verdict));
        self.verdict = Some(verdict);
        self.mark_fresh();
    }

    /// Keeps each stage's first test counts, unless they came from code that did not even build.
    fn learn_expected_counts(&mut self, verdict: &Verdict) {
        if self.expected.len() < verdict.stages.len() {
            self.expected.resize(verdict.stages.len(), None);
        }
        for (expected, stage) in self.expected.iter_mut().zip(&verdict.stages) {
            let is_unknown = expected.as_ref().is_none_or(|reading| reading.broken);
            if is_unknown
                && let Some(reading) = &stage.reading
                && reading.passed.is_some()
            {
                *expected = Some(reading.clone());
            }
        }
    }

    /// Makes this the best state, unless it is worse or cannot be compared.
    fn turn_ratchet(&mut self, verdict: &Arc<Verdict>, step: usize, now: UndoPoint) {
        if let Some(best) = &self.best {
            match trend(&best.verdict, verdict) {
                Trend::Worse => {
                    // A second run on the same files confirms the first, and counts only once.
                    if self.stale && self.worse_steps.last() != Some(&step) {
                        self.worse_steps.push(step);
                    }
                    return;
                }
                // A state with a count is not given up for one that says nothing.
                Trend::Unknown if best.verdict.failures().is_some() => return,
                Trend::Better | Trend::Same | Trend::Unknown => {}
            }
        }
        self.best = Some(Best {
            step,
            verdict: verdict.clone(),
            mark: now.mark,
            vars: now.vars,
            outdated: false,
        });
        self.worse_steps.clear();
    }

    /// A review replaces its own earlier answer, and the person's, which was about other work.
    pub(super) fn reviewed(&mut self, stage: &StageResult) {
        let stages = &mut Arc::make_mut(self.verdict.get_or_insert_default()).stages;
        stages.retain(|earlier| earlier.kind != stage.kind && earlier.kind != StageKind::Human);
        stages.push(stage.clone());
        self.mark_fresh();
    }

    fn mark_fresh(&mut self) {
        self.stale = false;
        self.judge_reply = None;
    }

    pub(super) fn files_changed(&mut self, by: Author, changes: &[Change]) {
        match by {
            Author::Model => {
                self.stale = true;
                self.acted = true;
                if let RedTeam::Hunting(round) = &mut self.red_team {
                    round.changed = true;
                }
            }
            Author::Person => {
                self.stale = true;
                if let Some(best) = &mut self.best {
                    best.outdated = true;
                }
                // A person may remove tests, so the earlier counts no longer bind.
                if changes.iter().any(may_be_a_test) {
                    self.expected.clear();
                }
            }
            Author::Protection => self.stale = true,
            // These are the gate's own doing, lead back to a known verdict, or are not the work.
            Author::Gate | Author::SetAside | Author::PutBack | Author::Revert | Author::Cycle => {}
        }
    }

    /// `mark` is the file log's length after the revert.
    pub(super) fn reverted(&mut self, mark: usize) {
        self.worse_steps.clear();
        match &mut self.best {
            Some(best) if !best.outdated => {
                best.mark = mark;
                self.verdict = Some(best.verdict.clone());
                self.stale = false;
            }
            _ => {
                self.best = None;
                self.stale = true;
            }
        }
    }

    /// A round adds failing tests on purpose, so the ratchet starts again from the next verdict.
    pub(super) fn round_started(&mut self, number: u32, clean: u32) {
        self.red_team = RedTeam::Hunting(Round {
            number,
            clean,
            changed: false,
        });
        self.best = None;
        self.worse_steps.clear();
    }
}

fn may_be_a_test(change: &Change) -> bool {
    change.path.contains("test") || change.path.contains("spec")
}
