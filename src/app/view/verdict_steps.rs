//! Which step holds the verdict or the grade that stands at another step.
//!
//! The gate does not run in every step, and a revert brings an older verdict back, so the step
//! that is selected is often not the one whose verdict applies to its files.

use crate::improve::{Assignment, Role};
use crate::state::{RunState, StepSummary};

/// The step whose verdict stands at `step`.
pub fn verdict_step(state: &RunState, step: usize) -> Option<usize> {
    if let Some(restored) = restored_at(state, step) {
        return state.timeline.get(restored)?.verdict_step;
    }
    standing_at(state, step, state.timeline.get(step)?.verdict_step?)
}

/// The step on whose files the run has ended, if `step` is its last and was shelved. An ending is
/// about those files, so it must not be shown beside the verdict on others.
pub fn restored_at(state: &RunState, step: usize) -> Option<usize> {
    if step < state.step() {
        return None;
    }
    state.timeline.shelved_for()
}

/// The step in which the checks of that verdict ran. Its reviews may have come later.
pub fn checked_step(state: &RunState, step: usize) -> Option<usize> {
    let judged = verdict_step(state, step)?;
    standing_at(state, judged, state.timeline.get(judged)?.checked_step?)
}

/// Whose verdict stands at `step`, if the latest was given in `judged`.
fn standing_at(state: &RunState, step: usize, judged: usize) -> Option<usize> {
    let summary = state.timeline.get(judged)?;
    // A reverted step shows the verdict that it earned. After it, the files are the best step's.
    if summary.reverted && judged < step {
        return summary.best_step.or(Some(judged));
    }
    Some(judged)
}

/// The step whose checks were replaced by those that stand at `step`.
pub fn replaced_verdict_step(state: &RunState, step: usize) -> Option<usize> {
    let before = checked_step(state, step)?.checked_sub(1)?;
    let judged = state.timeline.get(before)?.checked_step?;
    let summary = state.timeline.get(judged)?;
    if summary.reverted {
        return summary.best_step;
    }
    Some(judged)
}

/// The last step before `step` in which the gate ran, reverted or not.
pub fn previous_verdict_step(state: &RunState, step: usize) -> Option<usize> {
    state.timeline.get(step.checked_sub(1)?)?.verdict_step
}

/// The first step after `step` whose verdict differs from the one before it.
pub fn next_new_verdict(state: &RunState, step: usize) -> Option<usize> {
    (step + 1..=state.step()).find(|later| has_new_verdict(state, *later))
}

/// The last step before `step` whose verdict differs from the one before it, or else the start.
pub fn previous_new_verdict(state: &RunState, step: usize) -> Option<usize> {
    (0..step).rfind(|earlier| has_new_verdict(state, *earlier))
}

fn has_new_verdict(state: &RunState, step: usize) -> bool {
    let result_at = |step: usize| {
        let judged = state.timeline.get(step)?.verdict_step?;
        let mark = state.timeline.get(judged)?.mark?;
        Some((mark.passed, mark.doubted, mark.failures))
    };
    step == 0 || result_at(step) != result_at(step - 1)
}

/// The step in which the watcher graded the cycle that `step` belongs to.
pub fn grade_step(state: &RunState, step: usize) -> Option<usize> {
    let cycle = assignment(state.timeline.get(step)?)?.cycle;
    // Cycles and their roles come in order, so a binary search finds the end of the watcher's turn.
    let end = state.timeline.partition_point(|summary| {
        assignment(summary).is_none_or(|other| (other.cycle, other.role) <= (cycle, Role::Watcher))
    });
    let last = end.checked_sub(1)?;
    let found = assignment(state.timeline.get(last)?)?;
    (found.cycle == cycle && found.role == Role::Watcher).then_some(last)
}

/// A step's place in a prompt cycle.
pub(super) fn assignment(summary: &StepSummary) -> Option<Assignment> {
    Assignment::of(summary.task.as_ref()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    /// Step 1 is the best, step 2 is worse and is reverted, and step 3 does not run the gate.
    fn with_a_revert() -> Sketch {
        let start = Sketch::new().failing(&["a", "b"]);
        let better = start.step().wrote("f").failing(&["a"]);
        let worse = better.step().wrote("f").failing(&["a", "b", "c"]);
        worse.reverted_to(1).step()
    }

    #[test]
    fn a_verdict_stands_until_the_gate_runs_again() {
        let sketch = Sketch::new().step().failing(&["a"]).step();

        assert_eq!(verdict_step(&sketch.state, 0), None);
        assert_eq!(verdict_step(&sketch.state, 2), Some(1));
    }

    #[test]
    fn a_reverted_step_shows_its_own_verdict() {
        assert_eq!(verdict_step(&with_a_revert().state, 2), Some(2));
    }

    #[test]
    fn after_a_revert_the_best_verdict_stands_again() {
        assert_eq!(verdict_step(&with_a_revert().state, 3), Some(1));
    }

    #[test]
    fn a_run_that_shelved_its_last_work_ends_on_the_verdict_of_its_files() {
        let green = Sketch::new().failing(&["a"]).step().wrote("f").failing(&[]);
        let red = |sketch: Sketch| sketch.step().wrote("f").failing(&["a"]);
        let state = red(red(green)).shelved_for(1).state;

        assert_eq!(verdict_step(&state, 2), Some(2));
        assert_eq!(verdict_step(&state, 3), Some(1));
    }

    #[test]
    fn a_verdict_after_a_revert_replaces_the_best_one() {
        let sketch = with_a_revert().failing(&[]);

        assert_eq!(replaced_verdict_step(&sketch.state, 3), Some(1));
    }

    #[test]
    fn a_verdict_like_the_one_before_it_is_not_new() {
        let same = Sketch::new().failing(&["a"]).step().failing(&["a"]);
        let state = same.step().failing(&[]).state;

        assert_eq!(next_new_verdict(&state, 0), Some(2));
        assert_eq!(next_new_verdict(&state, 2), None);
        assert_eq!(previous_new_verdict(&state, 2), Some(0));
    }

    #[test]
    fn a_cycle_s_grade_is_in_its_watcher_s_last_step() {
        let ran = Sketch::new().assigned(1, Role::Runner).step();
        let graded = ran.assigned(1, Role::Watcher).step().step();
        let rewritten = graded.assigned(1, Role::Rewriter).step();
        let state = rewritten.assigned(2, Role::Runner).step().state;

        assert_eq!(grade_step(&state, 1), Some(3));
        assert_eq!(grade_step(&state, 4), Some(3));
        assert_eq!(grade_step(&state, 5), None);
    }
}
