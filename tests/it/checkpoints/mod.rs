//! Undo never destroys work, and checkpoints never harm the repository.

mod restore;
mod revert;
