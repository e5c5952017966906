//! The run screen, for live, attached and replayed runs alike. One cursor picks the step that every pane shows.

mod actions;
mod card;
mod cost;
mod dialog;
mod draw;
mod inspector;
mod loaded;
#[cfg(test)]
mod tests;
mod timeline;
mod verifier;

use std::time::{Duration, Instant};

use dialog::Dialog;
use inspector::Inspector;
use loaded::{Loaded, PROPOSED};
use ratatui::layout::Rect;

use super::bridge::keys::When;
use super::{Theme, terminal};
use crate::app::{Activity, App, Feed};
use crate::domain::{Limits, Question, Reason};

use crate::state::RunState;

const PLAY_STEP: Duration = Duration::from_millis(900);
const TOAST: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, PartialEq)]
enum Pane {
    Timeline,
    Cost,
    Verifier,
    Diff,
}

const PANES: [Pane; 4] = [Pane::Timeline, Pane::Cost, Pane::Verifier, Pane::Diff];

enum Overlay {
    Help,
    Inspector(Box<Inspector>),
    Dialog(Box<Dialog>),
}

pub struct RunScreen {
    app: App,
    pub feed: Feed,
    /// This process has driven the run, so its outcome is the process's own.
    pub drove: bool,
    /// `None` follows the last step.
    cursor: Option<usize>,
    loaded: Loaded,
    live: Option<Activity>,
    now: Instant,
    clock_ms: u64,

    focus: Pane,
    /// The side pane on show when the screen is too narrow for all three.
    tab: Pane,
    zoomed: bool,
    whole_run: bool,
    verifier_top: usize,
    overlay: Option<Overlay>,
    query: String,
    toast: Option<(String, Instant)>,
    playing: Option<Instant>,
    /// What was asked for from here and waits for the phase in flight to end.
    pausing: bool,
    queued_limits: Option<Limits>,
    queued_breakpoints: Option<Vec<String>>,
    /// What last called for the person's attention.
    announced: (Option<Question>, bool, bool),

    /// Where things were last drawn, for the mouse and for scrolling.
    areas: [Rect; 4],
    timeline_top: usize,
    timeline_steps: Vec<usize>,
    frame: ratatui::buffer::Buffer,
}

impl RunScreen {
    pub fn new(app: App, feed: Feed) -> Self {
        let (cursor, loaded, live, overlay, query, playing, areas, timeline_steps) =
            Default::default();
        let toast = feed
            .flaws()
            .pop()
            .filter(|_| !feed.is_live())
            .map(|flaw| (flaw, Instant::now()));
        let (announced, drove, now) = (
            (None, !feed.is_own() && !feed.is_live(), false),
            feed.is_own(),
            Instant::now(),
        );
        let (focus, tab, zoomed, whole_run) = (Pane::Timeline, Pane::Verifier, false, false);
        Self {
            app,
            feed,
            drove,
            cursor,
            loaded,
            live,
            now,
            clock_ms: 0,
            focus,
            tab,
            zoomed,
            whole_run,
            verifier_top: 0,
            overlay,
            query,
            toast,
            playing,
            pausing: false,
            queued_limits: None,
            queued_breakpoints: None,
            announced,
            areas,
            timeline_top: 0,
            timeline_steps,
            frame: Default::default(),
        }
    }

    fn state(&self) -> &RunState {
        self.feed.state()
    }

    fn selected(&self) -> usize {
        self.cursor.unwrap_or(usize::MAX).min(self.state().step())
    }

    fn select(&mut self, step: usize) {
        (self.cursor, self.verifier_top) =
            (Some(step).filter(|step| *step < self.state().step()), 0);
    }

    fn question(&self) -> Option<&Question> {
        self.state()
            .question
            .as_ref()
            .filter(|_| self.feed.is_live())
    }

    fn is_running(&self) -> bool {
        self.feed.is_live() && self.state().clock_runs()
    }

    /// Something on the screen changes by itself.
    pub fn is_moving(&self) -> bool {
        self.is_running() || self.playing.is_some()
    }

    fn say(&mut self, words: impl Into<String>) {
        self.toast = Some((words.into(), Instant::now()));
    }

    pub fn show_theme_name(&mut self, theme: &Theme) {
        self.say(format!("theme: {}", theme.name));
    }

    fn works_now(&self, when: When) -> bool {
        let (state, live, question) = (self.state(), self.feed.is_live(), self.question());
        let can_branch = self.feed.check_can_branch().is_ok();
        let paused = live && state.paused.is_some();
        match when {
            When::Always => true,
            When::Asked => question.is_some_and(|question| !matches!(question, Question::Model(_))),
            When::AskedShell => matches!(question, Some(Question::Shell(_))),
            When::AskedWords => matches!(question, Some(Question::Model(_))),
            When::Running => self.is_running() && !self.pausing,
            When::Paused => paused || self.pausing,
            When::Live => live,
            When::AtCall => paused && state.pending_call().is_some(),
            When::HasState => live && state.spec.program.is_some(),
            When::NotLive => !live,
            When::CanBranch => can_branch,
            When::CanResume => {
                !live
                    && can_branch
                    && state
                        .ending
                        .as_ref()
                        .is_none_or(|ending| ending.reason != Reason::GoalMet)
            }
            When::CanSteer => live || can_branch,
            When::HasParent => state.parent.is_some() && self.feed.is_stored(),
            When::Searched => !self.query.is_empty(),
        }
    }

