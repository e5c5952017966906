//! What the gate found.

use serde::{Deserialize, Serialize};

use super::{Doubt, Reading, text};

/// An objection's summary shares its row with the stage's name.
const MAX_SUMMARY_CHARACTERS: usize = 70;

/// One run of the gate: its stages in order, up to the first red one. A doubt stops none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub stages: Vec<StageResult>,
    /// The model had added to the tests or to their settings, so not all that ran is the person's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tests_extended: bool,
    /// The person had changed a test, or let the model do so, and earlier readings no longer bind.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tests_revised: bool,
    /// This was a run with the original tests, and it has overturned a green one on the same work.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub overturns: bool,
    /// The tests that have both passed and failed on the same files, so far in the run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flaky: Vec<String>,
}

/// The three things that the gate can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Green,
    /// Something is seen to be wrong.
    Red,
    /// Nothing is seen to be wrong, and something is not seen to be right.
    Doubted,
}

impl Verdict {
    pub fn of(stages: Vec<StageResult>) -> Self {
        Self {
            stages,
            ..Self::default()
        }
    }

    pub fn status(&self) -> Status {
        self.blocker().map_or(Status::Green, StageResult::status)
    }

    pub fn passed(&self) -> bool {
        self.blocker().is_none()
    }

    /// The stage that keeps the gate from being green: the red one, or else the first doubted one.
    pub fn blocker(&self) -> Option<&StageResult> {
        let first_that_is = |status| self.stages.iter().find(|stage| stage.status() == status);
        first_that_is(Status::Red).or_else(|| first_that_is(Status::Doubted))
    }

    /// Why the verdict is doubted, if it is.
    pub fn doubt(&self) -> Option<&Doubt> {
        self.blocker()?.doubt.as_ref()
    }

    /// How many things fail, or `None` when nothing counted them.
    pub fn failures(&self) -> Option<u32> {
        let Some(red) = self.blocker() else {
            let was_counted = self.stages.iter().any(|stage| stage.reading.is_some());
            return was_counted.then_some(0);
        };
        match &red.reading {
            Some(reading) if !reading.broken => Some(reading.failed),
            _ => None,
        }
    }

    /// What the model is told. It is empty when the gate passed.
    pub fn feedback(&self) -> &str {
        self.blocker().map_or("", |stage| &stage.feedback)
    }

    /// The stages that look at the work itself, which are the ones that the ratchet compares.
    pub fn measured(&self) -> impl Iterator<Item = &StageResult> {
        self.checks().iter()
    }

    /// The same stages, which always come first.
    pub fn checks(&self) -> &[StageResult] {
        let is_check =
            |stage: &&StageResult| matches!(stage.kind, StageKind::Command | StageKind::Function);
        &self.stages[..self.stages.iter().take_while(is_check).count()]
    }

    pub fn add_flaky(&mut self, tests: Vec<String>) {
        for test in tests {
            if !self.flaky.contains(&test) {
                self.flaky.push(test);
            }
        }
    }

    /// `passed`, or the summary of the red stage.
    pub fn summary(&self) -> String {
        match self.blocker() {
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
    #[serde(rename = "tally")]
    pub reading: Option<Reading>,
    /// Why the stage is red when its exit status does not say so. Advice may follow a semicolon.
    pub objection: Option<String>,
    /// A stage with a doubt has not passed, and is not red either.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
    /// For a held-out check that was also run on the original files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed_at_start: Option<bool>,
}

impl StageResult {
    pub fn status(&self) -> Status {
        if self.passed {
            Status::Green
        } else if self.doubt.is_some() {
            Status::Doubted
        } else {
            Status::Red
        }
    }

    /// Turns a doubted stage green, because the doubt has been settled.
    pub fn acquit(&mut self) {
        self.passed = true;
        self.doubt = None;
        self.feedback.clear();
    }

    /// What it printed, unless the model must not see that.
    pub fn output_for_the_model(&self) -> &str {
        if self.kind == StageKind::HeldOut {
            ""
        } else {
            &self.output
        }
    }

    /// Its reading, if that is a test runner's.
    pub fn tests(&self) -> Option<&Reading> {
        self.reading
            .as_ref()
            .filter(|reading| reading.is_of_tests())
    }

    /// A few words, such as `2 failing` or `rejected`.
    pub fn summary(&self) -> String {
        if let Some(doubt) = &self.doubt {
            return text::headline(&doubt.to_string(), MAX_SUMMARY_CHARACTERS);
        }
        if let Some(objection) = &self.objection {
            let without_advice = objection.split(';').next().unwrap_or_default();
            return text::headline(without_advice, MAX_SUMMARY_CHARACTERS);
        }
        match &self.reading {
            Some(reading) if reading.broken => "does not build or load".to_owned(),
            Some(reading) if reading.failed > 0 => format!("{} failing", reading.failed),
            _ if self.passed => "passed".to_owned(),
            Some(reading) if reading.ran() == Some(0) => "no tests ran".to_owned(),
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
    /// `--require-proof`. It appears only in a verdict that lacks the proof.
    Proof,
    /// A command of which the model learns only whether it passed.
    HeldOut,
    Judge,
    Human,
}

impl StageKind {
    fn word_for_red(self) -> &'static str {
        match self {
            Self::Command | Self::Function | Self::HeldOut => "failing",
            Self::Until | Self::Proof => "not yet",
            Self::Judge | Self::Human => "rejected",
        }
    }
}

/// An invariant or `until`, with the values that made it true or false.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// The condition as the program has it.
    pub source: String,
    pub holds: bool,
    pub values: String,
}
