//! What the gate has said so far: the latest verdict, the best state, and the red team's rounds.

use std::sync::Arc;

use serde_json::Value;

use crate::domain::{Author, Change, StageKind, StageResult, Tally, Trend, Verdict, trend};

/// A gate that takes longer than this runs only when the model stops, unless told otherwise.
const SLOW_MS: u64 = 60_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GateState {
    pub verdict: Option<Arc<Verdict>>,
    /// Something may have changed since that verdict.
    pub stale: bool,
    pub best: Option<Best>,
    /// The steps in a row whose changes left things worse than the best.
    pub worse_steps: Vec<usize>,
    /// Each stage's first test counts, below which a green exit is not believed.
    pub expected: Vec<Option<Tally>>,
    pub green_at_start: bool,
    /// Green alone proves nothing new, so the model has to stop as well.
    pub wait_for_stop: bool,
    pub model_stopped: bool,
    /// The model has changed something, or run something that could.
    pub acted: bool,
    pub slow: bool,
    /// The judge has answered, and its answer is not yet part of the verdict.
    pub judge_reply: Option<String>,
    pub round: Option<Round>,
    pub red_team_passed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Best {
    pub step: usize,
    pub verdict: Arc<Verdict>,
    /// The file log's length when the files last were in this state.
    pub mark: usize,
    pub undone_through: usize,
    pub vars: Arc<Value>,
    /// The person has changed files since, so going back does not bring this verdict back.
    pub outdated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Round {
    pub number: u32,
    pub clean: u32,
    pub changed: bool,
}

impl GateState {
    pub fn is_green(&self) -> bool {
        !self.stale
            && self
                .verdict
                .as_ref()
                .is_some_and(|verdict| verdict.passed())
    }

    pub fn has(&self, kind: StageKind) -> bool {
        self.verdict
            .as_ref()
            .is_some_and(|verdict| verdict.has(kind))
    }

    /// Returns the trend against the verdict before.
    pub(super) fn verified(
        &mut self,
        verdict: &Verdict,
        step: usize,
        mark: usize,
        vars: &Arc<Value>,
    ) -> Option<Trend> {
        let against_last = self.verdict.as_ref().map(|last| trend(last, verdict));
        if self.verdict.is_none() && step == 0 {
            (self.green_at_start, self.wait_for_stop) = (verdict.passed(), verdict.passed());
        }
        self.slow |= verdict
            .stages
            .iter()
            .fold(0, |sum: u64, stage| sum.saturating_add(stage.ms))
            > SLOW_MS;
        self.expected
            .resize(self.expected.len().max(verdict.stages.len()), None);
        for (expected, stage) in self.expected.iter_mut().zip(&verdict.stages) {
            if expected.as_ref().is_none_or(|tally| tally.broken) {
                let tests = stage.tally.clone().filter(|tally| tally.passed.is_some());
                *expected = tests.or(expected.take());
            }
        }
        let verdict = Arc::new(verdict.clone());
        match self
            .best
            .as_ref()
            .map(|best| (trend(&best.verdict, &verdict), best.verdict.failures()))
        {
            Some((Trend::Worse, _)) if self.stale && self.worse_steps.last() != Some(&step) => {
                self.worse_steps.push(step);
            }
            Some((Trend::Worse, _) | (Trend::Unknown, Some(_))) => {}
            _ => {
                let (verdict, vars) = (verdict.clone(), vars.clone());
                self.best = Some(Best {
                    step,
                    verdict,
                    mark,
                    undone_through: step,
                    vars,
                    outdated: false,
                });
                self.worse_steps.clear();
            }
        }
        (self.verdict, self.stale, self.judge_reply) = (Some(verdict), false, None);
        against_last
    }

    pub(super) fn reviewed(&mut self, stage: &StageResult) {
        let stages = &mut Arc::make_mut(self.verdict.get_or_insert_default()).stages;
        stages.retain(|earlier| earlier.kind != stage.kind && earlier.kind != StageKind::Human);
        stages.push(stage.clone());
        (self.stale, self.judge_reply) = (false, None);
    }

    pub(super) fn changed(&mut self, by: Author, changes: &[Change]) {
        self.stale |= matches!(by, Author::Model | Author::Person | Author::Protection);
        if by == Author::Model {
            self.acted = true;
            self.round.iter_mut().for_each(|round| round.changed = true);
        }
        if by == Author::Person {
            self.best.iter_mut().for_each(|best| best.outdated = true);
            if changes
                .iter()
                .any(|change| change.path.contains("test") || change.path.contains("spec"))
            {
                self.expected.clear();
            }
        }
    }

    pub(super) fn reverted(&mut self, step: usize, mark: usize) {
        self.worse_steps.clear();
        self.best = self.best.take().filter(|best| !best.outdated);
        match &mut self.best {
            Some(best) => {
                (best.mark, best.undone_through) = (mark, step);
                (self.verdict, self.stale) = (Some(best.verdict.clone()), false);
            }
            None => self.stale = true,
        }
    }

    /// A round adds failing tests on purpose, so the ratchet starts again from the next verdict.
    pub(super) fn start_round(&mut self, number: u32, clean: u32) {
        self.round = Some(Round {
            number,
            clean,
            changed: false,
        });
        self.best = None;
        self.worse_steps.clear();
    }
}
