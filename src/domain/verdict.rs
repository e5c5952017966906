//! What the gate found, and how a run ends.

use serde::{Deserialize, Serialize};

use super::text;

/// One run of the gate: its stages in order, up to the first red one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub stages: Vec<StageResult>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.red().is_none()
    }

    pub fn red(&self) -> Option<&StageResult> {
        self.stages.iter().find(|stage| !stage.passed)
    }

    pub fn failures(&self) -> Option<u32> {
        match self.red() {
            Some(stage) => stage
                .tally
                .as_ref()
                .filter(|tally| !tally.broken)
                .map(|tally| tally.failed),
            None => self
                .stages
                .iter()
                .any(|stage| stage.tally.is_some())
                .then_some(0),
        }
    }

    pub fn feedback(&self) -> &str {
        self.red().map_or("", |stage| &stage.feedback)
    }

    /// The stages that look at the work itself, which are the ones that the ratchet compares.
    pub fn measured(&self) -> impl Iterator<Item = &StageResult> {
        self.stages
            .iter()
            .filter(|stage| matches!(stage.kind, StageKind::Command | StageKind::Function))
    }

    pub fn has(&self, kind: StageKind) -> bool {
        self.stages.iter().any(|stage| stage.kind == kind)
    }

    /// `passed`, `2 failing`, or the red stage's own words.
    pub fn summary(&self) -> String {
        self.red()
            .map_or_else(|| "passed".to_owned(), StageResult::summary)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StageResult {
    pub kind: StageKind,
    pub name: String,
    pub passed: bool,
    pub ms: u64,
    pub output: String,
    /// What the model is told when this stage is red.
    pub feedback: String,
    pub tally: Option<Tally>,
    /// Why the stage is red when its exit status does not say so.
    pub objection: Option<String>,
}

impl StageResult {
    pub fn summary(&self) -> String {
        match (&self.objection, &self.tally) {
            (Some(objection), _) => {
                text::headline(objection.split(';').next().unwrap_or_default(), 70)
            }
            (_, Some(tally)) if tally.broken => "does not build or load".to_owned(),
            (_, Some(tally)) if tally.failed > 0 => format!("{} failing", tally.failed),
            (_, Some(tally)) if tally.ran() == Some(0) && !self.passed => "no tests ran".to_owned(),
            _ if self.passed => "passed".to_owned(),
            _ => match self.kind {
                StageKind::Judge | StageKind::Human => "rejected",
                StageKind::Until => "not yet",
                StageKind::Command | StageKind::Function => "failing",
            }
            .to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StageKind {
    #[default]
    Command,
    Function,
    Until,
    Judge,
    Human,
}

/// Counts and names read from a stage's output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub failed: u32,
    /// Known only for test runners.
    pub passed: Option<u32>,
    pub skipped: u32,
    /// The code did not compile or load, so the counts say nothing about it.
    pub broken: bool,
    /// The linter whose count this is. Two linters' counts cannot be compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub linter: Option<String>,
    pub failing: Vec<FailedTest>,
    /// Empty when the runner does not name the tests that pass.
    pub passing: Vec<String>,
}

impl Tally {
    pub fn ran(&self) -> Option<u32> {
        self.passed
            .filter(|_| !self.broken)
            .map(|passed| passed.saturating_add(self.failed))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FailedTest {
    pub name: String,
    pub message: String,
}

/// An invariant or `until`, with the values that made it true or false.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub source: String,
    pub holds: bool,
    pub values: String,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// The gate passed. This is the only reason that means done.
    GoalMet,
    /// The step limit was reached.
    MaxSteps,
    /// The next call could have cost more than was left.
    Budget,
    /// The time limit was reached.
    Timeout,
    /// A question or a review waits for a person.
    NeedsHuman,
    /// The model kept repeating itself after a nudge.
    Stalled,
    /// The model stopped, and there was no gate to check its work.
    ModelFinished,
    /// A call broke an invariant of the program, and was rolled back.
    Invariant,
    /// A person ended the run.
    Cancelled,
    /// The run could not go on.
    Error,
}

impl Reason {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::GoalMet => "goal_met",
            Self::MaxSteps => "max_steps",
            Self::Budget => "budget",
            Self::Timeout => "timeout",
            Self::NeedsHuman => "needs_human",
            Self::Stalled => "stalled",
            Self::ModelFinished => "model_finished",
            Self::Invariant => "invariant",
            Self::Cancelled => "cancelled",
            Self::Error => "error",
        }
    }

    pub(crate) fn is_limit(self) -> bool {
        matches!(self, Self::MaxSteps | Self::Budget | Self::Timeout)
    }
}

/// What proved that a run is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Evidence {
    /// A command passed.
    Command,
    /// A closure passed.
    Function,
    /// A model in a separate conversation accepted the work.
    Judge,
    /// A person approved the work.
    Human,
    /// The condition read only what the model itself set.
    SelfReported,
}
