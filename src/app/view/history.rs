//! The verifier over time: how many failures each verdict counted, up to the selected step.

use super::{Viewpoint, verdict_steps};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailureHistory {
    /// The oldest comes first.
    pub points: Vec<HistoryPoint>,
    /// There were verdicts before the first point, and no room for them.
    pub is_cut: bool,
    /// The highest count among the points. It is never zero.
    pub peak: u32,
    /// The count that stands now, which after a revert is not the last point's.
    pub standing: Option<u32>,
    pub best_step: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HistoryPoint {
    pub step: usize,
    /// `None` for a doubted verdict, and for a red one whose output had no count.
    pub failures: Option<u32>,
    pub reverted: bool,
}

impl FailureHistory {
    /// The last `max_verdicts` verdicts. `None` when none of them counted a failure, because a
    /// flat line says nothing.
    pub fn of(viewpoint: Viewpoint, max_verdicts: usize) -> Option<Self> {
        let state = viewpoint.state;
        let selected = viewpoint.summary(viewpoint.selected());
        let standing_step = verdict_steps::verdict_step(state, viewpoint.selected())?;

        let points = verdicts(viewpoint, max_verdicts);
        let first_step = points.first()?.step;

        let peak = points.iter().filter_map(|point| point.failures).max()?;
        if peak == 0 {
            return None;
        }
        Some(Self {
            points,
            is_cut: verdict_steps::previous_verdict_step(state, first_step).is_some(),
            peak,
            standing: HistoryPoint::of(viewpoint, standing_step).failures,
            best_step: selected.best_step,
        })
    }

    /// Empty where no step is the best.
    pub fn best_in_words(&self) -> String {
        match self.best_step {
            None => String::new(),
            Some(0) => "best at the start".to_owned(),
            Some(step) => format!("best at step {step}"),
        }
    }
}

/// The last `max` verdicts up to the selected step, whether or not they counted anything.
pub fn verdicts(viewpoint: Viewpoint, max: usize) -> Vec<HistoryPoint> {
    let latest = viewpoint.summary(viewpoint.selected()).verdict_step;
    // Each summary names the latest step with a verdict, so the steps between are skipped.
    let newest_first = std::iter::successors(latest, |step| {
        verdict_steps::previous_verdict_step(viewpoint.state, *step)
    });
    let mut points: Vec<HistoryPoint> = newest_first
        .take(max)
        .map(|step| HistoryPoint::of(viewpoint, step))
        .collect();
    points.reverse();
    points
}

impl HistoryPoint {
    fn of(viewpoint: Viewpoint, step: usize) -> Self {
        let summary = viewpoint.summary(step);
        let failures = match summary.mark {
            // A green gate has no failures, even if it counts nothing.
            Some(mark) if mark.passed => Some(mark.failures.unwrap_or(0)),
            Some(mark) => mark.failures,
            None => None,
        };
        Self {
            step,
            failures,
            reverted: summary.reverted,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    fn counts(history: &FailureHistory) -> Vec<Option<u32>> {
        history.points.iter().map(|point| point.failures).collect()
    }

    #[test]
    fn the_history_holds_the_latest_verdicts_and_skips_steps_without_one() {
        let start = Sketch::new().failing(&["a", "b", "c"]);
        let sketch = start.step().failing(&["a"]).step().step().failing(&[]);

        let history = FailureHistory::of(sketch.replayed(), 2).unwrap();
        assert_eq!(counts(&history), [Some(1), Some(0)]);
        assert!(history.is_cut);
        assert!(!FailureHistory::of(sketch.replayed(), 3).unwrap().is_cut);
    }

    #[test]
    fn a_gate_that_was_always_green_has_no_history() {
        let sketch = Sketch::new().failing(&[]).step().failing(&[]);

        assert_eq!(FailureHistory::of(sketch.replayed(), 10), None);
    }

    #[test]
    fn after_a_revert_the_best_count_stands() {
        let start = Sketch::new().failing(&["a"]);
        let worse = start.step().wrote("f").failing(&["a", "b"]);
        let sketch = worse.reverted_to(0).step();

        let history = FailureHistory::of(sketch.replayed(), 10).unwrap();
        assert_eq!(counts(&history), [Some(1), Some(2)]);
        assert_eq!(history.standing, Some(1));
        assert_eq!(history.best_step, Some(0));
    }
}
