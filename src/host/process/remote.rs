//! A job that is not our child, because our child only has it run somewhere else.
//!
//! The child's exit status is then hearsay: a client that has lost its server may well exit with 0
//! or 1. Nor does ending the child end the job.

use std::process::ExitStatus;

use super::Hindrance;
use crate::domain::Result;

/// Dropping it before it has given its account must end the job, and wait for that.
pub(in crate::host) trait RemoteJob: Send {
    /// Works out what became of the job, from what the child left. An error means that nobody
    /// knows, so the job has neither passed nor failed.
    fn account(self: Box<Self>, child: ExitStatus, stderr: &str) -> Result<Account>;
}

pub(in crate::host) struct Account {
    pub exit_code: i32,
    /// The job's own.
    pub stderr: String,
    pub hindrance: Option<Hindrance>,
}
