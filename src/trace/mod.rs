//! Trace files in and out.
//!
//! Whatever its format, a trace becomes a journal, and is then read like any run. So an importer
//! only has to write events, and every pane, the search, `compare` and `export` work unchanged.

mod export;
mod export_atif;
mod history;
mod import;
mod open;

pub use export::{export, save};
pub use export_atif::export_atif;
pub use history::{PastConversation, histories};
pub use open::{open, revision};
