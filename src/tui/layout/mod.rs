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
    FRAME_ROWS, Focus, Popup, ScreenAreas, draw_frame, draw_lines, draw_scrollbar, inside,
    inside_width, popup_inside, rows, tabs, title,
};
pub use marks::{badge, bar, gauge, mark_matches, steps_of};
pub use wrapping::{append, wrap, wrap_line};
