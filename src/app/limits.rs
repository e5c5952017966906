//! Limits as a person types them for a run that is going.

use crate::domain::{Error, Limits, Result, Spec};

/// A budget or a timeout that is left out is lifted. The step limit stays, since it is lifted by
/// setting it to 0.
pub fn parse_limits(text: &str, spec: &Spec) -> Result<Limits> {
    let mut limits = Limits {
        budget: None,
        timeout_ms: None,
        ..spec.limits
    };
    for condition in text.split_whitespace() {
        limits.apply(condition).map_err(Error::input)?;
    }
    let amended = Spec {
        limits,
        ..spec.clone()
    };
    amended.validate()?;
    Ok(limits)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It has no gate, so only its limits can stop it.
    fn spec() -> Spec {
        let limits = Limits {
            max_steps: 10,
            budget: "1".parse().ok(),
            timeout_ms: None,
        };
        Spec {
            goal: "Go.".into(),
            limits,
            ..Spec::default()
        }
    }

    #[test]
    fn a_budget_that_is_left_out_is_lifted_and_the_step_limit_stays() {
        let expected = Limits {
            max_steps: 10,
            budget: None,
            timeout_ms: Some(60_000),
        };

        assert_eq!(parse_limits("timeout:1m", &spec()), Ok(expected));
    }

    #[test]
    fn limits_under_which_the_loop_could_never_stop_are_refused() {
        assert!(parse_limits("max_steps:0", &spec()).is_err());
        assert!(parse_limits("max_steps:0 timeout:1m", &spec()).is_ok());
    }
}
