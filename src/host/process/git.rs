//! Asks git itself, for what libgit2 cannot read: a split or sparse index, or sha256 ids.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::domain::LogFailure;

/// Git sets these for its hooks. Inherited, they would point a child's git at another repository.
pub(super) const GIT_LOCATION: &[&str] = &[
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
];

/// The files below `folder` that git tracks, relative to it. Without git there are none.
pub fn tracked_by_git(folder: &Path) -> Vec<String> {
    let mut git = Command::new("git");
    // A repository's config can name any program as its monitor.
    git.args(["-c", "core.fsmonitor=false", "ls-files", "-z"]);
    git.current_dir(folder).stdin(Stdio::null());
    for name in GIT_LOCATION {
        git.env_remove(name);
    }
    let Some(output) = git.output().or_log("ask git for its files") else {
        return Vec::new();
    };
    let listing = String::from_utf8_lossy(&output.stdout);
    listing.split_terminator('\0').map(String::from).collect()
}
