//! The little that is kept in memory about each step. The rest is read from the journal on demand.

use std::sync::Arc;

use serde_json::Value;

use crate::domain::{ModelInfo, Task, Trend, Usage, Usd};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepSummary {
    /// The journal offset of the step's first event. Its events end where the next row's begin.
    pub start: u64,
    /// The offset of the last request that was stored whole.
    pub request_base: u64,
    /// The file log's length at the end of the step.
    pub files_end: usize,
    pub model: Arc<ModelInfo>,
    pub task: Option<Arc<Task>>,
    pub title: Box<str>,
    pub calls: usize,
    pub added: u32,
    pub removed: u32,
    pub cost: Usd,
    pub unpriced: bool,
    pub usage: Usage,
    /// Input tokens of the actor's latest request.
    pub context: u64,
    pub think_ms: u64,
    pub totals: Totals,
    pub vars: Arc<Value>,
    pub mark: Option<Mark>,
    /// The latest step, up to this one, that has a verdict.
    pub verdict_step: Option<usize>,
    pub best_step: Option<usize>,
    pub edited: bool,
    pub reverted: bool,
    /// A call failed or was refused.
    pub troubled: bool,
    /// The person wrote a message, or changed files or state.
    pub steered: bool,
    pub sub_agent: bool,
}

impl StepSummary {
    pub(super) fn successor(
        &self,
        start: u64,
        model: Arc<ModelInfo>,
        task: Option<Arc<Task>>,
    ) -> Self {
        let Self {
            request_base,
            verdict_step,
            best_step,
            context,
            ..
        } = *self;
        Self {
            start,
            model,
            task,
            request_base,
            verdict_step,
            best_step,
            context,
            ..Self::default()
        }
    }
}

/// A verdict in brief.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    pub passed: bool,
    pub failures: Option<u32>,
    /// Against the verdict before.
    pub trend: Option<Trend>,
}

/// Sums from the start of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub cost: Usd,
    /// Some call had no known price, so `cost` is only a part.
    pub unpriced: bool,
    pub usage: Usage,
    pub elapsed_ms: u64,
}

impl Totals {
    pub fn known_cost(&self) -> Option<Usd> {
        (!self.unpriced).then_some(self.cost)
    }
}
