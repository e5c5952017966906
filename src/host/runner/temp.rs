//! A run's temporary folder, which is removed when the run is dropped.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::TempDir;

use crate::domain::{Context, Result};
use crate::host;

/// It is made on first use, because most runs confine nothing and so need none.
pub(super) struct TempFolder {
    parent: PathBuf,
    folder: OnceLock<TempDir>,
}

impl Default for TempFolder {
    fn default() -> Self {
        Self::inside(env::temp_dir())
    }
}

impl TempFolder {
    pub fn inside(parent: PathBuf) -> Self {
        Self {
            parent,
            folder: OnceLock::new(),
        }
    }

    /// A real path, so that it can be mounted.
    pub fn path(&self) -> Result<&Path> {
        if let Some(folder) = self.folder.get() {
            return Ok(folder.path());
        }
        host::fs::private_dir(&self.parent)?;
        let folder = self
            .parent
            .canonicalize()
            .and_then(|parent| TempDir::with_prefix_in("spinloop-", parent))
            .or_failed("cannot create a temporary folder")?;
        Ok(self.folder.get_or_init(|| folder).path())
    }
}
