//! Stored runs: journals, their locks and their inboxes.
//!
//! [`Journal`] is a run's one writer, and any number of [`Reader`]s can follow it from any
//! process. Whatever release wrote a record, it leaves this module as an event of this release.

mod catalog;
mod header;
mod inbox;
mod journal;
mod ledger;
mod lines;
mod lock;
mod reader;
mod record;
mod splice;
mod summary;
#[cfg(test)]
mod tests;
mod upgrade;

pub use catalog::{
    discard, is_undo_record, list, list_with_undo_records, new_run_id, new_undo_id, resolve,
    run_ids, undo_records_of,
};
pub use header::{JOURNAL_FORMAT, JournalHeader, MAX_HEADER_BYTES, TRACE_FORMAT};
pub use inbox::Inbox;
pub use journal::Journal;
pub use ledger::{Claim, Claims, Ledger};
pub use lock::{RaceLock, WorkdirLock, is_live};
pub use reader::Reader;
pub use splice::SharedEnds;
pub use summary::Summary;
pub use upgrade::first_release_status;
