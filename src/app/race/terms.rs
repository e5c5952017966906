//! The terms of a race from a step, as one line that a person can edit.

use super::{Pick, RaceEntry, RaceStart};
use crate::app::report::quote;
use crate::domain::{Error, Parent, Result};
use crate::options::Options;
use crate::state::RunState;

pub const TERMS_SYNTAX: &str = "MODEL MODEL…  attempts:N  jobs:N  pick:first|cheapest|smallest\n\
                                max_steps:N  budget:X  timeout:30m";

/// Enough for luck to matter, and few enough to watch on a small screen.
const USUAL_ATTEMPTS: usize = 3;

/// The run's own model, with as many further steps as the run was given and what is left of its
/// money. A race never costs more than was agreed to, unless the person edits that.
pub fn usual_terms(state: &RunState, step: usize) -> String {
    let mut limits = state.spec.limits;
    if limits.max_steps > 0 {
        limits.max_steps = limits.max_steps.saturating_add(step);
    }
    limits.budget = limits.budget.map(|budget| budget - state.totals.cost);
    let model = quote(state.model.spec.as_str());
    format!("{model} attempts:{USUAL_ATTEMPTS} {}", limits.conditions())
}

pub fn race_from(state: &RunState, step: usize, terms: &str) -> Result<RaceEntry> {
    let words = shlex::split(terms).ok_or_else(|| Error::input("a quote is not closed"))?;
    let mut options = Options::default();
    let (mut models, mut attempts, mut jobs, mut pick) = (Vec::new(), 1, None, Pick::First);
    for word in words {
        match word.split_once(':') {
            Some(("attempts", number)) => attempts = count(&word, number)?,
            Some(("jobs", number)) => jobs = Some(count(&word, number)?),
            Some(("pick", rule)) => {
                let refusal =
                    |_| Error::input(format!("`{word}` is not first, cheapest or smallest"));
                pick = rule.parse().map_err(refusal)?;
            }
            Some(("max_steps" | "budget" | "timeout", _)) => {
                options
                    .limits
                    .until
                    .push(word.parse().map_err(Error::input)?);
            }
            _ => models.push(word),
        }
    }
    let run = state.id.clone();
    Ok(RaceEntry {
        start: RaceStart::Step {
            parent: Parent { run, step },
            options: Box::new(options),
            message: None,
        },
        models,
        attempts,
        jobs,
        pick,
    })
}

fn count(word: &str, number: &str) -> Result<usize> {
    match number.parse() {
        Ok(count @ 1..) => Ok(count),
        _ => Err(Error::input(format!("`{word}` needs a number from 1"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    #[test]
    fn the_usual_terms_give_new_steps_and_no_new_money() {
        let mut state = Sketch::new().step().paid("1").step().paid("2").state;
        state.spec.limits.max_steps = 2;
        state.spec.limits.budget = "5".parse().ok();

        assert!(usual_terms(&state, 1).ends_with(" attempts:3 max_steps:3 budget:2"));
    }

    #[test]
    fn a_word_that_is_no_term_is_a_model() {
        let state = Sketch::new().state;
        let entry = race_from(&state, 0, "ollama:a:7b jobs:2 'script:a b' pick:smallest").unwrap();

        assert_eq!(entry.models, ["ollama:a:7b", "script:a b"]);
        assert_eq!((entry.jobs, entry.pick), (Some(2), Pick::Smallest));
        for wrong in ["attempts:0", "pick:best", "budget:much", "'open"] {
            assert!(race_from(&state, 0, wrong).is_err(), "{wrong}");
        }
    }
}
