//! The timeline pane: the steps, one line each. The selected and the recent ones open into
//! thought, tool, observation and verdict.
//!
//! Only the steps that will be visible are ever laid out.

mod body;
mod head;
mod pane;
mod rows;
mod window;

pub use pane::TimelinePane;
