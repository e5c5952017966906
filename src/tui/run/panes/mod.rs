//! The four panes and the card below the timeline.
//!
//! Each pane owns its state and its keys. [`Panes`] holds them, knows which has the focus, and
//! gives each its place. The timeline's cursor picks the step that all of them show.

mod arrangement;
mod card;
mod changes;
mod cost;
mod group;
mod test_list;
mod timeline;
mod verifier;

pub use arrangement::{Pane, WIDE};
pub use group::Panes;
