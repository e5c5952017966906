//! Why a run ended, and what proved it done. Both are public, and their JSON names are stored.

use serde::{Deserialize, Serialize};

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
    /// The model stopped with no gate to check its work, or a watched agent ended without a
    /// green one.
    ModelFinished,
    /// A call broke an invariant of the program, and was rolled back.
    Invariant,
    /// A person ended the run.
    Cancelled,
    /// The run could not go on.
    Error,
}

impl Reason {
    /// Its name in JSON. A derived conversion would become part of the public API.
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

    /// A person can raise a limit, and the run then goes on.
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
