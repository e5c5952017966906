//! Undo never destroys work, and checkpoints never harm the repository.

mod case_blind_disk;
mod destroyed;
mod displaced;
mod failing_writes;
mod git_layouts;
mod killed;
mod odd_files;
mod restore;
mod revert;
mod secrets;
mod stale_writes;
mod unsettled;
