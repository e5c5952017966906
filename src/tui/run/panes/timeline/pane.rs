//! The timeline's state: the cursor, the filter, a replay that plays, and the last frame's rows.

use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::rows::{TimelineRows, TimelineWriter};
use crate::app::view::activity::ActivityView;
use crate::app::view::filter::FilteredSteps;
use crate::app::view::listing::Listing;
use crate::app::view::{Cursor, Viewpoint};
use crate::state::RunState;
use crate::tui::key::Movement;
use crate::tui::layout;
use crate::tui::parts::scroll::mark_selected;
use crate::tui::theme::Theme;

/// Long enough to take in a step of a replay that plays.
const TIME_PER_STEP: Duration = Duration::from_millis(900);

#[derive(Default)]
pub struct TimelinePane {
    cursor: Cursor,
    filtered: Option<FilteredSteps>,
    /// While a replay plays, when it came to the selected step.
    playing_since: Option<Instant>,
    rows: TimelineRows,
}

impl TimelinePane {
    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    pub fn select(&mut self, step: usize, state: &RunState) {
        self.cursor = Cursor::moved_to(step, state);
    }

    pub fn follow(&mut self) {
        self.cursor = Cursor::Following;
    }

    pub fn filtered(&self) -> Option<&FilteredSteps> {
        self.filtered.as_ref()
    }

    /// Shows only these steps, and moves the cursor to the nearest of them.
    pub fn filter(&mut self, steps: FilteredSteps, state: &RunState) {
        if let Some(step) = steps.nearest(self.cursor.step(state)) {
            self.select(step, state);
        }
        self.filtered = Some(steps);
    }

    /// Says whether there was a filter to clear.
    pub fn clear_filter(&mut self) -> bool {
        self.filtered.take().is_some()
    }

    /// To be called when the run has new events, which can change what an earlier step is.
    pub fn filter_again(&mut self, viewpoint: Viewpoint) {
        let filter = self.filtered.take().map(|steps| steps.filter);
        self.filtered = filter.map(|filter| FilteredSteps::of(viewpoint, filter));
    }

    /// Moves the cursor by hand, which stops a replay that plays.
    pub fn go(&mut self, movement: Movement, pane_height: usize, state: &RunState) {
        // Open steps take several rows, so a page is fewer steps than the pane has rows.
        let page = pane_height / 2;
        let selected = self.cursor.step(state);
        let step = match &self.filtered {
            Some(steps) => moved_among(steps, selected, movement, page).unwrap_or(selected),
            None => movement.apply(selected, state.step(), page),
        };
        self.select(step, state);
        // Only the run's last step is followed, whether or not it passes the filter.
        if movement == Movement::Last {
            self.follow();
        }
        self.playing_since = None;
    }

    pub fn is_playing(&self) -> bool {
        self.playing_since.is_some()
    }

    /// Plays from the selected step, or from the start if the cursor is at the end.
    pub fn toggle_playing(&mut self) {
        if self.is_playing() {
            self.playing_since = None;
            return;
        }
        if self.cursor.is_following() {
            self.cursor = Cursor::At(0);
        }
        self.playing_since = Some(Instant::now());
    }

    /// Moves to the next step when its time has come, and says whether it did.
    pub fn advance_playback(&mut self, state: &RunState) -> bool {
        let is_due = |since: Instant| since.elapsed() >= TIME_PER_STEP;
        if !self.playing_since.is_some_and(is_due) {
            return false;
        }
        let selected = self.cursor.step(state);
        let next = match &self.filtered {
            Some(steps) => steps.after(selected).unwrap_or(state.step()),
            None => selected + 1,
        };
        self.select(next, state);
        self.playing_since = match self.cursor {
            Cursor::At(_) => Some(Instant::now()),
            Cursor::Following => None,
        };
        true
    }

    /// The step that a row of the last frame belonged to.
    pub fn step_in_row(&self, row: usize) -> Option<usize> {
        self.rows.steps.get(row).copied()
    }

    pub fn fit(
        &mut self,
        area: Rect,
        viewpoint: Viewpoint,
        activity: Option<ActivityView>,
        theme: &Theme,
    ) {
        let writer = TimelineWriter {
            viewpoint,
            listing: Listing::of(viewpoint, self.filtered.as_ref()),
            activity,
            width: usize::from(area.width),
            theme,
        };
        self.rows = writer.rows(usize::from(area.height), self.rows.first_step());
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        layout::draw_lines(self.rows.lines.iter().cloned(), area, buffer);
        if let Some(row) = area.rows().nth(self.rows.selected_row) {
            mark_selected(row, buffer, theme);
        }
        // The bar measures steps and not rows, since the rows out of sight are never laid out.
        let total = self.rows.hidden_steps + usize::from(area.height);
        layout::draw_scrollbar(area, buffer, self.rows.steps_above, total, theme);
    }
}

/// `None` if no step that passes the filter lies that way.
fn moved_among(
    steps: &FilteredSteps,
    from: usize,
    movement: Movement,
    page: usize,
) -> Option<usize> {
    let up = std::iter::successors(steps.before(from), |step| steps.before(*step));
    let down = std::iter::successors(steps.after(from), |step| steps.after(*step));
    match movement {
        Movement::Up => steps.before(from),
        Movement::Down => steps.after(from),
        Movement::PageUp => up.take(page.max(1)).last(),
        Movement::PageDown => down.take(page.max(1)).last(),
        Movement::First => steps.nearest(0),
        Movement::Last => None,
    }
}
