//! What a person is told about a limit that the run has reached.

use super::RunState;
use crate::domain::{Reason, units};

/// `reason` is one of the three limits.
pub fn describe_limit(state: &RunState, reason: Reason) -> String {
    let limits = state.spec.limits;
    match reason {
        Reason::Budget => format!(
            "{} of the {} budget is spent, and the next call could cost more than the rest",
            state.totals.cost,
            limits.budget.unwrap_or_default()
        ),
        Reason::Timeout => {
            let time = units::duration(limits.timeout_ms.unwrap_or_default());
            format!("the time limit of {time} is reached")
        }
        _ => {
            let steps = units::plural(limits.max_steps, "step");
            format!("the limit of {steps} is reached")
        }
    }
}
