//! The parts that screens are built from. Each owns its state, and knows of no screen.
//!
//! A frame takes two passes. `fit` is given the part's area and settles whatever depends on its
//! size, such as wrapping and how far it is scrolled. `draw` then takes `&self` and changes
//! nothing, so a frame that is drawn twice, or never finished, leaves no trace.

pub mod diff;
pub mod editor;
pub mod highlight;
pub mod history;
pub mod list;
pub mod list_item;
pub mod markdown;
pub mod outline;
pub mod pager;
pub mod scroll;
pub mod status;
pub mod toast;
