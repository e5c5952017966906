//! Stands in for `kernel.rs` on systems that have no Landlock.

use std::io;

use super::Rules;

pub(super) fn is_available() -> bool {
    false
}

pub(super) fn gaps() -> Vec<String> {
    Vec::new()
}

pub(super) fn restrict_this_thread(_rules: &Rules) -> io::Result<()> {
    Err(io::Error::other("commands can be confined only on Linux"))
}
