//! The place from which a person looks at a run: which run, at which step, and when.

use std::fmt;

use super::details::DetailCache;
use crate::app::Feed;
use crate::domain::{ModelInfo, Question};
use crate::explain::Finding;
use crate::host;
use crate::state::{Detail, RunState, StepSummary};

/// Everything that a view is computed from.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub state: &'a RunState,
    pub details: &'a DetailCache,
    /// In the order of their steps.
    pub findings: &'a [Finding],
    pub cursor: Cursor,
    /// The run is going, and takes directives.
    pub is_live: bool,
    /// Milliseconds since 1970.
    pub now_ms: u64,
}

impl<'a> Viewpoint<'a> {
    /// A feed as it is now.
    pub fn of(feed: &'a Feed, details: &'a DetailCache, cursor: Cursor) -> Self {
        Self {
            state: feed.state(),
            details,
            findings: feed.findings(),
            cursor,
            is_live: feed.is_live(),
            now_ms: host::now_ms(),
        }
    }

    pub fn selected(&self) -> usize {
        self.cursor.step(self.state)
    }

    /// A step beyond the end counts as the last, because another tool's trace can shrink while
    /// it is on show.
    pub fn summary(&self, step: usize) -> &'a StepSummary {
        &self.state.timeline[step.min(self.state.step())]
    }

    /// `None` for a step that has not been read from the journal.
    pub fn detail(&self, step: usize) -> Option<&'a Detail> {
        self.details.get(step)
    }

    pub fn findings_at(&self, step: usize) -> &'a [Finding] {
        let [start, end] =
            [step, step + 1].map(|step| self.findings.partition_point(|it| it.step < step));
        &self.findings[start..end]
    }

    /// Whether this is the step to which a live run is still adding.
    pub fn is_current(&self, step: usize) -> bool {
        self.is_live && step == self.state.step()
    }

    /// The run is live, and waits for nobody.
    pub fn is_running(&self) -> bool {
        self.is_live && self.state.clock_runs()
    }

    /// The question that can be answered now. One that a stopped run left open cannot be.
    pub fn question(&self) -> Option<&'a Question> {
        if !self.is_live {
            return None;
        }
        self.state.question.as_ref()
    }

    /// The model of the selected step. Someone who follows the run sees a switch at once.
    pub fn model(&self) -> &'a ModelInfo {
        match self.cursor {
            Cursor::Following => &self.state.model,
            Cursor::At(step) => &self.summary(step).model,
        }
    }

    /// How long a running run has been at work since its last event.
    pub fn unrecorded_ms(&self) -> u64 {
        if !self.is_running() {
            return 0;
        }
        self.now_ms.saturating_sub(self.state.last_at)
    }

    /// The run's own clock, which stands still while it waits for a person.
    pub fn clock_ms(&self) -> u64 {
        let recorded_ms = self.state.totals.elapsed_ms;
        recorded_ms.saturating_add(self.unrecorded_ms())
    }
}

/// The one step that every view shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cursor {
    /// On the last step, whichever that is.
    #[default]
    Following,
    At(usize),
}

impl Cursor {
    /// Moving to the last step takes up following again.
    pub fn moved_to(step: usize, state: &RunState) -> Self {
        if step < state.step() {
            Self::At(step)
        } else {
            Self::Following
        }
    }

    pub fn step(self, state: &RunState) -> usize {
        match self {
            Self::Following => state.step(),
            Self::At(step) => step.min(state.step()),
        }
    }

    pub fn is_following(self) -> bool {
        self == Self::Following
    }
}

/// Displays as `step 3`, or as `start` for what comes before the first step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepName(pub usize);

impl fmt::Display for StepName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => formatter.write_str("start"),
            step => write!(formatter, "step {step}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;
    use crate::domain::Event;

    #[test]
    fn a_cursor_moved_to_the_last_step_follows_the_run() {
        let sketch = Sketch::new().step().step();

        assert_eq!(Cursor::moved_to(1, &sketch.state), Cursor::At(1));
        assert_eq!(Cursor::moved_to(2, &sketch.state), Cursor::Following);
    }

    #[test]
    fn a_cursor_beyond_the_end_selects_the_last_step() {
        assert_eq!(Sketch::new().step().at(9).selected(), 1);
    }

    #[test]
    fn only_a_live_run_s_question_can_be_answered() {
        let question = Question::Review;
        let sketch = Sketch::new().step().then(Event::Asked { question });

        assert_eq!(sketch.live().question(), Some(&Question::Review));
        assert_eq!(sketch.replayed().question(), None);
    }

    #[test]
    fn the_clock_runs_on_between_events_only_while_the_run_does() {
        let sketch = Sketch::new().step();
        let clock_at = |viewpoint| {
            let later = Viewpoint {
                now_ms: 700,
                ..viewpoint
            };
            later.clock_ms()
        };

        assert_eq!(clock_at(sketch.live()), 700);
        assert_eq!(clock_at(sketch.replayed()), 0);
    }
}
