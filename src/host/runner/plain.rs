//! The runner that confines nothing: a job runs on this machine with the person's own rights.

use std::path::{Path, PathBuf};

use super::{RunSite, Runner, SpawnError};
use crate::host::{Job, JobKind, Process, environment};

pub struct Plain;

pub(super) fn open(_site: &RunSite) -> Option<Box<dyn Runner>> {
    Some(Box::new(Plain))
}

impl Runner for Plain {
    fn spawn(&self, job: Job) -> Result<Process, SpawnError> {
        Process::spawn(&job).map_err(SpawnError::Job)
    }

    fn find_program(&self, name: &str, first: Option<&Path>) -> Option<PathBuf> {
        first
            .and_then(|folder| environment::program_in(folder, name))
            .or_else(|| environment::find_program(name))
    }

    fn confines(&self) -> bool {
        false
    }

    fn describe(&self, _kind: JobKind) -> String {
        "the sandbox is off: commands run with all your rights".to_owned()
    }

    fn denial_hint(&self, _output: &str) -> Option<&'static str> {
        None
    }
}
