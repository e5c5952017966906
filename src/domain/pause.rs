//! Where a run has paused, and why.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PauseCause {
    /// What the run will do when it goes on.
    pub before: Activity,
    /// The breakpoint that was hit, as it was written. `None` when a person asked for the pause.
    pub breakpoint: Option<String>,
}

/// The things that a run can pause before.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Activity {
    Think,
    Act,
    Verify,
    Judge,
    Revert,
}

/// `before act`, or `before act, at tool:shell`.
impl fmt::Display for PauseCause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "before {}", self.before)?;
        if let Some(breakpoint) = &self.breakpoint {
            write!(formatter, ", at {breakpoint}")?;
        }
        Ok(())
    }
}
