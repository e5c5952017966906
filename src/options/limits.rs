//! The options that bound a run. `resume`, `fork` and `hook start` take them too.

use serde::{Deserialize, Serialize};

use super::Millis;
use crate::domain::{Spec, StopCondition, Usd};

/// When a run stops although it is not done.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "tui", derive(clap::Args))]
#[cfg_attr(feature = "tui", command(next_help_heading = "Limits"))]
#[serde(default)]
pub struct LimitOptions {
    /// goal_met, max_steps:N, budget:X, timeout:30m or needs_human; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "COND"))]
    #[serde(skip)]
    pub until: Vec<StopCondition>,

    /// Steps in all, or for each turn of a role in `improve`; 0 is unbounded [default: 50]
    #[cfg_attr(
        feature = "tui",
        arg(long, value_name = "N", allow_hyphen_values = true)
    )]
    #[cfg_attr(feature = "tui", arg(visible_alias = "max-iterations"))]
    #[cfg_attr(feature = "tui", arg(help_heading = super::COMMON))]
    pub max_steps: Option<usize>,

    /// Dollars in all, never exceeded
    #[cfg_attr(
        feature = "tui",
        arg(long, value_name = "X", allow_hyphen_values = true)
    )]
    #[cfg_attr(feature = "tui", arg(help_heading = super::COMMON))]
    pub budget: Option<Usd>,

    /// Time in all, such as 30m; pauses do not count
    #[cfg_attr(
        feature = "tui",
        arg(long, value_name = "T", allow_hyphen_values = true)
    )]
    pub timeout: Option<Millis>,
}

impl LimitOptions {
    /// The limits that a spec's program states, as opposed to those that it leaves to defaults.
    pub(super) fn of_program(spec: &Spec) -> Self {
        let mut stated = Self::default();
        if let Some(program) = &spec.program {
            // A program with a limit that does not parse has been refused by its check.
            let limits = program.limits.iter().flat_map(|limit| limit.parse());
            stated.until = limits.collect();
        }
        stated
    }

    pub(super) fn apply_to(&self, spec: &mut Spec) {
        for condition in self.conditions() {
            spec.limits.set(condition);
        }
    }

    /// All that this layer says, in order. A limit's own option comes last, so it beats `--until`.
    pub fn conditions(&self) -> Vec<StopCondition> {
        let mut conditions = self.until.clone();
        if let Some(steps) = self.max_steps {
            conditions.push(StopCondition::MaxSteps(steps));
        }
        if let Some(budget) = self.budget {
            conditions.push(StopCondition::Budget(budget));
        }
        if let Some(Millis(timeout_ms)) = self.timeout {
            conditions.push(StopCondition::TimeoutMs(timeout_ms));
        }
        conditions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_s_own_option_beats_until() {
        let options = LimitOptions {
            until: vec![StopCondition::MaxSteps(9)],
            max_steps: Some(4),
            ..LimitOptions::default()
        };
        let mut spec = Spec::default();

        options.apply_to(&mut spec);

        assert_eq!(spec.limits.max_steps, 4);
    }
}
