//! The run that the screen shows, as it was at the last tick, and what has been asked of it.
//!
//! A running run takes a directive only when its phase in flight ends. Until then the screen
//! shows what was asked for, so that a key does not seem to have been lost.

use std::time::Instant;

use crate::app::view::activity::ActivityView;
use crate::app::view::details::DetailCache;
use crate::app::view::{Cursor, Viewpoint};
use crate::app::{Feed, LiveActivity};
use crate::domain::{Directive, Limits, Question, Result};
use crate::host;
use crate::state::RunState;

pub struct WatchedRun {
    pub feed: Feed,
    /// This process has driven the run. It stays true when the feed has been closed.
    pub was_driven_here: bool,
    /// Its screen was opened from a race's, and quitting goes back there.
    pub is_over_a_race: bool,
    details: DetailCache,
    activity: Option<LiveActivity>,
    polled_at: Instant,
    /// The same moment by the calendar, which is how the journal tells time.
    polled_at_ms: u64,
    pending: PendingDirectives,
}

#[derive(Default)]
struct PendingDirectives {
    pause: bool,
    limits: Option<Limits>,
    breakpoints: Option<Vec<String>>,
}

impl WatchedRun {
    pub fn new(feed: Feed) -> Self {
        Self {
            was_driven_here: feed.is_own(),
            is_over_a_race: false,
            feed,
            details: DetailCache::default(),
            activity: None,
            polled_at: Instant::now(),
            polled_at_ms: host::now_ms(),
            pending: PendingDirectives::default(),
        }
    }

    pub fn state(&self) -> &RunState {
        self.feed.state()
    }

    pub fn viewpoint(&self, cursor: Cursor) -> Viewpoint<'_> {
        Viewpoint {
            now_ms: self.polled_at_ms,
            ..Viewpoint::of(&self.feed, &self.details, cursor)
        }
    }

    /// For what is true of the whole run, whichever step is selected.
    pub fn latest(&self) -> Viewpoint<'_> {
        self.viewpoint(Cursor::Following)
    }

    pub fn is_running(&self) -> bool {
        self.latest().is_running()
    }

    pub fn question(&self) -> Option<&Question> {
        self.latest().question()
    }

    pub fn activity(&self) -> Option<ActivityView<'_>> {
        ActivityView::of(self.latest(), self.activity.as_ref(), self.polled_at)
    }

    /// Takes in what has happened, and says whether anything has.
    pub fn poll(&mut self) -> Result<bool> {
        let polled = self.feed.poll();
        if matches!(polled, Ok(true)) {
            self.details.forget_unsettled();
        }
        self.polled_at = Instant::now();
        self.polled_at_ms = host::now_ms();
        if self.is_running() {
            self.activity = self.feed.activity();
            self.pending.forget_applied(self.feed.state());
        } else {
            self.activity = None;
            self.pending = PendingDirectives::default();
        }
        polled
    }

    /// Reads the steps that the views need with the cursor here.
    pub fn read_details(&mut self, cursor: Cursor) -> Result<()> {
        let selected = cursor.step(self.state());
        self.details.fill(self.feed.reader(), selected)
    }

    pub fn forget_details(&mut self) {
        self.details = DetailCache::default();
    }

    /// Sends a directive that starts or stops the run. An answer is one that starts it.
    pub fn set_pace(&mut self, directive: Directive) -> Result<()> {
        let pauses = matches!(directive, Directive::Pause | Directive::Interrupt);
        self.feed.send(directive)?;
        self.pending.pause = pauses;
        Ok(())
    }

    /// A pause has been asked for, and the run has yet to reach it.
    pub fn is_pausing(&self) -> bool {
        self.pending.pause
    }

    pub fn set_limits(&mut self, limits: Limits) -> Result<()> {
        self.feed.send(Directive::SetLimits(limits))?;
        self.pending.limits = Some(limits);
        Ok(())
    }

    /// The limits that were last asked for.
    pub fn limits(&self) -> Limits {
        self.pending.limits.unwrap_or(self.state().spec.limits)
    }

    pub fn set_breakpoints(&mut self, breakpoints: Vec<String>) -> Result<()> {
        let directive = Directive::SetBreakpoints(breakpoints.clone());
        self.feed.send(directive)?;
        self.pending.breakpoints = Some(breakpoints);
        Ok(())
    }

    /// The breakpoints that were last asked for.
    pub fn breakpoints(&self) -> &[String] {
        let pending = self.pending.breakpoints.as_ref();
        pending.unwrap_or(&self.state().breakpoints)
    }
}

impl PendingDirectives {
    fn forget_applied(&mut self, state: &RunState) {
        if self.limits == Some(state.spec.limits) {
            self.limits = None;
        }
        if self.breakpoints.as_ref() == Some(&state.breakpoints) {
            self.breakpoints = None;
        }
    }
}
