//! The result of a run, as `--json` prints it.
//!
//! The names of these fields are public: they may be added to, and never changed.

use serde::Serialize;
use serde_json::Value;

use super::{Detail, RunState};
use crate::domain::{Alert, Doubt, Evidence, Proof, Reason, Status, Usage, Usd, Verdict};

/// How a run ended. It serialises to the JSON that `--json` prints, with every step.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    run: String,
    done: bool,
    /// `None` while the run has not ended.
    reason: Option<Reason>,
    evidence: Option<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<Proof>,
    /// The doubts that the person waved through, on which "done" may rest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted_doubts: Vec<String>,
    /// Files that were overwritten, although they may have held the person's work.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    displaced: Vec<String>,
    /// Paths that are gone or changed, and that no checkpoint holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    destroyed: Vec<String>,
    summary: String,
    cost: Option<Usd>,
    /// The part of `cost` that may not have been billed.
    cost_uncertain: Usd,
    /// Without what was spent before a fork.
    own_cost: Option<Usd>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alerts: Vec<Alert>,
    state: Value,
    usage: Tokens,
    model: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    detail: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    green_at_start: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    scripted: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cost_estimated: bool,
    steps: Vec<StepResult>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StepResult {
    index: usize,
    thought: String,
    cost: Option<Usd>,
    reverted: bool,
    tool_calls: Vec<ToolCall>,
    observations: Vec<String>,
    verdict: Option<VerdictResult>,
    usage: Tokens,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sub_agent: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    side_call: bool,
}

#[derive(Clone, Debug, Serialize)]
struct ToolCall {
    name: String,
    arguments: Value,
}

#[derive(Clone, Debug, Serialize)]
struct VerdictResult {
    passed: bool,
    status: Status,
    failures: Option<u32>,
    feedback: String,
    /// What looks odd, and what would settle it.
    #[serde(skip_serializing_if = "Option::is_none")]
    doubt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    excused: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flaky: Vec<String>,
}

/// A [`Usage`] without the cache writes, which the public JSON does not have.
#[derive(Clone, Debug, Serialize)]
struct Tokens {
    input_tokens: u64,
    cached_tokens: u64,
    output_tokens: u64,
}

impl From<Usage> for Tokens {
    fn from(usage: Usage) -> Self {
        Self {
            input_tokens: usage.input_tokens,
            cached_tokens: usage.cached_tokens,
            output_tokens: usage.output_tokens,
        }
    }
}

impl From<Verdict> for VerdictResult {
    fn from(verdict: Verdict) -> Self {
        let readings = verdict.stages.iter().filter_map(|it| it.reading.as_ref());
        let excused = readings.flat_map(|reading| &reading.excused);
        Self {
            passed: verdict.passed(),
            status: verdict.status(),
            failures: verdict.failures(),
            feedback: verdict.feedback().to_owned(),
            doubt: verdict.doubt().map(Doubt::to_string),
            remedy: verdict.doubt().map(Doubt::remedy_for_person),
            excused: excused.map(|test| test.name.clone()).collect(),
            flaky: verdict.flaky,
        }
    }
}

impl StepResult {
    /// `None` for the start, and for a step that the model never answered.
    pub fn new(state: &RunState, index: usize, detail: Detail) -> Option<Self> {
        let step = state.timeline.get(index)?;
        let reply = detail.reply?;
        let mut tool_calls = Vec::new();
        let mut observations = Vec::new();
        for made in detail.calls {
            tool_calls.push(ToolCall {
                name: made.call.name,
                arguments: made.call.arguments,
            });
            observations.extend(made.output);
        }
        Some(Self {
            index,
            thought: reply.thought(),
            cost: if step.unpriced { None } else { Some(step.cost) },
            reverted: step.reverted,
            tool_calls,
            observations,
            verdict: detail.verdict.map(VerdictResult::from),
            usage: step.usage.into(),
            sub_agent: step.sub_agent,
            side_call: step.side_call,
        })
    }
}

impl Outcome {
    pub(crate) fn new(state: &RunState, steps: Vec<StepResult>) -> Self {
        let ending = state.ending.as_ref();
        let reason = ending.map(|ending| ending.reason);
        let had_scripted_step = state.timeline.iter().any(|step| step.model.scripted);
        Self {
            run: state.id.clone(),
            done: reason == Some(Reason::GoalMet),
            reason,
            evidence: ending.and_then(|ending| ending.evidence),
            proof: state.proof(),
            accepted_doubts: state.gate.accepted.iter().map(Doubt::to_string).collect(),
            displaced: state.safekeeping.displaced().keys().cloned().collect(),
            destroyed: state.safekeeping.destroyed().iter().cloned().collect(),
            summary: state.summary.clone(),
            cost: state.totals.known_cost(),
            cost_uncertain: state.totals.cost_uncertain,
            own_cost: state.totals.since_the_fork().known_cost(),
            alerts: state.alerts.raised.clone(),
            state: (*state.vars).clone(),
            usage: state.totals.usage.into(),
            model: state.model.spec.to_string(),
            detail: ending
                .map(|ending| ending.detail.clone())
                .unwrap_or_default(),
            green_at_start: state.proves_little(),
            scripted: state.model.scripted || had_scripted_step,
            cost_estimated: state.cost_estimated,
            steps,
        }
    }

    /// The id that `replay`, `restore` and `export` take.
    pub fn run(&self) -> &str {
        &self.run
    }

    /// True only when the gate passed.
    pub fn done(&self) -> bool {
        self.done
    }

    /// Why the run ended.
    pub fn reason(&self) -> Reason {
        self.reason.unwrap_or(Reason::Error)
    }

    /// What proved the work, when it is done.
    pub fn evidence(&self) -> Option<Evidence> {
        self.evidence
    }

    /// The model's last words.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// Dollars spent, or `None` when the model's price is unknown.
    pub fn cost(&self) -> Option<f64> {
        self.cost.map(f64::from)
    }

    /// The number of steps taken.
    pub fn steps(&self) -> usize {
        self.steps.len()
    }

    /// The final state of a `.loop` program.
    pub fn state(&self) -> &Value {
        &self.state
    }
}
