//! The run screen, for live, attached and replayed runs alike.
//!
//! What there is to show comes from [`crate::app::view`]. This module gives it colours and
//! places, and turns keys into directives. A frame is made in three passes: `tick` does the I/O,
//! `fit` lays out what will be visible, and `draw` writes it to the buffer and changes nothing.
//!
//! [`screen`] holds the parts and routes between them. No part imports it.

mod attention;
mod bindings;
mod dialog;
mod excuse_list;
mod explanation;
mod filter_list;
mod header;
mod help;
mod inspector;
mod keymap;
mod marks;
mod panes;
mod program;
mod screen;
mod steering;
mod tabs;
#[cfg(test)]
mod tests;
mod watched;

pub use screen::RunScreen;
