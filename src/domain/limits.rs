//! The limits of a run, and the stop conditions through which people set them.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Usd, units};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// 0 is unbounded.
    pub max_steps: usize,
    pub budget: Option<Usd>,
    pub timeout_ms: Option<u64>,
}

impl Limits {
    pub fn set(&mut self, condition: StopCondition) {
        match condition {
            StopCondition::GoalMet | StopCondition::NeedsHuman => {}
            StopCondition::MaxSteps(steps) => self.max_steps = steps,
            StopCondition::Budget(budget) => self.budget = Some(budget),
            StopCondition::TimeoutMs(ms) => self.timeout_ms = Some(ms),
        }
    }

    /// Sets one stop condition as a person writes it, such as `budget:$0.50`.
    pub fn apply(&mut self, condition: &str) -> Result<(), String> {
        self.set(condition.parse()?);
        Ok(())
    }

    /// The conditions that give another run exactly these limits.
    pub fn as_conditions(&self) -> Vec<StopCondition> {
        let mut conditions = vec![StopCondition::MaxSteps(self.max_steps)];
        conditions.extend(self.budget.map(StopCondition::Budget));
        conditions.extend(self.timeout_ms.map(StopCondition::TimeoutMs));
        conditions
    }

    /// The limits for a person to read or edit. They read back as they were.
    pub fn conditions(&self) -> String {
        let mut words = format!("max_steps:{}", self.max_steps);
        if let Some(budget) = self.budget {
            words += &format!(" budget:{}", budget.exact());
        }
        if let Some(ms) = self.timeout_ms {
            words += &format!(" timeout:{}", units::exact_duration(ms));
        }
        words
    }

    /// Whether `steps` use up the step limit.
    pub fn steps_are_spent(&self, steps: usize) -> bool {
        self.max_steps > 0 && steps >= self.max_steps
    }

    pub fn time_is_spent(&self, elapsed_ms: u64) -> bool {
        self.timeout_ms.is_some_and(|limit| elapsed_ms >= limit)
    }
}

/// One reason for a run to stop, as given to `--until`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StopCondition {
    /// This and the next always hold. They are accepted so that people can spell them out.
    GoalMet,
    NeedsHuman,
    MaxSteps(usize),
    Budget(Usd),
    TimeoutMs(u64),
}

impl FromStr for StopCondition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':').unwrap_or((text, "")) {
            ("goal_met", "") => Ok(Self::GoalMet),
            ("needs_human", "") => Ok(Self::NeedsHuman),
            ("max_steps", steps) => match steps.trim().parse() {
                Ok(steps) => Ok(Self::MaxSteps(steps)),
                Err(_) => Err(format!("`{text}` needs a whole number, like max_steps:25")),
            },
            ("budget", amount) => match amount.parse() {
                Ok(amount) => Ok(Self::Budget(amount)),
                Err(_) => Err(format!(
                    "`{text}` is not an amount; write budget:0.50, \
                     or use single quotes so that the shell leaves `$0` alone"
                )),
            },
            ("timeout", time) => match units::parse_duration(time) {
                Ok(ms) => Ok(Self::TimeoutMs(ms)),
                Err(why) => Err(format!("in `{text}`, {why}")),
            },
            _ => Err(format!(
                "`{text}` is not a stop condition; \
                 use goal_met, max_steps:N, budget:X, timeout:30m or needs_human"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_pass_to_another_run_to_the_millisecond() {
        let mut given = Limits::default();
        given.apply("timeout:1h59s").unwrap();
        given.apply("budget:$0.125").unwrap();

        let mut taken = Limits::default();
        for condition in given.as_conditions() {
            taken.set(condition);
        }

        assert_eq!(taken, given);
        assert_eq!(taken.timeout_ms, Some(3_659_000));
    }

    #[test]
    fn limits_that_a_person_leaves_unedited_stay_as_they_were() {
        for ms in [1, 1500, 12_345, 60_000, 3_659_000, 5_400_000, 604_800_001] {
            let shown = Limits {
                timeout_ms: Some(ms),
                ..Limits::default()
            };

            let mut confirmed = Limits::default();
            for condition in shown.conditions().split(' ') {
                confirmed.apply(condition).unwrap();
            }

            assert_eq!(confirmed, shown);
        }
    }

    #[test]
    fn a_budget_that_the_shell_expanded_is_refused() {
        assert!("budget:bash.50".parse::<StopCondition>().is_err());
        assert!("budget:$0.50".parse::<StopCondition>().is_ok());
    }

    #[test]
    fn a_step_limit_of_zero_is_never_spent() {
        assert!(!Limits::default().steps_are_spent(usize::MAX));
    }
}
