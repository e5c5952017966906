//! Where the person comes in. A pause holds requests back, while the calls under way go on.

use super::Follower;
use crate::domain::{Activity, Author, Directive, Event, PauseCause, Result};
use crate::engine::control::Pace;
use crate::engine::next::Action;
use crate::engine::steering;

impl Follower<'_> {
    /// A reply cannot be held back, so what it sets off is kept for the next request.
    pub(super) fn note_breakpoints(&mut self) {
        let state = self.bench.recorder.state();
        let hit = self.bench.control.hits.first_new(state, &Action::Think);
        self.breakpoint = self.breakpoint.take().or(hit);
    }

    pub(super) fn is_paused(&mut self) -> Result<bool> {
        if self.bench.control.cancelled {
            return Ok(false);
        }
        self.note_breakpoints();
        let breakpoint = self.breakpoint.take();
        if breakpoint.is_some() || self.bench.control.pace == Pace::Pause {
            self.pause(breakpoint)?;
        }
        Ok(self.bench.state().paused.is_some())
    }

    fn pause(&mut self, breakpoint: Option<String>) -> Result<()> {
        let before = Activity::Think;
        steering::pause(self.bench, PauseCause { before, breakpoint })
    }

    pub(super) async fn obey(&mut self, directive: Directive) -> Result<()> {
        match directive {
            // The next request may be long in coming, and the person should see that it will wait.
            Directive::Pause => self.pause(None),
            Directive::Continue => self.proceed(Pace::Run),
            Directive::Step | Directive::Phase => self.proceed(Pace::Step),
            directive if directive.needs_our_own_loop() => Ok(()),
            directive => steering::obey(self.bench, directive).await,
        }
    }

    fn proceed(&mut self, pace: Pace) -> Result<()> {
        self.bench.control.pace = pace;
        if self.bench.state().paused.is_none() {
            return Ok(());
        }
        // Only an agent that waits for us is sure to have changed nothing itself.
        if !self.held.is_empty() && self.under_way.is_empty() && !self.steps.awaited.has_a_tool() {
            self.bench.checkpoint_if_touched(Author::Person)?;
        }
        self.bench.record(Event::Continued {})
    }
}
