//! The timeline's state: the cursor, a replay that plays, and the rows of the last frame.

use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::rows::{TimelineRows, TimelineWriter};
use crate::app::view::activity::ActivityView;
use crate::app::view::{Cursor, Viewpoint};
use crate::state::RunState;
use crate::tui::key::Movement;
use crate::tui::layout;
use crate::tui::theme::Theme;

/// Long enough to take in a step of a replay that plays.
const TIME_PER_STEP: Duration = Duration::from_millis(900);

#[derive(Default)]
pub struct TimelinePane {
    cursor: Cursor,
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

    /// Moves the cursor by hand, which stops a replay that plays.
    pub fn go(&mut self, movement: Movement, pane_height: usize, state: &RunState) {
        // Open steps take several rows, so a page is fewer steps than the pane has rows.
        let page = pane_height / 2;
        let step = movement.apply(self.cursor.step(state), state.step(), page);
        self.select(step, state);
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
        self.select(self.cursor.step(state) + 1, state);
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
        layout::draw_scrollbar(area, buffer, self.rows.first_step(), total, theme);
    }
}

/// The mark reaches into the frame's padding on both sides.
fn mark_selected(row: Rect, buffer: &mut Buffer, theme: &Theme) {
    let padded = Rect {
        x: row.x.saturating_sub(1),
        width: row.width.saturating_add(2),
        ..row
    };
    buffer.set_style(padded, theme.selected);
    if let Some(cell) = buffer.cell_mut(padded.as_position()) {
        cell.set_symbol("▌").set_style(theme.accent);
    }
}
