//! What a run has spent as it went, in no more points than a chart has room for.

use crate::domain::Usd;
use crate::state::RunState;

/// The sums at the end of one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CoursePoint {
    pub step: usize,
    pub cost: Usd,
    pub tokens: u64,
}

/// Evenly spaced steps, from the start to the last.
pub fn course(state: &RunState, max_points: usize) -> Vec<CoursePoint> {
    let last = state.step();
    let gaps = last.min(max_points.saturating_sub(1)).max(1);
    let mut steps: Vec<usize> = (0..=gaps).map(|gap| gap * last / gaps).collect();
    steps.dedup();

    let point = |step: usize| {
        let totals = &state.timeline[step].totals;
        let usage = totals.usage;
        CoursePoint {
            step,
            cost: totals.cost,
            tokens: usage.input_tokens.saturating_add(usage.output_tokens),
        }
    };
    steps.into_iter().map(point).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    fn steps(state: &RunState, max_points: usize) -> Vec<usize> {
        course(state, max_points).iter().map(|it| it.step).collect()
    }

    #[test]
    fn a_long_run_is_thinned_out_and_keeps_both_of_its_ends() {
        let state = (0..10)
            .fold(Sketch::new(), |run, _| run.step().paid("1"))
            .state;

        assert_eq!(steps(&state, 4), [0, 3, 6, 10]);
        assert_eq!(steps(&state, 99).len(), 11);
        assert_eq!(course(&state, 4)[3].cost, "10".parse().unwrap());
    }

    #[test]
    fn a_run_without_a_step_has_only_its_start() {
        assert_eq!(steps(&Sketch::new().state, 4), [0]);
    }
}
