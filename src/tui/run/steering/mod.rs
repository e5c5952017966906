//! What the person does to the run: from a key to a dialog, and from a dialog to a directive.
//!
//! Nothing here draws. Each function returns a [`Reaction`] for the screen to show.

pub mod forms;
mod message;
mod press;
mod reaction;
mod submit;

pub use press::{excuse, interrupt, steer};
pub use reaction::Reaction;
pub use submit::submit;
