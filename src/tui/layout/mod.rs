//! Text and boxes that stay inside their space.
//!
//! Text from outside (a model's words, a command's output, a file) passes through here before it
//! is drawn, so that it can neither steer the terminal nor push a border out of line. Every
//! function takes any width and any area, down to an empty one. Those named `draw_…` write to
//! the buffer, and the others only compute.

mod fitting;
mod footer;
mod frames;
mod marks;
mod wrapping;

pub use fitting::{clipped, coloured, safe, span, spread};
pub use footer::{Hint, draw_footer};
pub use frames::{
    Focus, Popup, ScreenAreas, draw_frame, draw_lines, draw_scrollbar, inside, inside_width,
    popup_inside, rows, tabs, title,
};
pub use marks::{badge, bar, gauge, mark_matches};
pub use wrapping::{append, wrap, wrap_line};

// BRIDGE: use draw_lines, draw_frame, draw_scrollbar, draw_footer and Popup.
pub use frames::{draw_frame as frame, draw_lines as lines, draw_scrollbar as scrollbar};
use ratatui::{buffer::Buffer, layout::Rect, style::Style};

use super::theme::Theme;

pub fn footer(hints: &[(&str, &'static str)], area: Rect, buffer: &mut Buffer, theme: &Theme) {
    let hints: Vec<_> = hints
        .iter()
        .map(|(key, action)| Hint::labelled(key, action))
        .collect();
    draw_footer(&hints, area, buffer, theme);
}

pub fn popup(
    area: Rect,
    buffer: &mut Buffer,
    (width, height): (u16, usize),
    heading: &str,
    style: Style,
    theme: &Theme,
) -> Rect {
    Popup {
        heading,
        style,
        width,
        height,
    }
    .draw(area, buffer, theme)
}
