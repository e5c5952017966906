//! What is shown of a run, as plain data that any front end can draw.
//!
//! A view decides what there is to say. Colours, glyphs, widths and scrolling are the front
//! end's. Every view is a pure function of a [`Viewpoint`], and lays out only the steps that it
//! is asked for, so a long run costs little more to show than a short one.
//!
//! What reads from the disk takes a `Feed` or a `Reader`, and nothing else here does. A front end
//! calls those functions before it draws.

pub mod activity;
pub mod authorship;
pub mod branch;
pub mod card;
pub mod caveats;
pub mod changes;
pub mod cost;
pub mod course;
pub mod details;
pub mod diff_rows;
pub mod excusable;
pub mod explanation;
pub mod failures;
mod files;
pub mod filter;
pub mod folds;
pub mod gist;
pub mod history;
pub mod inspector;
pub mod listing;
pub mod markdown;
pub mod overview;
pub mod phases;
pub mod program;
pub mod race;
pub mod search;
#[cfg(test)]
pub(super) mod sketch;
pub mod status;
pub mod test_changes;
pub mod timeline;
mod tool_kind;
pub mod verdict_steps;
pub mod verifier;
mod viewpoint;

pub use viewpoint::{Cursor, StepName, Viewpoint};
