//! A run's temporary folder, which is removed when the run is dropped.

use std::path::Path;
use std::sync::OnceLock;

use tempfile::TempDir;

use crate::domain::{Context, Result};

/// It is made on first use, because most runs confine nothing and so need none.
#[derive(Default)]
pub(super) struct TempFolder {
    folder: OnceLock<TempDir>,
}

impl TempFolder {
    pub fn path(&self) -> Result<&Path> {
        if let Some(folder) = self.folder.get() {
            return Ok(folder.path());
        }
        let folder =
            TempDir::with_prefix("spinloop-").or_failed("cannot create a temporary folder")?;
        Ok(self.folder.get_or_init(|| folder).path())
    }
}
