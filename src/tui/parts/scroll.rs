//! How far a pane is scrolled through its rows.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::tui::key::Movement;
use crate::tui::layout;
use crate::tui::theme::Theme;

/// A window over rows. The rows that it calls visible always exist.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scroll {
    top: usize,
    total: usize,
    height: usize,
}

impl Scroll {
    /// Takes the number of rows and the height of the pane, and scrolls back if rows have gone.
    pub fn fit(&mut self, total: usize, height: usize) {
        self.total = total;
        self.height = height;
        self.top = self.top.min(self.lowest_top());
    }

    pub fn go(&mut self, movement: Movement) {
        self.top = movement.apply(self.top, self.lowest_top(), self.height);
    }

    /// Scrolls as little as it takes to show this row, or the last if there is no such row.
    pub fn reveal(&mut self, row: usize) {
        let top_with_row_last = (row + 1).saturating_sub(self.height);
        self.top = self
            .top
            .max(top_with_row_last)
            .min(row)
            .min(self.lowest_top());
    }

    /// Marks a row as the selected one, if it shows in `area`.
    pub fn mark_row(&self, row: usize, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        if let Some(offset) = row.checked_sub(self.top)
            && let Some(row) = area.rows().nth(offset)
        {
            mark_selected(row, buffer, theme);
        }
    }

    pub fn top(&self) -> usize {
        self.top
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn visible(&self) -> Range<usize> {
        self.top..self.total.min(self.top + self.height)
    }

    /// Draws the scrollbar on the frame around `area`.
    pub fn draw_bar(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        layout::draw_scrollbar(area, buffer, self.top, self.total, theme);
    }

    fn lowest_top(&self) -> usize {
        self.total.saturating_sub(self.height)
    }
}

/// The mark reaches into the frame's padding on both sides.
pub fn mark_selected(row: Rect, buffer: &mut Buffer, theme: &Theme) {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn scrolled_to_the_end(total: usize, height: usize) -> Scroll {
        let mut scroll = Scroll::default();
        scroll.fit(total, height);
        scroll.go(Movement::Last);
        scroll
    }

    #[test]
    fn the_last_row_stays_at_the_bottom() {
        assert_eq!(scrolled_to_the_end(10, 4).visible(), 6..10);
    }

    #[test]
    fn the_window_comes_back_when_rows_go() {
        let mut scroll = scrolled_to_the_end(10, 4);

        scroll.fit(3, 4);

        assert_eq!(scroll.visible(), 0..3);
    }
}
