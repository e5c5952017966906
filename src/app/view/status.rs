//! The status line: what the run is doing, on which model, and how far it has got.

use std::fmt;

use super::{Cursor, Viewpoint};
use crate::app::report::{self, Spent};
use crate::domain::{ModelInfo, PauseCause, Reason, text};

/// No screen is wider than this, so the rest of a long goal need not be cleaned.
const MAX_GOAL_CHARS: usize = 300;
const MAX_AGENT_CHARS: usize = 20;

pub struct StatusLine<'a> {
    pub status: RunStatus<'a>,
    /// The goal's first line.
    pub goal: String,
    pub model: &'a ModelInfo,
    /// The agent that calls it, if the run only watches.
    pub watched: Option<String>,
    pub position: StepPosition,
    pub clock: ClockReading,
    pub spent: Spent,
}

impl<'a> StatusLine<'a> {
    pub fn of(viewpoint: Viewpoint<'a>) -> Self {
        // The start of a trace can come before any model is named.
        let mut model = viewpoint.model();
        if model.spec.as_str().is_empty() {
            model = &viewpoint.state.model;
        }
        let totals = &viewpoint.summary(viewpoint.selected()).totals;
        let elapsed_ms = match viewpoint.cursor {
            Cursor::Following => viewpoint.clock_ms(),
            Cursor::At(_) => totals.elapsed_ms,
        };
        Self {
            status: RunStatus::of(viewpoint),
            goal: text::headline(&viewpoint.state.spec.goal, MAX_GOAL_CHARS),
            model,
            watched: viewpoint
                .state
                .spec
                .watched
                .as_deref()
                .map(|it| text::headline(it, MAX_AGENT_CHARS)),
            position: StepPosition::of(viewpoint),
            clock: ClockReading { elapsed_ms },
            spent: report::cost(viewpoint.state, totals),
        }
    }
}

/// Where the whole run stands, whichever step is selected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunStatus<'a> {
    Running,
    Paused(&'a PauseCause),
    /// A live run has asked a question.
    WaitingForYou,
    Done,
    /// The run ended because nobody was there to answer.
    NeedsPerson,
    NotDone(Reason),
    /// Another tool's trace, which has no gate to say how it ended.
    Unverified,
    /// A run of ours that was cut off.
    NoEndRecorded,
}

impl<'a> RunStatus<'a> {
    pub fn of(viewpoint: Viewpoint<'a>) -> Self {
        let state = viewpoint.state;
        if let Some(ending) = &state.ending {
            return Self::ended(ending.reason);
        }
        if !viewpoint.is_live {
            return match state.spec.origin {
                Some(_) => Self::Unverified,
                None => Self::NoEndRecorded,
            };
        }
        if state.question.is_some() {
            return Self::WaitingForYou;
        }
        state.paused.as_ref().map_or(Self::Running, Self::Paused)
    }

    pub fn ended(reason: Reason) -> Self {
        match reason {
            Reason::GoalMet => Self::Done,
            Reason::NeedsHuman => Self::NeedsPerson,
            reason => Self::NotDone(reason),
        }
    }

    pub fn is_at_breakpoint(self) -> bool {
        matches!(self, Self::Paused(cause) if cause.breakpoint.is_some())
    }
}

impl fmt::Display for RunStatus<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Running => formatter.write_str("running"),
            Self::Paused(cause) => match &cause.breakpoint {
                Some(breakpoint) => write!(formatter, "paused at {breakpoint}"),
                None => write!(formatter, "paused {cause}"),
            },
            Self::WaitingForYou => formatter.write_str("waiting for you"),
            Self::Done => formatter.write_str("done"),
            Self::NeedsPerson => formatter.write_str("needs you"),
            Self::NotDone(reason) => write!(formatter, "not done: {}", reason.name()),
            Self::Unverified => formatter.write_str("unverified"),
            Self::NoEndRecorded => formatter.write_str("no end recorded"),
        }
    }
}

/// The selected step, and what it is counted against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepPosition {
    LookingBack { step: usize, last: usize },
    Limited { step: usize, limit: usize },
    Unlimited { step: usize },
}

impl StepPosition {
    fn of(viewpoint: Viewpoint) -> Self {
        let state = viewpoint.state;
        let last = state.step();
        if let Cursor::At(step) = viewpoint.cursor {
            return Self::LookingBack { step, last };
        }
        let limit = state.spec.limits.max_steps;
        // With tasks the limit holds for each one, so the run's own count may well pass it.
        if limit == 0 || state.task.is_some() {
            Self::Unlimited { step: last }
        } else {
            Self::Limited { step: last, limit }
        }
    }
}

impl fmt::Display for StepPosition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LookingBack { step, last } => write!(formatter, "step {step} of {last}"),
            Self::Limited { step, limit } => write!(formatter, "{step}/{limit}"),
            Self::Unlimited { step } => write!(formatter, "step {step}"),
        }
    }
}

/// Displays as `4:07`, or as `1:04:07` from the first hour on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockReading {
    pub elapsed_ms: u64,
}

impl fmt::Display for ClockReading {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole_seconds = self.elapsed_ms / 1000;
        let seconds = whole_seconds % 60;
        let minutes = whole_seconds / 60 % 60;
        match whole_seconds / 3600 {
            0 => write!(formatter, "{minutes}:{seconds:02}"),
            hours => write!(formatter, "{hours}:{minutes:02}:{seconds:02}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;
    use crate::domain::{Event, Question};

    #[test]
    fn a_run_without_an_ending_is_running_only_while_it_is_live() {
        let sketch = Sketch::new().step();

        assert_eq!(RunStatus::of(sketch.live()), RunStatus::Running);
        assert_eq!(RunStatus::of(sketch.replayed()), RunStatus::NoEndRecorded);
    }

    #[test]
    fn another_tool_s_trace_is_unverified() {
        let mut sketch = Sketch::new().step();
        sketch.state.spec.origin = Some("codex".into());

        assert_eq!(RunStatus::of(sketch.replayed()), RunStatus::Unverified);
    }

    #[test]
    fn only_a_met_goal_is_done() {
        let met = Sketch::new().ended(Reason::GoalMet);
        let spent = Sketch::new().ended(Reason::Budget);

        assert_eq!(RunStatus::of(met.replayed()), RunStatus::Done);
        assert_eq!(
            RunStatus::of(spent.replayed()),
            RunStatus::NotDone(Reason::Budget)
        );
    }

    #[test]
    fn a_live_question_waits_for_the_person() {
        let question = Question::Review;
        let sketch = Sketch::new().step().then(Event::Asked { question });

        assert_eq!(RunStatus::of(sketch.live()), RunStatus::WaitingForYou);
    }

    #[test]
    fn steps_count_against_the_limit_until_the_person_looks_back() {
        let sketch = Sketch::new().step().step();

        assert_eq!(
            StepPosition::of(sketch.live()),
            StepPosition::Limited { step: 2, limit: 50 }
        );
        assert_eq!(
            StepPosition::of(sketch.at(1)),
            StepPosition::LookingBack { step: 1, last: 2 }
        );
    }

    #[test]
    fn the_clock_shows_hours_only_when_there_are_some() {
        let shown = |elapsed_ms| ClockReading { elapsed_ms }.to_string();

        assert_eq!(shown(247_900), "4:07");
        assert_eq!(shown(3_847_000), "1:04:07");
    }
}
