//! Stored runs: journals, their locks and their inboxes.

mod catalog;
mod inbox;
mod journal;
mod lock;
mod reader;
mod upgrade;

pub use upgrade::status_of;

pub use catalog::{Summary, UNDO_PREFIX, list, new_id, resolve};
pub use inbox::Inbox;
pub use journal::Journal;
pub use lock::{WorkdirLock, is_live};
pub use reader::{JOURNAL_FORMAT, Reader, TRACE_FORMAT, check_version, parse_record};
