//! The person's trust in a file that comes with a repository, and that can run commands.
//!
//! Nothing in such a file counts until they have accepted these very contents, in this very folder.
//! The record of that is in the data folder, out of a command's reach.

use std::path::Path;

use crate::domain::Result;
use crate::host::{self, Dirs};

/// What the person has said of a project's file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    Given,
    NeverAsked,
    /// They trusted other contents.
    Outdated,
}

impl Trust {
    pub(super) fn of(path: &Path, contents: &str, dirs: &Dirs) -> Self {
        match std::fs::read_to_string(dirs.trusted(path)) {
            Ok(trusted) if trusted == as_recorded(path, contents) => Self::Given,
            Ok(_) => Self::Outdated,
            Err(_) => Self::NeverAsked,
        }
    }

    pub(super) fn give(path: &Path, contents: &str, dirs: &Dirs) -> Result<()> {
        let record = dirs.trusted(path);
        host::fs::private_dir(record.parent().unwrap_or(&dirs.data))?;
        host::fs::write_whole(&record, as_recorded(path, contents).as_bytes())
    }
}

/// The record is named by a short hash, which another folder could be named to match.
fn as_recorded(path: &Path, contents: &str) -> String {
    format!("# {}\n{contents}", path.display())
}