    /// Does the I/O that the next frame needs, and says whether that frame will differ.
    pub fn tick(&mut self) -> bool {
        let mut changed = match self.feed.poll() {
            Ok(changed) => changed,
            Err(error) => self
                .toast
                .replace((error.to_string(), Instant::now()))
                .is_none(),
        };
        if changed {
            self.loaded.forget_latest();
        }
        changed |= self
            .toast
            .take_if(|(_, since)| since.elapsed() > TOAST)
            .is_some();
        if self
            .playing
            .is_some_and(|since| since.elapsed() >= PLAY_STEP)
        {
            self.select(self.selected() + 1);
            (self.playing, changed) = (self.cursor.map(|_| Instant::now()), true);
        }
        let (state, running) = (self.feed.state(), self.is_running());
        self.clock_ms = state.totals.elapsed_ms
            + if running {
                crate::host::now_ms().saturating_sub(state.last_at)
            } else {
                0
            };
        self.pausing &= running;
        self.queued_limits
            .take_if(|limits| !running || *limits == state.spec.limits);
        self.queued_breakpoints
            .take_if(|breakpoints| !running || *breakpoints == state.breakpoints);
        (self.live, self.now) = (self.feed.activity().filter(|_| running), Instant::now());
        changed |= self.announce();
        let (selected, was_proposed) = (self.selected(), self.loaded.diff_title == PROPOSED);
        if let Err(error) =
            self.loaded
                .prepare(&self.app.dirs, &self.feed, selected, self.whole_run)
        {
            self.toast
                .get_or_insert((error.to_string(), Instant::now()));
        }
        if self.loaded.diff_title == PROPOSED && !was_proposed && self.focus == Pane::Timeline {
            self.tab = Pane::Diff;
        }
        changed || running
    }

    /// Rings for a person who has looked away, and puts what they have to decide in front of them.
    fn announce(&mut self) -> bool {
        let at_breakpoint = self
            .state()
            .paused
            .as_ref()
            .is_some_and(|cause| cause.breakpoint.is_some())
            && self.feed.is_live();
        let now = (
            self.question().cloned(),
            !self.feed.is_live(),
            at_breakpoint,
        );
        let before = std::mem::replace(&mut self.announced, now.clone());
        if now.0.is_some() && now.0 != before.0 || now.1 && !before.1 || now.2 && !before.2 {
            terminal::ring();
        }
        match (&now.0, &before.0) {
            _ if now.0 == before.0 => {}
            (Some(Question::Review), _) => {
                (self.cursor, self.focus, self.zoomed, self.whole_run) =
                    (None, Pane::Diff, true, true)
            }
            (_, Some(Question::Review)) => {
                (self.focus, self.zoomed, self.whole_run) = (Pane::Timeline, false, false)
            }
            (Some(Question::Protected(_)), _) => self.cursor = None,
            _ => {}
        }
        now != before
    }

    pub fn title(&self) -> String {
        format!("{} - {}", self.status().1, self.state().spec.goal)
    }

    /// A glyph, a few words, and how to colour them.
    fn status(&self) -> (&'static str, String, super::theme::Tone) {
        let state = self.state();
        match (&state.ending, &state.paused) {
            _ if self.playing.is_some() => {
                ("▶", format!("playing step {}", self.selected()), |theme| {
                    theme.accent
                })
            }
            (Some(ending), _) if ending.reason == Reason::GoalMet => {
                ("✓", "done".into(), |theme| theme.pass)
            }
            (Some(ending), _) if ending.reason == Reason::NeedsHuman => {
                ("?", "needs a person".into(), |theme| theme.warn)
            }
            (Some(ending), _) => (
                "✗",
                format!("not done: {}", ending.reason.name()),
                |theme| theme.fail,
            ),
            _ if !self.feed.is_live() => (
                "○",
                if state.spec.origin.is_some() {
                    "unverified"
                } else {
                    "no end recorded"
                }
                .into(),
                |theme| theme.warn,
            ),
            _ if state.question.is_some() => ("?", "waiting for you".into(), |theme| theme.warn),
            (_, Some(why)) => (
                "‖",
                match &why.breakpoint {
                    Some(hit) => format!("paused at {hit}"),
                    None => format!("paused {why}"),
                },
                |theme| theme.warn,
            ),
            _ if self.pausing => ("‖", "pausing".into(), |theme| theme.warn),
            _ => ("▶", "running".into(), |theme| theme.accent),
        }
    }
}

// BRIDGE: what the shell calls, until this screen is rewritten.
impl RunScreen {
    pub fn feed(&self) -> &Feed {
        &self.feed
    }
    pub fn feed_mut(&mut self) -> &mut Feed {
        &mut self.feed
    }
    pub fn into_feed(self) -> Feed {
        self.feed
    }
    pub fn was_driven_here(&self) -> bool {
        self.drove
    }
    pub fn take_bell(&mut self) -> bool {
        false
    }
    pub fn reset_view(&mut self) {
        self.overlay = None;
        self.cursor = None;
        self.loaded = Loaded::default();
    }
    pub fn fit(
        &mut self,
        area: Rect,
        theme: &Theme,
        highlighter: &mut super::parts::highlight::Highlighter,
    ) {
        let mut frame = ratatui::buffer::Buffer::empty(area);
        frame.set_style(area, theme.text);
        self.paint(area, &mut frame, theme, highlighter);
        self.frame = frame;
    }
    pub fn draw(&self, _: Rect, buffer: &mut ratatui::buffer::Buffer, _: &Theme) {
        buffer.clone_from(&self.frame);
    }
}
