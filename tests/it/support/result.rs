//! What `--json` prints, as docs/formats.md describes it.

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct RunResult {
    pub run: String,
    pub done: bool,
    /// `None` for a record without an end.
    pub reason: Option<Reason>,
    pub evidence: Option<Evidence>,
    pub summary: String,
    pub cost: Option<f64>,
    #[serde(default)]
    pub cost_uncertain: f64,
    pub own_cost: Option<f64>,
    pub state: Value,
    pub usage: Usage,
    pub model: String,
    #[serde(default)]
    pub detail: String,
    #[serde(default)]
    pub green_at_start: bool,
    /// `None` for a run without a gate.
    pub proof: Option<Proof>,
    #[serde(default)]
    pub accepted_doubts: Vec<String>,
    #[serde(default)]
    pub displaced: Vec<String>,
    #[serde(default)]
    pub destroyed: Vec<String>,
    #[serde(default)]
    pub scripted: bool,
    #[serde(default)]
    pub cost_estimated: bool,
    pub steps: Vec<Step>,
}

impl RunResult {
    /// The step that the screen shows under this number, which starts at 1.
    #[track_caller]
    pub fn step(&self, number: usize) -> &Step {
        &self.steps[number - 1]
    }

    /// The numbers of the steps that were undone.
    pub fn reverted_steps(&self) -> Vec<usize> {
        let reverted = self.steps.iter().filter(|step| step.reverted);
        reverted.map(|step| step.index).collect()
    }

    /// Whether the gate passed in each step, with `None` where it did not run.
    pub fn passes(&self) -> Vec<Option<bool>> {
        let passed = |step: &Step| Some(step.verdict.as_ref()?.passed);
        self.steps.iter().map(passed).collect()
    }

    /// What the gate said in each step, with `None` where it did not run.
    pub fn statuses(&self) -> Vec<Option<Status>> {
        let status = |step: &Step| step.verdict.as_ref()?.status;
        self.steps.iter().map(status).collect()
    }

    /// The verdict of the last step in which the gate ran.
    #[track_caller]
    pub fn last_verdict(&self) -> &Verdict {
        let mut verdicts = self.steps.iter().filter_map(|step| step.verdict.as_ref());
        verdicts.next_back().expect("the gate ran")
    }

    /// The failures that the gate counted in each step.
    pub fn failures(&self) -> Vec<Option<u32>> {
        let failures = |step: &Step| step.verdict.as_ref()?.failures;
        self.steps.iter().map(failures).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    GoalMet,
    MaxSteps,
    Budget,
    Timeout,
    NeedsHuman,
    Stalled,
    ModelFinished,
    Invariant,
    Cancelled,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Command,
    Function,
    Judge,
    Human,
    SelfReported,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Proof {
    pub fixed: u32,
    pub added: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Usage {
    #[serde(rename = "input_tokens")]
    pub input: u64,
    #[serde(rename = "cached_tokens")]
    pub cached: u64,
    #[serde(rename = "output_tokens")]
    pub output: u64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Step {
    pub index: usize,
    pub thought: String,
    pub cost: Option<f64>,
    pub reverted: bool,
    pub tool_calls: Vec<ToolCall>,
    pub observations: Vec<String>,
    pub verdict: Option<Verdict>,
    pub usage: Usage,
    #[serde(default)]
    pub sub_agent: bool,
    #[serde(default)]
    pub side_call: bool,
}

impl Step {
    /// What the step's first call gave.
    #[track_caller]
    pub fn observation(&self) -> &str {
        &self.observations[0]
    }

    /// One argument of the step's first call.
    #[track_caller]
    pub fn argument(&self, name: &str) -> &str {
        self.tool_calls[0].arguments[name].as_str().unwrap()
    }

    /// What the gate told the model.
    #[track_caller]
    pub fn feedback(&self) -> &str {
        &self.verdict.as_ref().expect("the gate ran").feedback
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Value,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Verdict {
    pub passed: bool,
    pub failures: Option<u32>,
    pub feedback: String,
    /// `None` in a result that the first release printed.
    pub status: Option<Status>,
    pub doubt: Option<String>,
    pub remedy: Option<String>,
    #[serde(default)]
    pub excused: Vec<String>,
    #[serde(default)]
    pub flaky: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Green,
    Red,
    Doubted,
}

/// An entry of `runs --json`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ListedRun {
    pub run: String,
    pub reason: Option<Reason>,
    pub own_cost: Option<f64>,
    pub race: Option<String>,
}

/// What `race --json` prints.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RaceResult {
    pub done: bool,
    pub winner: Option<String>,
    pub cost: Option<f64>,
    pub runs: Vec<RunResult>,
}

impl RaceResult {
    /// The winner's place among the branches, from 0.
    pub fn winning_lane(&self) -> Option<usize> {
        let winner = self.winner.as_ref()?;
        self.runs.iter().position(|run| run.run == *winner)
    }

    pub fn reasons(&self) -> Vec<Reason> {
        self.runs.iter().flat_map(|run| run.reason).collect()
    }
}
