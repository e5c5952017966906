//! The popup that lists every key.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::bindings::{self, KeyBinding};
use crate::tui::layout::{self, FRAME_ROWS, Hint, Popup, span};
use crate::tui::theme::Theme;

/// Room for two columns. One alone would be too tall for a terminal of 24 rows.
const WIDTH: u16 = 86;

pub fn draw(area: Rect, buffer: &mut Buffer, theme: &Theme) {
    let bindings = bindings::explained();
    let (left, right) = bindings.split_at(bindings.len().div_ceil(2));
    let popup = Popup {
        heading: "Keys",
        style: theme.accent,
        width: WIDTH,
        height: left.len() + FRAME_ROWS,
    };
    let inside = popup.draw(area, buffer, theme);

    let [left_area, right_area] = inside.layout(&Layout::horizontal([Constraint::Fill(1); 2]));
    layout::draw_lines(column(left, theme), left_area, buffer);
    layout::draw_lines(column(right, theme), right_area, buffer);
}

pub fn hints() -> Vec<Hint> {
    vec![Hint::labelled("any key", "close")]
}

fn column(bindings: &[&KeyBinding], theme: &Theme) -> Vec<Line<'static>> {
    let label_width = |binding: &&KeyBinding| binding.label().chars().count();
    let width = bindings.iter().map(label_width).max().unwrap_or(0);

    let line = |binding: &&KeyBinding| {
        let label = format!("{:>width$} ", binding.label());
        Line::from(vec![
            span(label, theme.accent.bold()),
            span(binding.help, theme.text),
        ])
    };
    bindings.iter().map(line).collect()
}
