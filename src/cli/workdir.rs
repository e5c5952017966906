//! The `--workdir` flag of the commands that start no new run.

use std::path::{Path, PathBuf};

use crate::domain::{Context, Result};

#[derive(clap::Args, Default)]
pub struct WorkdirFlag {
    /// The folder that is meant, also by `last` [default: .]
    #[arg(long, value_name = "DIR")]
    workdir: Option<PathBuf>,
}

impl WorkdirFlag {
    /// The folder, spelt as a stored run spells it.
    pub fn folder(&self) -> Result<PathBuf> {
        let folder = self.workdir.as_deref().unwrap_or(Path::new("."));
        folder.canonicalize().or_input(format_args!(
            "the workdir {} cannot be used",
            folder.display()
        ))
    }
}
