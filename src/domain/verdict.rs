//! What the gate found.

use serde::{Deserialize, Serialize};

use super::text;

/// An objection's summary shares its row with the stage's name.
const MAX_SUMMARY_CHARACTERS: usize = 70;

/// One run of the gate: its stages in order, up to the first red one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub stages: Vec<StageResult>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.red().is_none()
    }

    /// The stage that failed.
    pub fn red(&self) -> Option<&StageResult> {
        self.stages.iter().find(|stage| !stage.passed)
    }

    /// How many things fail, or `None` when nothing counted them.
    pub fn failures(&self) -> Option<u32> {
        let Some(red) = self.red() else {
            let was_counted = self.stages.iter().any(|stage| stage.tally.is_some());
            return was_counted.then_some(0);
        };
        match &red.tally {
            Some(tally) if !tally.broken => Some(tally.failed),
            _ => None,
        }
    }

    /// What the model is told. It is empty when the gate passed.
    pub fn feedback(&self) -> &str {
        self.red().map_or("", |stage| &stage.feedback)
    }

    /// The stages that look at the work itself, which are the ones that the ratchet compares.
    pub fn measured(&self) -> impl Iterator<Item = &StageResult> {
        self.stages
            .iter()
            .filter(|stage| matches!(stage.kind, StageKind::Command | StageKind::Function))
    }

    /// `passed`, or the summary of the red stage.
    pub fn summary(&self) -> String {
        match self.red() {
            Some(stage) => stage.summary(),
            None => "passed".to_owned(),
        }
    }
}

/// What one stage of the gate found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StageResult {
    pub kind: StageKind,
    pub name: String,
    pub passed: bool,
    pub ms: u64,
    /// What it printed, for the person.
    pub output: String,
    /// What the model is told when this stage is red.
    pub feedback: String,
    /// `None` when no counts could be read from its output.
    pub tally: Option<Tally>,
    /// Why the stage is red when its exit status does not say so. Advice may follow a semicolon.
    pub objection: Option<String>,
}

impl StageResult {
    /// A few words, such as `2 failing` or `rejected`.
    pub fn summary(&self) -> String {
        if let Some(objection) = &self.objection {
            let without_advice = objection.split(';').next().unwrap_or_default();
            return text::headline(without_advice, MAX_SUMMARY_CHARACTERS);
        }
        match &self.tally {
            Some(tally) if tally.broken => "does not build or load".to_owned(),
            Some(tally) if tally.failed > 0 => format!("{} failing", tally.failed),
            _ if self.passed => "passed".to_owned(),
            Some(tally) if tally.ran() == Some(0) => "no tests ran".to_owned(),
            _ => self.kind.word_for_red().to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StageKind {
    #[default]
    Command,
    /// A closure that was given through the library.
    Function,
    /// A program's `until` condition.
    Until,
    Judge,
    Human,
}

impl StageKind {
    fn word_for_red(self) -> &'static str {
        match self {
            Self::Command | Self::Function => "failing",
            Self::Until => "not yet",
            Self::Judge | Self::Human => "rejected",
        }
    }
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
    /// There may be fewer of these than `failed`.
    pub failing: Vec<FailedTest>,
    /// Empty when the runner does not name the tests that pass.
    pub passing: Vec<String>,
}

impl Tally {
    /// How many tests ran, if this is a count of tests at all.
    pub fn ran(&self) -> Option<u32> {
        if self.broken {
            return None;
        }
        Some(self.passed?.saturating_add(self.failed))
    }

    pub(super) fn counts_tests(&self) -> bool {
        self.ran().is_some()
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
    /// The condition as the program has it.
    pub source: String,
    pub holds: bool,
    pub values: String,
}
