//! What a running run is waiting for, for how long, and what has arrived of it so far.

use std::fmt;
use std::time::{Duration, Instant};

use super::Viewpoint;
use crate::app::LiveActivity;
use crate::domain::{text, units};
use crate::state::RunState;

/// More than the last few lines that are shown can hold.
const MAX_STREAMED_BYTES: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ActivityView<'a> {
    pub doing: &'a str,
    pub timer: ActivityTimer,
    pub streamed: Option<StreamedText<'a>>,
}

impl<'a> ActivityView<'a> {
    /// `None` unless the run is running. Only the process that drives a run has `live`; for any
    /// other, the journal has to tell.
    pub fn of(viewpoint: Viewpoint, live: Option<&'a LiveActivity>, now: Instant) -> Option<Self> {
        if !viewpoint.is_running() {
            return None;
        }
        let Some(live) = live else {
            return Some(Self {
                doing: doing_by_the_journal(viewpoint.state),
                timer: ActivityTimer::Elapsed(Duration::from_millis(viewpoint.unrecorded_ms())),
                streamed: None,
            });
        };
        let timer = match live.until {
            Some(until) => ActivityTimer::Remaining(until.saturating_duration_since(now)),
            None => ActivityTimer::Elapsed(now.saturating_duration_since(live.since)),
        };
        Some(Self {
            doing: &live.doing,
            timer,
            streamed: StreamedText::of(viewpoint.state, &live.text),
        })
    }
}

fn doing_by_the_journal(state: &RunState) -> &'static str {
    if state.spec.is_watched() && !is_at_the_gate(state) {
        doing_of_a_watched_agent(state)
    } else if state.actor_is_outside() && !state.step_is_open() {
        "the agent is taking its turn"
    } else if state.in_flight.is_some() {
        "waiting for the model"
    } else if state.call_is_running() {
        "running the call"
    } else if state.step_is_open() && state.reply().is_none() && state.step() > 0 {
        match state.spec.race {
            Some(_) => "waiting for money, or to retry",
            None => "waiting to retry",
        }
    } else {
        "checking"
    }
}

fn is_at_the_gate(state: &RunState) -> bool {
    state.stopping.is_some() || (state.step() == 0 && state.step_is_open())
}

fn doing_of_a_watched_agent(state: &RunState) -> &'static str {
    if state.pending_call().is_some() {
        "the agent is running the call"
    } else if state.calls_forwarded > 0 {
        "waiting for the model"
    } else {
        "waiting for the agent's next request"
    }
}

/// Displays as the end of a sentence about what is being done: `in 3s` or `· 1.2s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActivityTimer {
    Elapsed(Duration),
    Remaining(Duration),
}

impl fmt::Display for ActivityTimer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Elapsed(time) => {
                write!(formatter, "· {}", units::duration(units::millis(*time)))
            }
            // A countdown rounds up, so that it never shows zero while it still waits.
            Self::Remaining(time) => match time.as_secs() + 1 {
                seconds @ ..60 => write!(formatter, "in {seconds}s"),
                seconds => write!(formatter, "in {}", units::duration(seconds * 1000)),
            },
        }
    }
}

/// The end of what has arrived so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamedText<'a> {
    Thought(&'a str),
    Output(&'a str),
}

impl<'a> StreamedText<'a> {
    fn of(state: &RunState, so_far: &'a str) -> Option<Self> {
        let latest = text::tail(so_far.trim(), MAX_STREAMED_BYTES);
        if latest.is_empty() {
            None
        } else if state.in_flight.is_some() {
            Some(Self::Thought(latest))
        } else {
            Some(Self::Output(latest))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    #[test]
    fn a_replay_has_no_activity() {
        let sketch = Sketch::new().step();

        assert_eq!(
            ActivityView::of(sketch.replayed(), None, Instant::now()),
            None
        );
    }

    #[test]
    fn an_attached_run_s_activity_is_timed_from_its_last_event() {
        let sketch = Sketch::new();
        let later = Viewpoint {
            now_ms: 1200,
            ..sketch.live()
        };

        let expected = ActivityView {
            doing: "checking",
            timer: ActivityTimer::Elapsed(Duration::from_millis(1200)),
            streamed: None,
        };
        assert_eq!(
            ActivityView::of(later, None, Instant::now()),
            Some(expected)
        );
    }

    #[test]
    fn a_countdown_rounds_up() {
        let timer = ActivityTimer::Remaining(Duration::from_millis(200));

        assert_eq!(timer.to_string(), "in 1s");
    }
}
