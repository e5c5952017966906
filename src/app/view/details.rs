//! The details of the few steps that the views look into, read once and kept between frames.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::gist::Gist;
use super::verdict_steps;
use crate::domain::Result;
use crate::state::{Detail, RunState};
use crate::store::Reader;

/// How many steps before the last one are always at hand, so that a timeline can show them open.
/// More than this do not fit on a tall terminal.
const RECENT_STEPS: usize = 8;

/// A step can hold megabytes, so the cache is emptied of unwanted steps once it passes this many.
const MAX_KEPT: usize = 64;

/// A model can ask for hundreds of calls at once, and the timeline shows this many.
pub(super) const MAX_CALLS: usize = 12;

#[derive(Default)]
pub struct DetailCache {
    by_step: HashMap<usize, ReadStep>,
    /// The first step that could still change when the cache was last filled.
    first_unsettled: usize,
}

struct ReadStep {
    detail: Detail,
    /// Reading a runner's output is too slow to do for every frame.
    gists: Vec<Option<Gist>>,
}

impl DetailCache {
    pub fn get(&self, step: usize) -> Option<&Detail> {
        Some(&self.by_step.get(&step)?.detail)
    }

    /// What came of one of a step's first calls, once it has finished.
    pub fn gist(&self, step: usize, call: usize) -> Option<&Gist> {
        self.by_step.get(&step)?.gists.get(call)?.as_ref()
    }

    /// Reads whatever the views of the selected step need and the cache lacks.
    pub fn fill(&mut self, reader: &Reader, selected: usize) -> Result<()> {
        let state = reader.state();
        self.first_unsettled = first_unsettled_step(state);

        let wanted = wanted_steps(state, selected);
        if self.by_step.len() > MAX_KEPT {
            self.by_step.retain(|step, _| wanted.contains(step));
        }
        for step in wanted {
            if self.get(step).is_none() {
                self.keep(step, reader.detail(step)?);
            }
        }
        Ok(())
    }

    /// Whether new events leave what has been read of this step as it is.
    pub fn is_settled(&self, step: usize) -> bool {
        step < self.first_unsettled
    }

    /// To be called when the run has new events.
    pub fn forget_unsettled(&mut self) {
        self.by_step.retain(|step, _| *step < self.first_unsettled);
    }

    fn keep(&mut self, step: usize, detail: Detail) {
        let gists = Gist::of_calls(&detail, MAX_CALLS);
        self.by_step.insert(step, ReadStep { detail, gists });
    }

    #[cfg(test)]
    pub(super) fn apply(&mut self, step: usize, event: &crate::domain::Event) {
        let mut detail = self.get(step).cloned().unwrap_or_default();
        detail.apply(event);
        self.keep(step, detail);
    }
}

/// The last steps of a run, whose details are always in a filled cache.
pub fn recent_steps(state: &RunState) -> RangeInclusive<usize> {
    state.step().saturating_sub(RECENT_STEPS)..=state.step()
}

/// Our own journal only grows, but another tool's file can change anywhere, and a watched agent
/// can bring a result for any step.
fn first_unsettled_step(state: &RunState) -> usize {
    if state.spec.is_of_another_agent() {
        0
    } else {
        state.step()
    }
}

fn wanted_steps(state: &RunState, selected: usize) -> Vec<usize> {
    let mut wanted: Vec<usize> = recent_steps(state).collect();
    wanted.push(selected);
    wanted.extend(verdict_steps::verdict_step(state, selected));
    wanted.extend(verdict_steps::checked_step(state, selected));
    wanted.extend(verdict_steps::replaced_verdict_step(state, selected));
    wanted.extend(verdict_steps::grade_step(state, selected));
    wanted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    #[test]
    fn a_long_run_needs_only_its_recent_steps_the_selected_one_and_its_verdicts() {
        let mut sketch = Sketch::new().failing(&["a", "b"]).step().failing(&["a"]);
        for _ in 2..=1000 {
            sketch = sketch.step();
        }

        let mut wanted = wanted_steps(&sketch.state, 500);
        wanted.sort();
        wanted.dedup();

        let recent: Vec<usize> = (992..=1000).collect();
        assert_eq!(wanted[..3], [0, 1, 500]);
        assert_eq!(wanted[3..], recent);
    }

    #[test]
    fn every_step_of_another_tool_s_trace_can_still_change() {
        let mut sketch = Sketch::new().step().step();
        assert_eq!(first_unsettled_step(&sketch.state), 2);

        sketch.state.spec.origin = Some("codex".into());
        assert_eq!(first_unsettled_step(&sketch.state), 0);
    }
}
