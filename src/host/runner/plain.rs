//! The runner that confines nothing: a job runs on this machine with the person's own rights.

use std::sync::Arc;

use super::{Confinement, RunSite, Runner, SpawnError};
use crate::host::{Job, JobKind, Process};

pub struct Plain;

pub(super) fn open(_site: &Arc<RunSite>) -> Option<Box<dyn Runner>> {
    Some(Box::new(Plain))
}

impl Runner for Plain {
    fn spawn(&self, job: Job) -> Result<Process, SpawnError> {
        Process::spawn(&job).map_err(SpawnError::Job)
    }

    fn confinement(&self, _kind: JobKind) -> Option<Confinement> {
        None
    }
}
